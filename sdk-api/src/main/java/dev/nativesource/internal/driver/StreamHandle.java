package dev.nativesource.internal.driver;

import dev.nativesource.stream.Offset;

/** A stream's offsets, and the partitions between two of them. */
public interface StreamHandle extends Handle {
  Offset initialOffset();

  Offset latestOffset();

  boolean hasAdmissionControl();

  /** Shortens a range. It needs admission control. */
  Offset limit(Offset start, Offset end, long maxRows);

  PartitionPlan plan(Offset start, Offset end);

  void commit(Offset end);
}
