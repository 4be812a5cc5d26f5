package dev.nativesource.trino.read;

import dev.nativesource.trino.catalog.NativeColumnHandle;
import dev.nativesource.trino.catalog.Table;
import dev.nativesource.trino.catalog.TableId;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.SortOrder;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * A scan of a table. Trino shows it to users, so it has the table's name and not its options. After
 * the filter it has either groups, or a limit with perhaps an order.
 *
 * @param groupBy present if the scan aggregates. Its columns are then among these, or aggregates.
 */
public record NativeTableHandle(
    TableId table,
    List<NativeColumnHandle> columns,
    TupleDomain<NativeColumnHandle> filter,
    Optional<List<NativeColumnHandle>> groupBy,
    List<Key> order,
    OptionalLong limit)
    implements ConnectorTableHandle {

  /** A column of the order. */
  public record Key(NativeColumnHandle column, SortOrder direction) {
    @Override
    public String toString() {
      return column + " " + direction;
    }
  }

  public NativeTableHandle {
    columns = List.copyOf(columns);
    order = List.copyOf(order);
  }

  /** Returns a scan of all rows and columns. */
  public static NativeTableHandle of(Table table) {
    return new NativeTableHandle(
        table.id(),
        table.handles(),
        TupleDomain.all(),
        Optional.empty(),
        List.of(),
        OptionalLong.empty());
  }

  NativeTableHandle withColumns(List<NativeColumnHandle> columns) {
    return new NativeTableHandle(table, columns, filter, groupBy, order, limit);
  }

  NativeTableHandle withFilter(TupleDomain<NativeColumnHandle> filter) {
    return new NativeTableHandle(table, columns, filter, groupBy, order, limit);
  }

  NativeTableHandle withGroups(List<NativeColumnHandle> groupBy) {
    return new NativeTableHandle(table, columns, filter, Optional.of(groupBy), order, limit);
  }

  NativeTableHandle withLimit(List<Key> order, long limit) {
    return new NativeTableHandle(table, columns, filter, groupBy, order, OptionalLong.of(limit));
  }

  /** Returns whether it gives all rows that pass its filter, so that another step may follow. */
  boolean givesEveryRow() {
    return groupBy.isEmpty() && limit.isEmpty();
  }

  @Override
  public String toString() {
    return table
        + " columns="
        + columns
        + (filter.isAll() ? "" : " filter=" + filter)
        + groupBy.map(keys -> " groupBy=" + keys).orElse("")
        + (order.isEmpty() ? "" : " order=" + order)
        + (limit.isEmpty() ? "" : " limit=" + limit.getAsLong());
  }
}
