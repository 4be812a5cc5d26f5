package dev.nativesource.scan;

import java.util.BitSet;
import java.util.List;

/**
 * How a scan's rows lie in its partitions, as far as the source tells. Immutable and thread-safe.
 * The key columns and those of the order need not be among the selected ones.
 */
public interface ScanLayout {
  /**
   * Returns the top-level columns in which all rows of a partition are equal. Several partitions
   * may have the same values.
   */
  List<String> keyColumns();

  /** Returns the order of the rows within each partition. */
  List<SortKey> order();

  /** Returns the attributes of every partition, by its {@link Partition#index}. */
  List<PartitionAttributes> partitions();

  /**
   * Returns the indices of the partitions whose key values pass these filters. Those are all of
   * them if the scan has aggregates, an order or a limit.
   */
  BitSet mayMatch(List<RuntimeFilter> filters);
}
