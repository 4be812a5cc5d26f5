package dev.nativesource.spark;

import dev.nativesource.Cancellation;
import dev.nativesource.TaskContext;
import java.util.OptionalLong;

/** Describes the Spark task of the calling thread to the SDK. */
public record SparkTask(TaskContext context, Cancellation cancellation) {
  public static SparkTask current() {
    org.apache.spark.TaskContext task = org.apache.spark.TaskContext.get();
    return new SparkTask(
        new TaskContext(
            task.stageId(),
            task.stageAttemptNumber(),
            task.partitionId(),
            task.attemptNumber(),
            OptionalLong.of(task.taskAttemptId())),
        Cancellation.when(task::isInterrupted));
  }
}
