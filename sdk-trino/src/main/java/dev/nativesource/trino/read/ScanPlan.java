package dev.nativesource.trino.read;

import dev.nativesource.Capability;
import dev.nativesource.NativeSource;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.scan.Partition;
import dev.nativesource.scan.Reader;
import dev.nativesource.scan.Scan;
import dev.nativesource.trino.catalog.NativeColumnHandle;
import dev.nativesource.trino.catalog.Table;
import io.trino.spi.predicate.Domain;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The one negotiation of the scan that a handle describes. It answers the optimizer's questions
 * about rows, and then gives the partitions. Not thread-safe.
 */
final class ScanPlan implements AutoCloseable {
  private final Table table;
  private final NativeTableHandle handle;

  // Each is opened when it is first needed.
  private @Nullable NativeSource source;
  private @Nullable Reader reader;

  ScanPlan(Table table, NativeTableHandle handle) {
    this.table = table;
    this.handle = handle;
  }

  OptionalLong rows() {
    if (handle.filter().isNone()) {
      return OptionalLong.of(0);
    }
    try {
      return source().capabilities().contains(Capability.STATISTICS)
          ? reader().statistics().rows()
          : OptionalLong.empty();
    } catch (NativeSourceException e) {
      throw table.definition().translate(e);
    }
  }

  List<Partition> partitions() {
    table.checkUsable(handle.columns());
    try {
      return handle.filter().isNone() ? List.of() : reader().planExactPartitions();
    } catch (NativeSourceException e) {
      throw table.definition().translate(e);
    }
  }

  private NativeSource source() {

    if (source == null) {
      source = table.definition().open();
    }
    return source;
  }

  private Reader reader() {
    if (reader == null) {
      reader = scan().reader();
    }
    return reader;
  }

  private Scan scan() {
    // The optimizer may ask before it has dropped the columns that the query does not use.
    List<NativeColumnHandle> selected =
        handle.columns().stream()
            .filter(column -> table.column(column).refusal().isEmpty())
            .toList();
    Map<NativeColumnHandle, Domain> domains = handle.filter().getDomains().orElseThrow();
    List<NativeColumnHandle> used = new ArrayList<>(selected);
    used.addAll(domains.keySet());
    Scan scan =
        source()
            .scan(table.schema(used))
            .select(selected.stream().map(NativeColumnHandle::name).toList());
    for (var entry : domains.entrySet()) {
      scan =
          scan.where(Domains.toPredicate(table.column(entry.getKey()).column(), entry.getValue()));
    }
    return handle.limit().isPresent() ? scan.limit(handle.limit().getAsLong()) : scan;
  }

  @Override
  public void close() {

    try (NativeSource _ = source) {
      if (reader != null) {
        reader.close();
      }
    }
  }
}
