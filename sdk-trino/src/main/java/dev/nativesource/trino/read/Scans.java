package dev.nativesource.trino.read;

import dev.nativesource.NativeSource;
import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.scan.Scan;
import dev.nativesource.scan.SortKey;
import dev.nativesource.trino.catalog.NativeColumnHandle;
import dev.nativesource.trino.catalog.Table;
import io.trino.spi.predicate.Domain;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Says what a table handle asks for in the SDK's terms. */
final class Scans {
  private Scans() {}

  /** Returns the scan before any aggregates or order. The handle's filter must allow some row. */
  static Scan rows(NativeSource source, Table table, NativeTableHandle handle) {
    List<NativeColumnHandle> read =
        handle.groupBy().isPresent() ? Aggregates.resultColumns(handle) : handle.columns();
    // The optimizer may ask before it has dropped the columns that the query does not use.
    List<NativeColumnHandle> selected =
        read.stream().filter(column -> !column.path().isEmpty() && table.isUsable(column)).toList();
    Map<NativeColumnHandle, Domain> domains = handle.filter().getDomains().orElseThrow();
    List<NativeColumnHandle> used = new ArrayList<>(selected);
    used.addAll(domains.keySet());
    handle.order().forEach(key -> used.add(key.column()));
    Scan scan = source.scan(table.schema(used)).selectFields(references(selected));
    for (var entry : domains.entrySet()) {
      scan = scan.where(Domains.toPredicate(entry.getKey().reference(), entry.getValue()));
    }
    return handle.limit().isPresent() && handle.order().isEmpty()
        ? scan.limit(handle.limit().getAsLong())
        : scan;
  }

  static List<ColumnReference> groupBy(NativeTableHandle handle) {
    return references(handle.groupBy().orElseThrow());
  }

  static List<SortKey> order(NativeTableHandle handle) {
    return handle.order().stream()
        .map(
            key ->
                new SortKey(
                    key.column().reference(),
                    !key.direction().isAscending(),
                    key.direction().isNullsFirst()))
        .toList();
  }

  private static List<ColumnReference> references(List<NativeColumnHandle> columns) {
    return columns.stream().map(NativeColumnHandle::reference).toList();
  }
}
