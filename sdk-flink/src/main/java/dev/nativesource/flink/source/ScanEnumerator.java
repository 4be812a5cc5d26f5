package dev.nativesource.flink.source;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.jspecify.annotations.Nullable;

/** Gives each reader that asks the next partition of a bounded scan. */
final class ScanEnumerator implements SplitEnumerator<NativeSourceSplit, EnumeratorState> {
  private final SplitEnumeratorContext<NativeSourceSplit> context;
  private final Deque<NativeSourceSplit> splits;

  ScanEnumerator(
      SplitEnumeratorContext<NativeSourceSplit> context, List<NativeSourceSplit> splits) {
    this.context = context;
    this.splits = new ArrayDeque<>(splits);
  }

  @Override
  public void start() {}

  @Override
  public void addReader(int subtask) {}

  @Override
  public void handleSplitRequest(int subtask, @Nullable String host) {
    if (!context.registeredReaders().containsKey(subtask)) {
      return;
    }
    if (splits.isEmpty()) {
      context.signalNoMoreSplits(subtask);
    } else {
      context.assignSplit(splits.remove(), subtask);
    }
  }

  @Override
  public void addSplitsBack(List<NativeSourceSplit> returned, int subtask) {
    splits.addAll(returned);
  }

  @Override
  public EnumeratorState snapshotState(long checkpointId) {
    return new EnumeratorState(List.copyOf(splits), null, 0);
  }

  @Override
  public void close() {}
}
