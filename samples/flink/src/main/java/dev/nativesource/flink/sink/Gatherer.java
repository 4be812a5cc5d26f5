package dev.nativesource.flink.sink;

import java.io.Serial;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.CommittableSummary;
import org.apache.flink.streaming.api.connector.sink2.CommittableWithLineage;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Makes all parts of an epoch reach the committer in one call.
 *
 * <p>Flink commits by checkpoint id, and the parts of one epoch carry different ids when a subtask
 * finishes early or misses an aborted checkpoint. A library would ignore all but the first commit.
 * When a barrier arrives here, every subtask has delivered the epochs before it or has finished, so
 * they all go on under its id. Nothing older than a checkpoint stays, so there is no state.
 */
final class Gatherer extends AbstractStreamOperator<CommittableMessage<Delivery>>
    implements OneInputStreamOperator<CommittableMessage<Delivery>, CommittableMessage<Delivery>> {
  @Serial private static final long serialVersionUID = 1;

  private final List<CommittableWithLineage<Delivery>> pending = new ArrayList<>();

  /** The first checkpoint that covers everything so far, and whose barrier has not passed. */
  private long nextCheckpoint;

  private boolean finished;

  @Override
  public void processElement(StreamRecord<CommittableMessage<Delivery>> element) {
    nextCheckpoint = Math.max(nextCheckpoint, element.getValue().getCheckpointId());
    if (element.getValue() instanceof CommittableWithLineage<Delivery> delivery) {
      pending.add(delivery);
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) {
    if (!finished) {
      nextCheckpoint = Math.max(nextCheckpoint, checkpointId + 1);
      release(checkpointId);
    }
  }

  @Override
  public void finish() {
    finished = true;
    release(nextCheckpoint);
  }

  /** Later parts overtake a barrier only in at-least-once mode, and wait for their own. */
  private void release(long checkpointId) {
    List<CommittableWithLineage<Delivery>> due =
        pending.stream().filter(part -> part.getCheckpointId() <= checkpointId).toList();
    pending.removeIf(part -> part.getCheckpointId() <= checkpointId);
    emit(new CommittableSummary<>(0, 1, checkpointId, due.size(), 0));
    due.forEach(part -> emit(new CommittableWithLineage<>(part.getCommittable(), checkpointId, 0)));
  }

  private void emit(CommittableMessage<Delivery> message) {
    output.collect(new StreamRecord<>(message));
  }
}
