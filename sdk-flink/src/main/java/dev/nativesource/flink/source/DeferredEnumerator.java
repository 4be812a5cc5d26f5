package dev.nativesource.flink.source;

import dev.nativesource.flink.LibraryThread;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.jspecify.annotations.Nullable;

/**
 * Plans a fresh source when its first reader has registered. That reader has checked the settings
 * that an enumerator cannot see, so no library is loaded against them.
 *
 * <p>Flink creates an enumerator on the JobManager's main thread, where a slow library would stop
 * the heartbeats. Here only this source's own events wait for the plan, until the job ends.
 */
final class DeferredEnumerator implements SplitEnumerator<NativeSourceSplit, EnumeratorState> {
  private final Supplier<SplitEnumerator<NativeSourceSplit, EnumeratorState>> planner;

  // Flink closes an enumerator from another thread than its coordinator's.
  private @Nullable CompletableFuture<SplitEnumerator<NativeSourceSplit, EnumeratorState>> plan;
  private @Nullable SplitEnumerator<NativeSourceSplit, EnumeratorState> started;
  private boolean closed;

  DeferredEnumerator(Supplier<SplitEnumerator<NativeSourceSplit, EnumeratorState>> planner) {
    this.planner = planner;
  }

  private SplitEnumerator<NativeSourceSplit, EnumeratorState> planned() {
    return startOnce(plan().join());
  }

  private synchronized CompletableFuture<SplitEnumerator<NativeSourceSplit, EnumeratorState>>
      plan() {
    requireOpen();
    if (plan == null) {
      plan = LibraryThread.call(planner);
    }
    return plan;
  }

  private synchronized SplitEnumerator<NativeSourceSplit, EnumeratorState> startOnce(
      SplitEnumerator<NativeSourceSplit, EnumeratorState> enumerator) {
    requireOpen();
    if (started == null) {
      started = enumerator;
      enumerator.start();
    }
    return enumerator;
  }

  private void requireOpen() {
    if (closed) {
      throw new IllegalStateException("The enumerator is closed");
    }
  }

  @Override
  public void start() {}

  @Override
  public void addReader(int subtask) {
    planned().addReader(subtask);
  }

  @Override
  public void handleSplitRequest(int subtask, @Nullable String host) {
    planned().handleSplitRequest(subtask, host);
  }

  /** A reader that fails before any has registered has nothing to give back. */
  @Override
  public synchronized void addSplitsBack(List<NativeSourceSplit> returned, int subtask) {
    if (started != null) {
      started.addSplitsBack(returned, subtask);
    }
  }

  @Override
  public EnumeratorState snapshotState(long checkpointId) throws Exception {
    return planned().snapshotState(checkpointId);
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) throws Exception {
    planned().notifyCheckpointComplete(checkpointId);
  }

  @Override
  public synchronized void close() throws IOException {
    closed = true;
    if (started != null) {
      started.close();
    } else if (plan != null) {
      plan.cancel(false);
    }
  }
}
