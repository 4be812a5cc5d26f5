package dev.nativesource.trino.read;

import dev.nativesource.Capability;
import dev.nativesource.NativeSource;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.predicate.Predicates;
import dev.nativesource.scan.Partition;
import dev.nativesource.scan.Reader;
import dev.nativesource.scan.ScanLayout;
import dev.nativesource.trino.catalog.NativeColumnHandle;
import dev.nativesource.trino.catalog.Table;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.FixedSplitSource;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The one negotiation of the scan that a handle describes. It answers the optimizer's questions,
 * and then gives the splits. Not thread-safe.
 */
final class ScanPlan implements AutoCloseable {
  private final Table table;
  private final NativeTableHandle handle;

  // Each is opened when it is first needed.
  private @Nullable NativeSource source;
  private @Nullable Reader reader;

  /** Whether the reader's library has taken the handle's aggregates or its order. */
  private boolean taken;

  ScanPlan(Table table, NativeTableHandle handle) {
    this.table = table;
    this.handle = handle;
  }

  boolean libraryTakes() {
    Capability needed = handle.groupBy().isPresent() ? Capability.AGGREGATES : Capability.TOP_N;
    if (handle.filter().isNone() || !ask(() -> source().capabilities()).contains(needed)) {
      return false;
    }
    ask(this::reader);
    return taken;
  }

  OptionalLong rows() {
    if (handle.groupBy().isPresent()) {
      return handle.groupBy().get().isEmpty() ? OptionalLong.of(1) : OptionalLong.empty();
    }
    if (handle.filter().isNone()) {
      return OptionalLong.of(0);
    }
    return ask(
        () ->
            source().capabilities().contains(Capability.STATISTICS)
                ? reader().statistics().rows()
                : OptionalLong.empty());
  }

  /** The splits wait for dynamic filters only if the source has a use for one of their columns. */
  ConnectorSplitSource splits(Set<ColumnHandle> filtered, Duration filterWait) {
    table.checkUsable(handle.columns());
    if (handle.groupBy().isPresent()) {
      return new FixedSplitSource(NativeSplit.ofAggregate(table.schema(List.of())));
    }
    if (handle.filter().isNone()) {
      return FixedSplitSource.emptySplitSource();
    }
    List<Partition> partitions = ask(() -> reader().planExactPartitions());
    ScanLayout layout = ask(() -> reader().layout());
    Set<ColumnReference> useful = new HashSet<>(ask(() -> reader().runtimeFilterColumns()));
    layout.keyColumns().forEach(key -> useful.add(Predicates.column(key)));
    boolean waits =
        filtered.stream().anyMatch(it -> useful.contains(((NativeColumnHandle) it).reference()));
    return new NativeSplitSource(partitions, layout, waits ? filterWait : Duration.ZERO);
  }

  private <T> T ask(Supplier<T> question) {
    try {
      return question.get();
    } catch (NativeSourceException e) {
      throw table.source().translate(e);
    }
  }

  private NativeSource source() {
    if (source == null) {
      source = table.source().open();
    }
    return source;
  }

  private Reader reader() {
    if (reader == null) {
      reader = Scans.rows(source(), table, handle).reader();
      if (handle.groupBy().isPresent()) {
        taken = reader.pushAggregates(Scans.groupBy(handle), Aggregates.of(handle));
      } else if (!handle.order().isEmpty()) {
        taken = reader.pushTopN(Scans.order(handle), handle.limit().orElseThrow());
      }
    }
    return reader;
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
