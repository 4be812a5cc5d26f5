package dev.nativesource.trino.read;

import static java.util.Objects.requireNonNull;

import dev.nativesource.trino.catalog.NativeColumnHandle;
import dev.nativesource.trino.catalog.Table;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.ConstraintApplicationResult;
import io.trino.spi.connector.LimitApplicationResult;
import io.trino.spi.connector.SortItem;
import io.trino.spi.connector.TopNApplicationResult;
import io.trino.spi.predicate.TupleDomain;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Narrows a scan's rows for the optimizer, which keeps asking until a step returns nothing. */
public final class Pushdowns {
  private Pushdowns() {}

  public static Optional<ConstraintApplicationResult<ConnectorTableHandle>> filter(
      NativeTableHandle scan, Table table, Constraint constraint) {
    // The SDK filters first, which is not what a filter above a limit or an aggregate means.
    if (!scan.givesEveryRow()) {
      return Optional.empty();
    }
    TupleDomain<NativeColumnHandle> offered =
        constraint.getSummary().transformKeys(NativeColumnHandle.class::cast);
    TupleDomain<NativeColumnHandle> filter =
        offered
            .filter((column, domain) -> table.isUsable(column) && Domains.canPush(domain))
            .intersect(scan.filter());
    if (filter.equals(scan.filter())) {
      return Optional.empty();
    }
    TupleDomain<ColumnHandle> remaining =
        offered
            .filter((column, domain) -> !table.isUsable(column) || !Domains.isExact(domain))
            .transformKeys(ColumnHandle.class::cast);
    return Optional.of(
        new ConstraintApplicationResult<>(
            scan.withFilter(filter), remaining, constraint.getExpression(), false));
  }

  /** Stops each split at the limit. Trino applies it over all of them. */
  public static Optional<LimitApplicationResult<ConnectorTableHandle>> limit(
      NativeTableHandle scan, long limit) {
    if (scan.groupBy().isPresent()
        || !scan.order().isEmpty()
        || scan.limit().orElse(Long.MAX_VALUE) <= limit) {
      return Optional.empty();
    }
    return Optional.of(
        new LimitApplicationResult<>(scan.withLimit(List.of(), limit), false, false));
  }

  /** Lets the library leave out rows that are not among the first. Trino sorts and limits. */
  public static Optional<TopNApplicationResult<ConnectorTableHandle>> topN(
      NativeTableHandle scan,
      Table table,
      long limit,
      List<SortItem> items,
      Map<String, ColumnHandle> variables,
      ScanPlanner planner) {
    if (!scan.givesEveryRow()) {
      return Optional.empty();
    }
    List<NativeTableHandle.Key> order = new ArrayList<>();
    for (SortItem item : items) {
      var column = (NativeColumnHandle) requireNonNull(variables.get(item.getName()));
      // With NULLS FIRST, Trino takes NaN for the least number. Otherwise it is the greatest.
      if (!table.isUsable(column)
          || !Domains.isComparable(column.type())
          || (Domains.isFloating(column.type()) && item.getSortOrder().isNullsFirst())) {
        return Optional.empty();
      }
      order.add(new NativeTableHandle.Key(column, item.getSortOrder()));
    }
    NativeTableHandle first = scan.withLimit(order, limit);
    return planner.libraryTakes(first)
        ? Optional.of(new TopNApplicationResult<>(first, false, false))
        : Optional.empty();
  }
}
