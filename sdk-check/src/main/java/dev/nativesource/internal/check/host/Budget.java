package dev.nativesource.internal.check.host;

import dev.nativesource.internal.check.rows.Rows;
import java.time.Duration;

/** How much one read may still take in, so that it ends on any source. Not thread-safe. */
public final class Budget {
  private final long deadline;
  private long rows;
  private long bytes;
  private long partitions;

  Budget(long rows, long bytes, long partitions, Duration time) {
    this.rows = rows;
    this.bytes = bytes;
    this.partitions = partitions;
    deadline = System.nanoTime() + time.toNanos();
  }

  /** Ends the read at its next row. */
  public void stop() {
    rows = 0;
  }

  int rowsLeft() {
    return bytes <= 0 ? 0 : (int) Math.min(rows, Integer.MAX_VALUE);
  }

  boolean hasTime() {
    return System.nanoTime() - deadline < 0;
  }

  boolean takePartition() {
    return partitions-- > 0 && hasTime();
  }

  void spend(Rows read) {
    rows -= read.count();
    bytes -= read.memory().size();
  }
}
