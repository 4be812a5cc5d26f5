package dev.nativesource.flink.sink;

import static java.util.Objects.requireNonNullElseGet;

import dev.nativesource.NativeSource;
import dev.nativesource.flink.ClusterSettings;
import dev.nativesource.flink.NativeTable;
import dev.nativesource.flink.row.FlinkTypes;
import dev.nativesource.write.WriteMode;
import java.io.Serial;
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
import org.apache.flink.util.AbstractID;
import org.jspecify.annotations.Nullable;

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

  /**
   * The one branch of a batch job, which has no savepoints and whose tasks fail over one by one. It
   * is set when Flink builds a job, which it serializes afterwards.
   */
  private volatile @Nullable String batchBranch;

  public NativeFlinkSink(NativeTable table, RowType columns, WriteMode mode) {
    ClusterSettings.check();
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
    Lineage lineage = state.stream().findFirst().orElseGet(() -> Lineage.of(context));
    String branch = requireNonNullElseGet(batchBranch, () -> Lineage.currentBranch(context));
    return new EpochWriter(target, lineage, branch, context);
  }

  @Override
  public DataStream<CommittableMessage<Delivery>> addPreCommitTopology(
      DataStream<CommittableMessage<Delivery>> deliveries) {
    StreamExecutionEnvironment environment = deliveries.getExecutionEnvironment();
    ClusterSettings.check(environment.getConfiguration());
    RuntimeExecutionMode mode = environment.getConfiguration().get(ExecutionOptions.RUNTIME_MODE);
    boolean hasCheckpoints = environment.getCheckpointConfig().isCheckpointingEnabled();
    if (hasCheckpoints && mode == RuntimeExecutionMode.STREAMING) {
      try (NativeSource source = target.table().open()) {
        if (!target.hasEpochs(source)) {
          throw target.cannotCheckpoint();
        }
      }
    }
    batchBranch = mode == RuntimeExecutionMode.BATCH ? new AbstractID().toString() : null;
    // Flink gives the committer the writers' parallelism, so all goes to its first subtask.
    return deliveries
        .global()
        .transform("Gatherer", deliveries.getType(), new Gatherer(target, hasCheckpoints))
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
