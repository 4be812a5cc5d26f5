package dev.nativesource.internal.driver;

import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.scan.Aggregate;
import dev.nativesource.scan.SortKey;
import dev.nativesource.scan.Statistics;
import dev.nativesource.schema.SourceSchema;
import java.util.List;

/**
 * A batch read that is being planned. It gets each call at most once, in the order of the methods.
 * A driver whose library has no such pushdown answers that it was not taken.
 */
public interface ScanHandle extends Handle {
  /** What a library does with a predicate. */
  enum PredicateUse {
    UNUSED,
    /** It skips some rows that do not match. */
    PARTIAL,
    /** It claims to send only rows that match. */
    COMPLETE
  }

  /** Returns one answer for each predicate. */
  List<PredicateUse> pushPredicates(List<Predicate> predicates);

  /** Returns whether the host may rely on {@link PredicateUse#COMPLETE}. */
  boolean hasExactFilters();

  /** Returns whether batches hold partial rows. If so, no other pushdown follows. */
  boolean pushAggregates(List<ColumnReference> groupBy, List<Aggregate> aggregates);

  /** Comes in place of the limit. Returns whether rows beyond the first may be left out. */
  boolean pushTopN(List<SortKey> order, int limit);

  /** Returns whether each partition stops at the limit. */
  boolean pushLimit(int rows);

  /** Returns whether batches have exactly these columns, and not all of them. */
  boolean pruneColumns(List<String> columns);

  /** Returns whether batches have exactly these columns, whose structs lack some fields. */
  boolean pruneFields(SourceSchema columns);

  /** May come at any time before the plan. */
  List<ColumnReference> runtimeFilterColumns();

  Statistics statistics();

  PartitionPlan plan();
}
