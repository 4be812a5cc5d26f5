package dev.nativesource.trino.read;

import dev.nativesource.Capability;
import dev.nativesource.NativeSource;
import dev.nativesource.scan.Partition;
import dev.nativesource.scan.Scan;
import dev.nativesource.trino.catalog.NativeColumnHandle;
import dev.nativesource.trino.catalog.Table;
import io.trino.spi.predicate.Domain;
import io.trino.spi.statistics.Estimate;
import io.trino.spi.statistics.TableStatistics;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** Asks a source about the scan that a handle describes. */
public final class Scans {
  private Scans() {}

  static List<Partition> partitions(Table table, NativeTableHandle handle) {
    table.checkUsable(handle.columns());
    if (handle.filter().isNone()) {
      return List.of();
    }
    List<String> columns = handle.columns().stream().map(NativeColumnHandle::name).toList();
    return table
        .definition()
        .withSource(source -> rows(source, table, handle).select(columns).partitions());
  }

  /** Gives the number of rows. Trino takes sizes only by column, which a source does not give. */
  public static TableStatistics statistics(Table table, NativeTableHandle handle) {
    OptionalLong rows =
        handle.filter().isNone()
            ? OptionalLong.of(0)
            : table.definition().withSource(source -> countRows(source, table, handle));
    return rows.isPresent()
        ? TableStatistics.builder().setRowCount(Estimate.of((double) rows.getAsLong())).build()
        : TableStatistics.empty();
  }

  private static OptionalLong countRows(
      NativeSource source, Table table, NativeTableHandle handle) {
    return source.capabilities().contains(Capability.STATISTICS)
        ? rows(source, table, handle).select().statistics().rows()
        : OptionalLong.empty();
  }

  private static Scan rows(NativeSource source, Table table, NativeTableHandle handle) {
    Map<NativeColumnHandle, Domain> domains = handle.filter().getDomains().orElseThrow();
    List<NativeColumnHandle> used = new ArrayList<>(handle.columns());
    used.addAll(domains.keySet());
    Scan scan = source.scan(table.schema(used));
    for (var entry : domains.entrySet()) {
      scan =
          scan.where(Domains.toPredicate(table.column(entry.getKey()).column(), entry.getValue()));
    }
    return handle.limit().isPresent() ? scan.limit(handle.limit().getAsLong()) : scan;
  }
}
