package dev.nativesource.trino.read;

import dev.nativesource.trino.catalog.NativeColumnHandle;
import dev.nativesource.trino.catalog.Table;
import io.trino.spi.connector.Assignment;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.ConstraintApplicationResult;
import io.trino.spi.connector.LimitApplicationResult;
import io.trino.spi.connector.ProjectionApplicationResult;
import io.trino.spi.expression.ConnectorExpression;
import io.trino.spi.predicate.TupleDomain;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/** Refines a scan for the optimizer, which keeps asking until a step returns nothing. */
public final class Pushdowns {
  private Pushdowns() {}

  public static Optional<ConstraintApplicationResult<ConnectorTableHandle>> filter(
      NativeTableHandle scan, Table table, Constraint constraint) {
    // The SDK filters first and limits after, which is not what a filter above a limit means.
    if (scan.limit().isPresent()) {
      return Optional.empty();
    }
    TupleDomain<NativeColumnHandle> offered =
        constraint.getSummary().transformKeys(NativeColumnHandle.class::cast);
    TupleDomain<NativeColumnHandle> filter =
        offered
            .filter((column, domain) -> Domains.canPush(table.column(column), domain))
            .intersect(scan.filter());
    if (filter.equals(scan.filter())) {
      return Optional.empty();
    }
    TupleDomain<ColumnHandle> remaining =
        offered
            .filter((column, domain) -> !Domains.isExact(table.column(column), domain))
            .transformKeys(ColumnHandle.class::cast);
    return Optional.of(
        new ConstraintApplicationResult<>(
            new NativeTableHandle(scan.name(), scan.columns(), filter, scan.limit()),
            remaining,
            constraint.getExpression(),
            false));
  }

  /** Keeps the columns that the projections read. Trino evaluates the projections themselves. */
  public static Optional<ProjectionApplicationResult<ConnectorTableHandle>> projection(
      NativeTableHandle scan,
      List<ConnectorExpression> projections,
      Map<String, ColumnHandle> variables) {
    Set<ColumnHandle> needed = Set.copyOf(variables.values());
    List<NativeColumnHandle> columns = scan.columns().stream().filter(needed::contains).toList();
    if (columns.equals(scan.columns())) {
      return Optional.empty();
    }
    List<Assignment> assignments = new ArrayList<>();
    variables.forEach(
        (name, column) ->
            assignments.add(new Assignment(name, column, ((NativeColumnHandle) column).type())));
    return Optional.of(
        new ProjectionApplicationResult<>(
            new NativeTableHandle(scan.name(), columns, scan.filter(), scan.limit()),
            projections,
            assignments,
            false));
  }

  /** Stops each split at the limit. Trino applies it over all of them. */
  public static Optional<LimitApplicationResult<ConnectorTableHandle>> limit(
      NativeTableHandle scan, long limit) {
    if (scan.limit().orElse(Long.MAX_VALUE) <= limit) {
      return Optional.empty();
    }
    return Optional.of(
        new LimitApplicationResult<>(
            new NativeTableHandle(
                scan.name(), scan.columns(), scan.filter(), OptionalLong.of(limit)),
            false,
            false));
  }
}
