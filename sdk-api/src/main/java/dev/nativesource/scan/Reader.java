package dev.nativesource.scan;

import dev.nativesource.predicate.Predicate;
import java.util.List;

/**
 * The one negotiation of a scan with its library. The caller owns it and closes it, before the
 * source. Thread-safe.
 *
 * <p>An engine asks in the order of these methods, and leaves out what it does not need. The
 * library has answered about the filter when the reader opens. The columns and the limit are those
 * of the scan, and may be replaced until one of the later questions settles them.
 */
public interface Reader extends AutoCloseable {
  /** Returns the conjuncts of the filter that the library does not apply completely. */
  List<Predicate> remaining();

  /**
   * Replaces the scan's columns, for an engine that chooses them by what {@link #remaining} leaves.
   *
   * @throws dev.nativesource.error.RequestException if they are settled, or one is unknown
   */
  void select(List<String> columns);

  /**
   * Replaces the scan's limit.
   *
   * @throws dev.nativesource.error.RequestException if it is settled
   */
  void limit(long rows);

  /** Returns what the library took over, and what is left to do. */
  Pushdown pushdown();

  /** Returns the source's estimates. Ask before the partitions, or it negotiates again. */
  Statistics statistics();

  /**
   * Returns partitions for an engine that applies {@link #remaining} and the limit itself. They
   * have the columns of {@link Pushdown#schema}, and outlive this reader.
   */
  List<Partition> planPartitions();

  /**
   * Returns the same partitions, made to give exactly the matching rows and the selected columns.
   * Each stops at the limit, and the caller applies the limit over all of them.
   */
  List<Partition> planExactPartitions();

  @Override
  void close();
}
