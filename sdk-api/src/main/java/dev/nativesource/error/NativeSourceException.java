package dev.nativesource.error;

import dev.nativesource.secret.Secrets;
import java.io.Serial;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Any failure of a native source. Its message names the source, the action and the cause. The SDK
 * never puts an option's value in it.
 */
public abstract sealed class NativeSourceException extends RuntimeException
    permits CancelledException, LoadException, RequestException, SourceException {
  @Serial private static final long serialVersionUID = 1;

  private final ErrorCode code;
  private final String source;
  private final String action;

  NativeSourceException(
      ErrorCode code, String source, String action, String reason, @Nullable Throwable cause) {
    super(source + " could not " + action + ": " + reason, cause);
    this.code = code;
    this.source = source;
    this.action = action;
  }

  /** Creates the subclass that goes with a code. */
  public static NativeSourceException of(
      ErrorCode code, String source, String action, String reason, @Nullable Throwable cause) {
    return switch (code) {
      case SOURCE_FAILED,
          CONTRACT_VIOLATED,
          WORKER_LOST,
          COMMIT_OUTCOME_UNKNOWN,
          FILE_ACCESS_FAILED ->
          new SourceException(code, source, action, reason, cause);
      case LIBRARY_NOT_FOUND,
          INVALID_LIBRARY,
          INVALID_PACKAGE,
          PACKAGE_CONFLICT,
          UNSUPPORTED_JAVA_VERSION,
          JVM_MISCONFIGURED ->
          new LoadException(code, source, action, reason, cause);
      case UNSUPPORTED_OPERATION, UNSUPPORTED_TYPE, INVALID_ARGUMENT, LIMIT_EXCEEDED, CLOSED ->
          new RequestException(code, source, action, reason, cause);
      case CANCELLED -> new CancelledException(code, source, action, reason, cause);
    };
  }

  /** Returns why the action failed. */
  public ErrorCode code() {
    return code;
  }

  /** Returns the name of the source. */
  public String source() {
    return source;
  }

  /** Returns what the source was asked to do, such as {@code "plan partitions"}. */
  public String action() {
    return action;
  }

  /**
   * Returns the message with {@code <key>} in place of each of these options' values. A library may
   * quote an option, and an engine's users may not be meant to see it.
   */
  public String redactedMessage(Map<String, String> options) {
    return Secrets.of(options).redact(String.valueOf(getMessage()));
  }
}
