package dev.nativesource.flink.source;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.jspecify.annotations.Nullable;

/**
 * Gives each reader that asks the next partition of a bounded scan, first those that prefer its
 * host. Checkpoints do not keep those preferences.
 */
final class ScanEnumerator implements SplitEnumerator<NativeSourceSplit, EnumeratorState> {
  private final SplitEnumeratorContext<NativeSourceSplit> context;
  private final Map<String, NativeSourceSplit> splits = new LinkedHashMap<>();

  /** The ids of the splits that prefer each host. Another host may have taken some. */
  private final Map<String, Deque<String>> preferred = new HashMap<>();

  ScanEnumerator(
      SplitEnumeratorContext<NativeSourceSplit> context,
      List<NativeSourceSplit> planned,
      Function<NativeSourceSplit, List<String>> hosts) {
    this.context = context;
    for (NativeSourceSplit split : planned) {
      splits.put(split.splitId(), split);
      for (String host : hosts.apply(split)) {
        preferred.computeIfAbsent(host, unused -> new ArrayDeque<>()).add(split.splitId());
      }
    }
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
      context.assignSplit(splits.remove(nextFor(host)), subtask);
    }
  }

  private String nextFor(@Nullable String host) {
    Deque<String> local = preferred.get(host);
    while (local != null && !local.isEmpty()) {
      String id = local.remove();
      if (splits.containsKey(id)) {
        return id;
      }
    }
    return splits.keySet().iterator().next();
  }

  @Override
  public void addSplitsBack(List<NativeSourceSplit> returned, int subtask) {
    returned.forEach(split -> splits.put(split.splitId(), split));
  }

  @Override
  public EnumeratorState snapshotState(long checkpointId) {
    return new EnumeratorState(List.copyOf(splits.values()), null, 0);
  }

  @Override
  public void close() {}
}
