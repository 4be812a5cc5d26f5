package dev.nativesource.flink.sink;

import static org.apache.flink.configuration.CheckpointingOptions.CHECKPOINTING_INTERVAL;

import dev.nativesource.NativeSource;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.flink.ClusterSettings;
import dev.nativesource.flink.sink.CommitLog.Step;
import dev.nativesource.write.CommitMessage;
import dev.nativesource.write.Epoch;
import dev.nativesource.write.WriteMode;
import dev.nativesource.write.Writer;
import java.io.IOException;
import java.io.Serial;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.FutureTask;
import org.apache.flink.runtime.checkpoint.CheckpointException;
import org.apache.flink.runtime.checkpoint.CheckpointFailureReason;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.SnapshotResult;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.CommittableWithLineage;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OperatorSnapshotFutures;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;

/**
 * Commits a job without checkpoints, once, at the end of its input.
 *
 * <p>Flink runs such a job again if it fails after its commit or loses its JobManager. All attempts
 * write one epoch of one query, so the library ignores a second commit. Where the library has no
 * epochs, only the {@link CommitLog} prevents one.
 */
final class FinalCommitOperator extends AbstractStreamOperator<CommittableMessage<PartCommittable>>
    implements OneInputStreamOperator<
        CommittableMessage<PartCommittable>, CommittableMessage<PartCommittable>> {
  @Serial private static final long serialVersionUID = 1;

  private final SinkTarget target;
  private final JobKind kind;
  private final String branch;

  /** One from each writer, until the library has been asked to commit them. */
  private final List<PartCommittable> parts = new ArrayList<>();

  private boolean finished;

  FinalCommitOperator(SinkTarget target, JobKind kind, String branch) {
    this.target = target;
    this.kind = kind;
    this.branch = branch;
  }

  @Override
  public void open() {
    ClusterSettings.check(getRuntimeContext().getTaskManagerRuntimeInfo().getConfiguration());
  }

  @Override
  public void processElement(StreamRecord<CommittableMessage<PartCommittable>> element) {
    if (element.getValue() instanceof CommittableWithLineage<PartCommittable> committable) {
      parts.add(committable.getCommittable());
    }
  }

  @Override
  public void finish() throws IOException {
    finished = true;
    long rows = parts.stream().mapToLong(part -> part.message().rowCount()).sum();
    try (NativeSource source = target.table().open()) {
      boolean hasEpochs = target.hasEpochs(source);
      CommitLog log =
          hasEpochs
              ? CommitLog.inJobManager(getRuntimeContext(), branch)
              : CommitLog.durable(getRuntimeContext(), branch);
      if (begin(log, rows, hasEpochs || target.mode() != WriteMode.APPEND)) {
        PartCommittable.byEpoch(parts)
            .forEach((epoch, messages) -> commit(source, epoch, messages));
        log.write(Step.DONE, rows);
      }
    }
  }

  /** Returns false if an earlier attempt has committed. */
  private boolean begin(CommitLog log, long rows, boolean isSafeToRepeat) throws IOException {
    OptionalLong begun = log.read(Step.BEGUN);
    if (begun.isEmpty()) {
      log.write(Step.BEGUN, rows);
      return true;
    }
    if (begun.getAsLong() != rows) {
      throw cannotRepeat(begun.getAsLong(), "now has " + rows);
    }
    if (log.read(Step.DONE).isPresent()) {
      return false;
    }
    if (!isSafeToRepeat) {
      throw cannotRepeat(rows, "cannot tell whether that commit went through");
    }
    return true;
  }

  private SuppressRestartsException cannotRepeat(long rows, String reason) {
    return new SuppressRestartsException(
        new IllegalStateException(
            "This job began to commit %d rows, started again, and %s. See what %s holds before you run it again"
                .formatted(rows, reason, target.table())));
  }

  /** Closing the writer aborts a commit that has failed. */
  private void commit(NativeSource source, Epoch epoch, List<CommitMessage> messages) {
    try (Writer writer = target.openWriter(source, epoch)) {
      parts.clear();
      writer.commit(messages);
    } catch (NativeSourceException e) {
      // In batch mode, another attempt would get the aborted parts.
      throw kind == JobKind.BATCH ? new SuppressRestartsException(e) : e;
    }
  }

  /**
   * Declines a savepoint, and lets the job go on. Savepoints of two attempts would hold other rows
   * under one epoch, and the library would drop those that came second.
   */
  @Override
  public OperatorSnapshotFutures snapshotState(
      long checkpointId, long time, CheckpointOptions options, CheckpointStreamFactory storage)
      throws Exception {
    if (finished) {
      return super.snapshotState(checkpointId, time, options, storage);
    }
    String reason =
        "A write to %s takes savepoints only in a job with checkpoints. Set %s."
            .formatted(target.table(), CHECKPOINTING_INTERVAL.key());
    getContainingTask()
        .getEnvironment()
        .declineCheckpoint(
            checkpointId,
            new CheckpointException(reason, CheckpointFailureReason.TRIGGER_CHECKPOINT_FAILURE));
    // A snapshot that fails would fail the job. This one waits until Flink cancels it.
    var snapshot = new OperatorSnapshotFutures();
    snapshot.setOperatorStateManagedFuture(
        new FutureTask<>(SnapshotResult::empty) {
          @Override
          public void run() {}
        });
    return snapshot;
  }

  /** In batch mode, Flink gives the same parts to the next attempt. */
  @Override
  public void close() throws Exception {
    IOUtils.closeAll(() -> target.abort(kind == JobKind.BATCH ? List.of() : parts), super::close);
  }
}
