package dev.nativesource.internal.driver;

import java.util.Map;

/** A handle that moves the rows of one task. */
public interface TaskHandle extends Handle {
  boolean hasMetrics();

  /** Returns the task's totals so far, by name. It needs {@link #hasMetrics}. */
  Map<String, Long> metrics();
}
