package dev.nativesource;

import java.util.OptionalLong;

/**
 * An engine's name for one attempt at one partition, which the library is told.
 *
 * @param taskAttemptId Spark's id for the attempt. Other engines leave it empty, and the SDK issues
 *     one that is unique in the process.
 */
public record TaskContext(
    int stageId,
    int stageAttemptNumber,
    int partitionId,
    int attemptNumber,
    OptionalLong taskAttemptId) {

  /** Returns the context of an attempt in an engine that has no stages. */
  public static TaskContext of(int partitionId, int attemptNumber) {
    return new TaskContext(0, 0, partitionId, attemptNumber, OptionalLong.empty());
  }
}
