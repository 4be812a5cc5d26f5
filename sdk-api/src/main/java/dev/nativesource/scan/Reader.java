package dev.nativesource.scan;

import java.util.List;

/**
 * A scan that has been negotiated with the library. The caller owns it and closes it. Thread-safe.
 *
 * <p>Its partitions do not filter: the caller applies {@link Pushdown#remaining} and the limit.
 */
public interface Reader extends AutoCloseable {
  /** Returns what the library took over, and what is left for the caller. */
  Pushdown pushdown();

  /** Returns the source's estimates. Ask before {@link #planPartitions}, or it negotiates again. */
  Statistics statistics();

  /** Returns the partitions, which outlive this reader. It asks the library once. */
  List<Partition> planPartitions();

  @Override
  void close();
}
