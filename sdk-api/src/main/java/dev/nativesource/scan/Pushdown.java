package dev.nativesource.scan;

import dev.nativesource.predicate.Predicate;
import dev.nativesource.schema.SourceSchema;
import java.util.List;

/**
 * The outcome of negotiating a scan.
 *
 * @param pushed the predicates with which the library skips rows
 * @param remaining the predicates that the caller must apply. They include the pushed ones, except
 *     those that a source with {@code EXACT_FILTERS} applies completely.
 * @param limitPushed whether the library stops early. The caller applies the limit all the same.
 * @param schema the columns of the partitions: the selected ones, then any others that the
 *     remaining predicates need. A pruned struct also has the fields that those predicates need.
 *     With {@linkplain Reader#pushAggregates aggregates}, they are the columns of partial rows.
 */
public record Pushdown(
    List<Predicate> pushed, List<Predicate> remaining, boolean limitPushed, SourceSchema schema) {
  public Pushdown {
    pushed = List.copyOf(pushed);
    remaining = List.copyOf(remaining);
  }
}
