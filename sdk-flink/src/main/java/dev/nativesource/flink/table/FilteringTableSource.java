package dev.nativesource.flink.table;

import dev.nativesource.flink.source.NativeFlinkSource;
import dev.nativesource.predicate.Predicate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsFilterPushDown;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.jspecify.annotations.Nullable;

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
final class FilteringTableSource extends NativeTableSource implements SupportsFilterPushDown {
  FilteringTableSource(String name, NativeFlinkSource source, @Nullable Integer parallelism) {
    super(name, source, parallelism);
  }

  @Override
  public Result applyFilters(List<ResolvedExpression> filters) {
    List<ResolvedExpression> accepted = new ArrayList<>();
    List<ResolvedExpression> remaining = new ArrayList<>();
    for (ResolvedExpression filter : filters) {
      Optional<Predicate> predicate = Filters.translate(filter);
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

  @Override
  public DynamicTableSource copy() {
    return new FilteringTableSource(name, source, parallelism);
  }
}
