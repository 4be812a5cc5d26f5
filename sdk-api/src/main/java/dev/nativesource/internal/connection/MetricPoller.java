package dev.nativesource.internal.connection;

import dev.nativesource.internal.driver.TaskHandle;
import dev.nativesource.metric.Metrics;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Fetches one task's totals, and passes on how much they have grown. Not thread-safe. */
public final class MetricPoller {
  /** A batch can take less time than the call, which may even go to another process. */
  private static final long INTERVAL_NANOS = Duration.ofMillis(100).toNanos();

  private final Connection<? extends TaskHandle> connection;
  private final @Nullable Metrics target;
  private final Map<String, Long> seen = new HashMap<>();
  private long due = System.nanoTime();

  /** It does nothing without a target, or for a library that has no metrics. */
  public MetricPoller(Connection<? extends TaskHandle> connection, @Nullable Metrics target) {
    this.connection = connection;
    this.target = connection.handle().hasMetrics() ? target : null;
  }

  public void pollIfDue() {
    if (target != null && System.nanoTime() - due >= 0) {
      poll();
    }
  }

  public void poll() {
    if (target != null) {
      accept(connection.call("report its metrics", TaskHandle::metrics));
      due = System.nanoTime() + INTERVAL_NANOS;
    }
  }

  public void accept(Map<String, Long> totals) {
    if (target == null) {
      return;
    }
    for (Map.Entry<String, Long> total : totals.entrySet()) {
      long before = seen.getOrDefault(total.getKey(), 0L);
      long now = Math.max(before, total.getValue());
      seen.put(total.getKey(), now);
      target.add(total.getKey(), now - before);
    }
  }
}
