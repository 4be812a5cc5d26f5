package dev.nativesource.internal.driver;

import dev.nativesource.predicate.Predicate;
import dev.nativesource.scan.Statistics;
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

  /** Returns whether each partition stops at the limit. */
  boolean pushLimit(int rows);

  /** Returns whether batches have exactly these columns, and not all of them. */
  boolean pruneColumns(List<String> columns);

  Statistics statistics();

  PartitionPlan plan();
}
