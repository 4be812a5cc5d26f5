package dev.nativesource.flink.sink;

import dev.nativesource.NativeSource;
import dev.nativesource.error.LoadException;
import dev.nativesource.flink.ClusterSettings;
import dev.nativesource.flink.NativeTable;
import dev.nativesource.flink.row.FlinkTypes;
import dev.nativesource.write.WriteMode;
import java.io.Serial;
import java.util.Collection;
import java.util.List;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;
import org.apache.flink.api.connector.sink2.SupportsCommitter;
import org.apache.flink.api.connector.sink2.SupportsWriterState;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.SupportsPreCommitTopology;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.AbstractID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes to a native source exactly once. One sink may serve many jobs.
 *
 * <p>The rows between two checkpoints are an epoch. Each subtask writes its part, one {@link
 * GatherOperator} collects the parts, and one committer publishes them together when the later
 * checkpoint is complete. A job without checkpoints is one epoch, which {@link FinalCommitOperator}
 * publishes.
 */
public class NativeFlinkSink
    implements Sink<RowData>,
        SupportsWriterState<RowData, WriterState>,
        SupportsPreCommitTopology<PartCommittable, PartCommittable>,
        SupportsCommitter<PartCommittable> {
  @Serial private static final long serialVersionUID = 1;
  private static final Logger LOG = LoggerFactory.getLogger(NativeFlinkSink.class);

  private final SinkTarget target;

  /**
   * The one branch of a job without checkpoints. It is drawn when Flink builds the job, which it
   * serializes afterwards, so every attempt under every JobManager has the same.
   */
  private volatile @Nullable String onlyBranch;

  public NativeFlinkSink(NativeTable table, RowType columns, WriteMode mode) {
    ClusterSettings.check();
    FlinkTypes.toSchema(columns);
    target = new SinkTarget(table, columns, mode);
  }

  @Override
  public SinkWriter<RowData> createWriter(WriterInitContext context) {
    return restoreWriter(context, List.of());
  }

  @Override
  public StatefulSinkWriter<RowData, WriterState> restoreWriter(
      WriterInitContext context, Collection<WriterState> state) {
    WriterState lineage = state.stream().findFirst().orElseGet(() -> WriterState.of(context));
    return new EpochSinkWriter(target, lineage, onlyBranch, context);
  }

  @Override
  public DataStream<CommittableMessage<PartCommittable>> addPreCommitTopology(
      DataStream<CommittableMessage<PartCommittable>> committables) {
    ClusterSettings.check(committables.getExecutionEnvironment().getConfiguration());
    JobKind kind = JobKind.of(committables, target);
    if (kind == JobKind.CHECKPOINTED) {
      requireEpochs();
      onlyBranch = null;
      return gather(committables, new GatherOperator(target));
    }
    String branch = new AbstractID().toString();
    onlyBranch = branch;
    var commit = new FinalCommitOperator(target, kind, branch);
    if (kind == JobKind.SINGLE_PASS) {
      return gather(committables, commit);
    }
    DataStream<CommittableMessage<PartCommittable>> writers = beforeTheExchange(committables);
    // The query id holds the operator's, which in batch mode depends on the order that tasks end
    // in.
    writers.getTransformation().setUid(branch);
    return gather(PartReportOperator.after(writers, target), commit);
  }

  /** Flink puts an exchange after the writers, which ends their tasks. */
  @SuppressWarnings("unchecked") // An exchange has the type of its input.
  private static <T> DataStream<T> beforeTheExchange(DataStream<T> exchange) {
    return new DataStream<>(
        exchange.getExecutionEnvironment(),
        (Transformation<T>) exchange.getTransformation().getInputs().get(0));
  }

  private void requireEpochs() {
    try (NativeSource source = target.table().open()) {
      target.requireEpochs(source);
    } catch (LoadException e) {
      LOG.info("Only the writers can check {}: {}", target.table(), e.code());
    }
  }

  /** A savepoint finds its operators by the shape of the job, so this shape must never change. */
  private static <T> DataStream<T> gather(
      DataStream<T> committables, OneInputStreamOperator<T, T> operator) {
    // Flink gives the committer the writers' parallelism, so all goes to its first subtask.
    return committables
        .global()
        .transform("Gatherer", committables.getType(), operator)
        .forceNonParallel()
        .global();
  }

  @Override
  public Committer<PartCommittable> createCommitter(CommitterInitContext context) {
    return new EpochCommitter(target);
  }

  @Override
  public SimpleVersionedSerializer<WriterState> getWriterStateSerializer() {
    return WriterState.SERIALIZER;
  }

  @Override
  public SimpleVersionedSerializer<PartCommittable> getWriteResultSerializer() {
    return PartCommittable.SERIALIZER;
  }

  @Override
  public SimpleVersionedSerializer<PartCommittable> getCommittableSerializer() {
    return PartCommittable.SERIALIZER;
  }
}
