package dev.nativesource.flink.table;

import dev.nativesource.predicate.Predicate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsAggregatePushDown;
import org.apache.flink.table.connector.source.abilities.SupportsFilterPushDown;
import org.apache.flink.table.expressions.ResolvedExpression;

/**
 * Takes filters too. Partitions give exactly the rows of their predicates, so Flink drops the
 * filters that mean the same, and can then offer a limit.
 *
 * <p>It is a class of its own because the planner rewrites the filters of any source that has this
 * interface, even those that the source declines. That rewrite trims the strings of a list or a
 * range that all have one length: {@code IN ('a ', 'ab')} becomes {@code IN ('a', 'ab')}. A source
 * sees only the result, and a query can compute a string from any column, so a table must ask for
 * this class.
 */
sealed class FilteringTableSource extends NativeTableSource implements SupportsFilterPushDown {
  /** Takes filters and {@linkplain NativeTableSource.Aggregating aggregates}. */
  static final class AndAggregating extends FilteringTableSource
      implements SupportsAggregatePushDown {
    AndAggregating(NativeTableSource other) {
      super(other);
    }

    @Override
    public DynamicTableSource copy() {
      return new AndAggregating(this);
    }
  }

  FilteringTableSource(NativeTableSource other) {
    super(other);
  }

  @Override
  public Result applyFilters(List<ResolvedExpression> filters) {
    List<ResolvedExpression> accepted = new ArrayList<>();
    List<ResolvedExpression> remaining = new ArrayList<>();
    Set<String> columns = topLevelColumns();
    for (ResolvedExpression filter : filters) {
      Optional<Predicate> predicate =
          Filters.translate(filter).filter(it -> columns.containsAll(it.columns()));
      if (predicate.isPresent()) {
        source = source.where(predicate.get());
        accepted.add(filter);
      }
      if (predicate.isEmpty() || !Filters.isExact(filter)) {
        remaining.add(filter);
      }
    }
    return Result.of(accepted, remaining);
  }

  /**
   * The planner calls a projected field {@code a.b} by the name {@code a_b}, as a column may be.
   */
  private Set<String> topLevelColumns() {
    List<String> names = source.rowType().getFieldNames();
    return IntStream.range(0, names.size())
        .filter(i -> source.reference(i).path().equals(List.of(names.get(i))))
        .mapToObj(names::get)
        .collect(Collectors.toSet());
  }

  @Override
  public DynamicTableSource copy() {
    return new FilteringTableSource(this);
  }
}
