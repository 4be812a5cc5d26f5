package dev.nativesource.trino.read;

import dev.nativesource.trino.catalog.NativeColumnHandle;
import dev.nativesource.trino.catalog.Table;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.OptionalLong;

/** A scan of a table. Trino shows it to users, so it has the table's name and not its options. */
public record NativeTableHandle(
    String name,
    List<NativeColumnHandle> columns,
    TupleDomain<NativeColumnHandle> filter,
    OptionalLong limit)
    implements ConnectorTableHandle {

  public NativeTableHandle {
    columns = List.copyOf(columns);
  }

  /** Returns a scan of all rows and columns. */
  public static NativeTableHandle of(Table table) {
    return new NativeTableHandle(
        table.name(), table.handles(), TupleDomain.all(), OptionalLong.empty());
  }

  @Override
  public String toString() {
    return name
        + " columns="
        + columns
        + (filter.isAll() ? "" : " filter=" + filter)
        + (limit.isEmpty() ? "" : " limit=" + limit.getAsLong());
  }
}
