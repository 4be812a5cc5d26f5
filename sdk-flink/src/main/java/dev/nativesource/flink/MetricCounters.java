package dev.nativesource.flink;

import java.util.HashMap;
import java.util.Map;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;

/**
 * Shows a library's metrics as an operator's counters {@code native.NAME}, each from its first
 * report on. It belongs to the task's thread.
 */
public final class MetricCounters {
  private final MetricGroup group;
  private final Map<String, Counter> counters = new HashMap<>();
  private Map<String, Long> seen = Map.of();

  public MetricCounters(MetricGroup operator) {
    group = operator.addGroup("native");
  }

  /** Counts how much these totals have grown since the last call. */
  public void follow(Map<String, Long> totals) {
    totals.forEach(
        (name, total) ->
            counters
                .computeIfAbsent(name, group::counter)
                .inc(total - seen.getOrDefault(name, 0L)));
    seen = totals;
  }

  /** Takes the last of these totals. The next ones start from zero. */
  public void finish(Map<String, Long> totals) {
    follow(totals);
    seen = Map.of();
  }
}
