package dev.nativesource.flink.sink;

import dev.nativesource.NativeSource;
import dev.nativesource.TaskContext;
import dev.nativesource.flink.ClusterSettings;
import dev.nativesource.write.Epoch;
import java.io.Serial;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.CommittableSummary;
import org.apache.flink.streaming.api.connector.sink2.CommittableWithLineage;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Makes all parts of an epoch reach the committer in one call.
 *
 * <p>Flink commits by checkpoint id, and the parts of one epoch carry different ids when a subtask
 * finishes early or misses an aborted checkpoint. A library would ignore all but the first commit.
 * When a barrier arrives here, every subtask has delivered the epochs before it or has finished, so
 * they all go on under its id. Nothing older than a checkpoint stays, so there is no state.
 *
 * <p>A library takes the parts by position, so an idle or finished subtask below the last that
 * delivered gets an empty one. They are made here, before the checkpoint, so that a replay at any
 * parallelism commits the very same messages.
 */
final class GatherOperator extends AbstractStreamOperator<CommittableMessage<PartCommittable>>
    implements OneInputStreamOperator<
        CommittableMessage<PartCommittable>, CommittableMessage<PartCommittable>> {
  @Serial private static final long serialVersionUID = 1;

  private final SinkTarget target;
  private final List<CommittableWithLineage<PartCommittable>> pending = new ArrayList<>();

  /** The parts that are due, until a barrier follows them. Only then can a checkpoint hold them. */
  private final List<PartCommittable> due = new ArrayList<>();

  /** The first checkpoint that covers everything so far, and whose barrier has not passed. */
  private long nextCheckpoint;

  private boolean finished;

  /** Opened for the first gap. */
  private transient @Nullable NativeSource source;

  GatherOperator(SinkTarget target) {
    this.target = target;
  }

  @Override
  public void open() {
    // A writer cannot see the configuration, so this is where a sink checks it.
    ClusterSettings.check(getRuntimeContext().getTaskManagerRuntimeInfo().getConfiguration());
  }

  @Override
  public void processElement(StreamRecord<CommittableMessage<PartCommittable>> element) {
    nextCheckpoint = Math.max(nextCheckpoint, element.getValue().getCheckpointId());
    if (element.getValue() instanceof CommittableWithLineage<PartCommittable> committable) {
      pending.add(committable);
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) {
    if (!finished) {
      nextCheckpoint = Math.max(nextCheckpoint, checkpointId + 1);
      release(checkpointId);
    }
    due.clear();
  }

  @Override
  public void finish() {
    finished = true;
    release(nextCheckpoint);
  }

  /** Later parts overtake a barrier only in at-least-once mode, and wait for their own. */
  private void release(long checkpointId) {
    pending.stream()
        .filter(part -> part.getCheckpointId() <= checkpointId)
        .forEach(part -> due.add(part.getCommittable()));
    pending.removeIf(part -> part.getCheckpointId() <= checkpointId);
    fillGaps(due);
    emit(new CommittableSummary<>(0, 1, checkpointId, due.size(), 0));
    due.forEach(part -> emit(new CommittableWithLineage<>(part, checkpointId, 0)));
  }

  private void fillGaps(List<PartCommittable> parts) {
    Map<Epoch, BitSet> delivered = new HashMap<>();
    for (PartCommittable part : parts) {
      delivered
          .computeIfAbsent(part.epoch(), unused -> new BitSet())
          .set(part.message().partitionId());
    }
    delivered.forEach(
        (epoch, partitions) -> {
          for (int partition = 0; partition < partitions.length(); partition++) {
            if (!partitions.get(partition)) {
              parts.add(emptyPart(epoch, partition));
            }
          }
        });
  }

  private PartCommittable emptyPart(Epoch epoch, int partition) {
    if (source == null) {
      source = target.table().open();
    }
    int attempt = getRuntimeContext().getTaskInfo().getAttemptNumber();
    try (var part = new PartWriter(target, source, epoch, TaskContext.of(partition, attempt))) {
      return part.finish();
    }
  }

  private void emit(CommittableMessage<PartCommittable> message) {
    output.collect(new StreamRecord<>(message));
  }

  /** Aborts the parts that no barrier has followed. A restart writes their rows again. */
  @Override
  public void close() throws Exception {
    pending.forEach(part -> due.add(part.getCommittable()));
    IOUtils.closeAll(() -> target.abort(due), source, super::close);
  }
}
