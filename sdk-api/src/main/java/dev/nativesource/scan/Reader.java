package dev.nativesource.scan;

import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.schema.SourceSchema;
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
   * Asks the library for partial aggregates in place of rows. If it declines, the reader is as
   * before. It is not asked if a predicate remains, if the scan has a limit or an order, if it has
   * declined before, or if it could not compare or sum a column.
   *
   * <p>If it accepts, the negotiation is settled, and partitions have the columns {@code group_0},
   * {@code group_1}, ... and then {@code aggregate_0}, {@code aggregate_1}, ... The caller merges
   * the rows with equal groups: a partition may give a group many times, or no row at all. A
   * partial sum is a {@code decimal(38,s)}, also of integers, or a {@code double}.
   *
   * @throws dev.nativesource.error.RequestException if the reader is settled, or a column is
   *     unknown
   */
  boolean pushAggregates(List<ColumnReference> groupBy, List<Aggregate> aggregates);

  /**
   * Tells the library that the caller will sort the rows and keep the first {@code limit}. It is
   * not asked in the cases of {@link #pushAggregates}, nor for a limit of 0 or beyond an {@code
   * int}.
   *
   * <p>If it accepts, partitions may leave out the other rows. They may still give any number of
   * rows in any order, so the caller sorts and limits, and does not call {@link #limit}.
   *
   * @throws dev.nativesource.error.RequestException if the reader is settled, or a column is
   *     unknown
   */
  boolean pushTopN(List<SortKey> order, long limit);

  /**
   * Replaces the scan's columns, for an engine that chooses them by what {@link #remaining} leaves.
   *
   * @throws dev.nativesource.error.RequestException if they are settled, or one is unknown
   */
  void select(List<String> columns);

  /** Replaces them with columns whose structs are pruned, as {@link Scan#select(SourceSchema)}. */
  void select(SourceSchema columns);

  /** Replaces them with the columns that hold some fields, as {@link Scan#selectFields}. */
  void selectFields(List<ColumnReference> fields);

  /**
   * Replaces the scan's limit.
   *
   * @throws dev.nativesource.error.RequestException if it is settled
   */
  void limit(long rows);

  /**
   * Returns the columns on which partitions would use a {@link RuntimeFilter}, selected or not.
   * There are none once the scan has aggregates, an order or a limit. Asking settles nothing.
   */
  List<ColumnReference> runtimeFilterColumns();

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

  /** Returns what the source says of those partitions. It plans them if nothing else has. */
  ScanLayout layout();

  @Override
  void close();
}
