package dev.nativesource.error;

/** Why an operation failed. The names are stable, so programs may store and compare them. */
public enum ErrorCode {
  /** The library reported a failure. */
  SOURCE_FAILED,
  /** The library broke the contract, for example with a batch that does not match its schema. */
  CONTRACT_VIOLATED,
  /** The worker process of an isolated library has ended, and its handles with it. */
  WORKER_LOST,
  /** The worker ended during a commit, which may have taken effect. Nothing was aborted. */
  COMMIT_OUTCOME_UNKNOWN,
  /** No library provides the source. */
  LIBRARY_NOT_FOUND,
  /** The library cannot be loaded, or is not the build that was expected. */
  INVALID_LIBRARY,
  /** A package is damaged, or is not the one that was expected. */
  INVALID_PACKAGE,
  /** Two different packages have the same source. */
  PACKAGE_CONFLICT,
  /** The Java that was named for an isolation's workers is older than 17. */
  UNSUPPORTED_JAVA_VERSION,
  /** The JVM lacks a flag, or the class path lacks a jar. */
  JVM_MISCONFIGURED,
  /** The source does not declare the operation. */
  UNSUPPORTED_OPERATION,
  /** A column has a type that the contract lacks. */
  UNSUPPORTED_TYPE,
  /** The request makes no sense for this source, such as an unknown column. */
  INVALID_ARGUMENT,
  /** A schema, reply or batch is past a stated limit. */
  LIMIT_EXCEEDED,
  /** The handle was used after it was closed or had finished. */
  CLOSED,
  /** The task was cancelled. */
  CANCELLED,
  /**
   * The host's file system failed, and the cause is its exception. This says nothing of the file's
   * bytes, so it is no reason to skip the file as corrupt.
   */
  FILE_ACCESS_FAILED
}
