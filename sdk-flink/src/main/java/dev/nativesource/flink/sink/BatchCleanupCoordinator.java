package dev.nativesource.flink.sink;

import dev.nativesource.flink.LibraryThread;
import dev.nativesource.write.CommitMessage;
import dev.nativesource.write.Epoch;
import java.io.Serial;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.operators.coordination.CoordinationRequest;
import org.apache.flink.runtime.operators.coordination.CoordinationRequestHandler;
import org.apache.flink.runtime.operators.coordination.CoordinationResponse;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;
import org.apache.flink.runtime.operators.coordination.OperatorEvent;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Aborts the finished parts of a batch job that ends before all its writers have finished. No task
 * can, because those parts wait in Flink's shuffle files. It runs in the JobManager.
 */
final class BatchCleanupCoordinator implements OperatorCoordinator, CoordinationRequestHandler {
  private static final Logger LOG = LoggerFactory.getLogger(BatchCleanupCoordinator.class);

  /** How long the end of a job waits for the abort. The JobManager's process may end with it. */
  private static final long PATIENCE_MILLISECONDS = 5_000;

  private final SinkTarget target;
  private final Map<Integer, PartCommittable> parts = new HashMap<>();
  private boolean mayHaveCommitted;

  /** A finished part, which goes on to its commit only after the {@link Receipt}. */
  record Report(String queryId, long epochId, CommitMessage message, int writers)
      implements CoordinationRequest {
    Report(PartCommittable part, int writers) {
      this(part.epoch().queryId(), part.epoch().id(), part.message(), writers);
    }

    PartCommittable part() {
      return new PartCommittable(new Epoch(queryId, epochId), message);
    }
  }

  record Receipt() implements CoordinationResponse {}

  record CoordinatorProvider(OperatorID operator, SinkTarget target) implements Provider {
    @Serial private static final long serialVersionUID = 1;

    @Override
    public OperatorID getOperatorId() {
      return operator;
    }

    @Override
    public OperatorCoordinator create(Context context) {
      return new BatchCleanupCoordinator(target);
    }
  }

  private BatchCleanupCoordinator(SinkTarget target) {
    this.target = target;
  }

  @Override
  public CompletableFuture<CoordinationResponse> handleCoordinationRequest(
      CoordinationRequest request) {
    var report = (Report) request;
    parts.put(report.message().partitionId(), report.part());
    mayHaveCommitted |= parts.size() >= report.writers();
    return CompletableFuture.completedFuture(new Receipt());
  }

  @Override
  public void close() throws InterruptedException {
    if (mayHaveCommitted || parts.isEmpty()) {
      return;
    }
    List<PartCommittable> abandoned = List.copyOf(parts.values());
    parts.clear();
    Thread thread = LibraryThread.create(() -> target.abort(abandoned));
    thread.setUncaughtExceptionHandler(
        (unused, failure) -> LOG.warn("Cannot abort the write to {}", target.table(), failure));
    thread.start();
    thread.join(PATIENCE_MILLISECONDS);
  }

  @Override
  public void start() {}

  @Override
  public void handleEventFromOperator(int subtask, int attempt, OperatorEvent event) {}

  @Override
  public void checkpointCoordinator(long checkpointId, CompletableFuture<byte[]> state) {
    state.complete(new byte[0]);
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) {}

  @Override
  public void resetToCheckpoint(long checkpointId, byte @Nullable [] state) {}

  @Override
  public void subtaskReset(int subtask, long checkpointId) {}

  @Override
  public void executionAttemptFailed(int subtask, int attempt, @Nullable Throwable reason) {}

  @Override
  public void executionAttemptReady(int subtask, int attempt, SubtaskGateway gateway) {}
}
