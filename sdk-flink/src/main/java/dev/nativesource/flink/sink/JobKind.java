package dev.nativesource.flink.sink;

import static org.apache.flink.configuration.CheckpointingOptions.CHECKPOINTING_INTERVAL;
import static org.apache.flink.configuration.CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH;

import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.InputFormatOperatorFactory;
import org.apache.flink.streaming.api.transformations.LegacySourceTransformation;
import org.apache.flink.streaming.api.transformations.WithBoundedness;

/** How Flink runs and recovers a job, which decides when its sink commits. */
enum JobKind {
  /** A failure goes back to the last checkpoint. */
  CHECKPOINTED,
  /** Streaming mode without checkpoints. A failure starts all the sink's tasks again. */
  SINGLE_PASS,
  /** A failure starts one task again, and the results of finished tasks are kept. */
  BATCH;

  /** Returns the kind of a sink's job, and refuses a job that would never commit some rows. */
  static JobKind of(DataStream<?> input, SinkTarget target) {
    StreamExecutionEnvironment environment = input.getExecutionEnvironment();
    if (isBatch(environment)) {
      return BATCH;
    }
    List<String> endless =
        unboundedSources(input.getTransformation())
            .filter(source -> !readsAnInputFormat(source))
            .map(Transformation::getName)
            .toList();
    if (!environment.getCheckpointConfig().isCheckpointingEnabled()) {
      if (!endless.isEmpty()) {
        throw new IllegalStateException(
            "Without checkpoints, a write to %s commits at the end of its input, and %s has no end. Set %s"
                .formatted(target.table(), endless.get(0), CHECKPOINTING_INTERVAL.key()));
      }
      return SINGLE_PASS;
    }
    if (endless.isEmpty()
        && !environment.getConfiguration().get(ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH)) {
      throw new IllegalStateException(
          "A write to %s commits its last rows at a checkpoint after the end of its input. Set %s to true"
              .formatted(target.table(), ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH.key()));
    }
    return CHECKPOINTED;
  }

  private static boolean isBatch(StreamExecutionEnvironment environment) {
    return switch (environment.getConfiguration().get(ExecutionOptions.RUNTIME_MODE)) {
      case BATCH -> true;
      case STREAMING -> false;
      case AUTOMATIC ->
          environment.getTransformations().stream()
              .flatMap(JobKind::unboundedSources)
              .findAny()
              .isEmpty();
    };
  }

  private static Stream<Transformation<?>> unboundedSources(Transformation<?> last) {
    return last.getTransitivePredecessors().stream()
        .filter(
            step ->
                step instanceof WithBoundedness source
                    && source.getBoundedness() != Boundedness.BOUNDED);
  }

  /** Flink calls such a source unbounded although it ends. SQL's {@code VALUES} is one. */
  private static boolean readsAnInputFormat(Transformation<?> source) {
    return source instanceof LegacySourceTransformation<?> legacy
        && legacy.getOperatorFactory() instanceof InputFormatOperatorFactory;
  }
}
