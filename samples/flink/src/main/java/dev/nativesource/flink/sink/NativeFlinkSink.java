package dev.nativesource.flink.sink;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;

import dev.nativesource.NativeSource;
import dev.nativesource.flink.NativeTable;
import dev.nativesource.flink.row.FlinkTypes;
import dev.nativesource.write.WriteMode;
import java.io.Serial;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.List;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;
import org.apache.flink.api.connector.sink2.SupportsCommitter;
import org.apache.flink.api.connector.sink2.SupportsWriterState;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.SupportsPreCommitTopology;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/**
 * Writes to a native source exactly once. One sink may serve many jobs.
 *
 * <p>The rows between two checkpoints are an epoch. Each subtask writes its part, one {@link
 * Gatherer} collects the parts, and one committer publishes them together when the later checkpoint
 * is complete. A job without checkpoints is one epoch.
 */
public class NativeFlinkSink
    implements Sink<RowData>,
        SupportsWriterState<RowData, Lineage>,
        SupportsPreCommitTopology<Delivery, Delivery>,
        SupportsCommitter<Delivery> {
  @Serial private static final long serialVersionUID = 1;

  private final Target target;

  /** When Flink last built a job graph with this sink, which it serializes afterwards. */
  private volatile long builtAt;

  public NativeFlinkSink(NativeTable table, RowType columns, WriteMode mode) {
    FlinkTypes.toSchema(columns);
    target = new Target(table, columns, mode);
  }

  @Override
  public SinkWriter<RowData> createWriter(WriterInitContext context) {
    return restoreWriter(context, List.of());
  }

  @Override
  public StatefulSinkWriter<RowData, Lineage> restoreWriter(
      WriterInitContext context, Collection<Lineage> state) {
    Lineage lineage =
        state.stream()
            .max(comparingLong(Lineage::firstEpoch))
            .map(restored -> restored.continuedAt(builtAt))
            .orElseGet(() -> new Lineage(newQueryId(context), builtAt));
    return new EpochWriter(target, lineage, context);
  }

  /** All subtasks agree on it, and two sinks of one job differ, even if they are one object. */
  private static String newQueryId(WriterInitContext context) {
    String operator = requireNonNull(context.metricGroup().getAllVariables().get("<operator_id>"));
    return "flink-" + context.getJobInfo().getJobId() + "-" + operator;
  }

  @Override
  public DataStream<CommittableMessage<Delivery>> addPreCommitTopology(
      DataStream<CommittableMessage<Delivery>> deliveries) {
    builtAt = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
    StreamExecutionEnvironment environment = deliveries.getExecutionEnvironment();
    if (environment.getCheckpointConfig().isCheckpointingEnabled()
        && environment.getConfiguration().get(ExecutionOptions.RUNTIME_MODE)
            == RuntimeExecutionMode.STREAMING) {
      try (NativeSource source = target.table().open()) {
        if (!target.hasEpochs(source)) {
          throw target.cannotCheckpoint();
        }
      }
    }
    // Flink gives the committer the writers' parallelism, so all goes to its first subtask.
    return deliveries
        .global()
        .transform("Gatherer", deliveries.getType(), new Gatherer(target))
        .forceNonParallel()
        .global();
  }

  @Override
  public Committer<Delivery> createCommitter(CommitterInitContext context) {
    return new EpochCommitter(target);
  }

  @Override
  public SimpleVersionedSerializer<Lineage> getWriterStateSerializer() {
    return Lineage.FORMAT;
  }

  @Override
  public SimpleVersionedSerializer<Delivery> getWriteResultSerializer() {
    return Delivery.FORMAT;
  }

  @Override
  public SimpleVersionedSerializer<Delivery> getCommittableSerializer() {
    return Delivery.FORMAT;
  }
}
