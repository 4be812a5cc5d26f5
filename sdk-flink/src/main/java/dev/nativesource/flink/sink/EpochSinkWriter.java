package dev.nativesource.flink.sink;

import dev.nativesource.NativeSource;
import dev.nativesource.TaskContext;
import dev.nativesource.flink.MetricCounters;
import dev.nativesource.flink.row.BatchBuilder;
import dev.nativesource.write.Epoch;
import dev.nativesource.write.TaskWriter;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.connector.sink2.CommittingSinkWriter;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Writes one subtask's part of each epoch. An epoch in which it gets no row has no part.
 *
 * <p>An epoch is named after the checkpoint before its rows. Every writer knows that one, whatever
 * it has missed before. A job without checkpoints has one epoch, which ends with its input.
 */
final class EpochSinkWriter
    implements StatefulSinkWriter<RowData, WriterState>,
        CommittingSinkWriter<RowData, PartCommittable> {
  private final SinkTarget target;
  private final WriterState lineage;
  private final String queryId;
  private final boolean hasCheckpoints;
  private final TaskInfo task;
  private final NativeSource source;
  private final BufferAllocator allocator;
  private final BatchBuilder batch;
  private final MetricCounters counters;
  private long lastCheckpoint;
  private boolean inputHasEnded;
  private @Nullable PartWriter part;

  /**
   * @param onlyBranch the branch of a job without checkpoints, or null in a job that has them
   */
  EpochSinkWriter(
      SinkTarget target,
      WriterState lineage,
      @Nullable String onlyBranch,
      WriterInitContext context) {
    this.target = target;
    this.lineage = lineage;
    hasCheckpoints = onlyBranch == null;
    queryId =
        onlyBranch == null
            ? lineage.queryId(context, WriterState.currentBranch(context))
            : WriterState.of(context).queryId(context, onlyBranch);
    task = context.getTaskInfo();
    lastCheckpoint = context.getRestoredCheckpointId().orElse(0);
    counters = new MetricCounters(context.metricGroup());
    source = target.table().open();
    allocator = new RootAllocator();
    batch = new BatchBuilder(target.columns(), target.schema(source), allocator);
  }

  @Override
  public void write(RowData row, Context context) {
    if (row.getRowKind() != RowKind.INSERT) {
      throw new IllegalArgumentException(
          "Expected only inserts for %s but found %s".formatted(target.table(), row.getRowKind()));
    }
    batch.add(row);
    if (batch.isFull()) {
      writeBatch();
    }
  }

  private void writeBatch() {
    TaskWriter open = part().task();
    batch.drainTo(open::write);
    counters.follow(open.metrics());
  }

  private PartWriter part() {
    if (part == null) {
      if (hasCheckpoints) {
        target.requireEpochs(source);
      }
      var epoch = new Epoch(queryId, hasCheckpoints ? lastCheckpoint : 0);
      TaskContext attempt = TaskContext.of(task.getIndexOfThisSubtask(), task.getAttemptNumber());
      part = new PartWriter(target, source, epoch, attempt);
    }
    return part;
  }

  @Override
  public void flush(boolean endOfInput) {
    inputHasEnded = endOfInput;
    if (!batch.isEmpty()) {
      writeBatch();
    } else if (endOfInput) {
      // A job with no rows still commits, so that an overwrite empties the table.
      part();
    }
  }

  @Override
  public Collection<PartCommittable> prepareCommit() {
    if (part == null || !(hasCheckpoints || inputHasEnded)) {
      return List.of();
    }
    try (PartWriter finished = part) {
      part = null;
      PartCommittable committable = finished.finish();
      counters.finish(finished.task().metrics());
      return List.of(committable);
    }
  }

  /** Flink deals the entries out when it rescales, and every new subtask needs one. */
  @Override
  public List<WriterState> snapshotState(long checkpointId) {
    lastCheckpoint = checkpointId;
    int copies = 1 + task.getMaxNumberOfParallelSubtasks() / task.getNumberOfParallelSubtasks();
    return Collections.nCopies(copies, lineage);
  }

  /** Aborts the part in progress, which no checkpoint holds. */
  @Override
  public void close() throws Exception {
    IOUtils.closeAll(part, batch, allocator, source);
  }
}
