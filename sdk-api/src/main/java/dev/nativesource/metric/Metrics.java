package dev.nativesource.metric;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Adds up the {@link Metric}s of any number of tasks, while they run. Thread-safe. */
public final class Metrics {
  private final Map<String, Long> totals = new ConcurrentHashMap<>();

  public void add(String name, long amount) {
    totals.merge(name, amount, Long::sum);
  }

  /** Returns the totals so far, by name. A metric that no task has reported is missing. */
  public Map<String, Long> totals() {
    return Map.copyOf(totals);
  }
}
