package dev.nativesource.trino.read;

import dev.nativesource.scan.Partition;
import dev.nativesource.trino.catalog.Catalog;
import dev.nativesource.trino.catalog.ConfiguredSource;
import dev.nativesource.trino.catalog.NativeColumnHandle;
import dev.nativesource.trino.catalog.Table;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorPageSourceProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorTableCredentials;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.DynamicFilter;
import io.trino.spi.connector.EmptyPageSource;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.Optional;

/** Opens splits on a worker. */
public final class NativePageSourceProvider implements ConnectorPageSourceProvider {
  private final Catalog catalog;

  public NativePageSourceProvider(Catalog catalog) {
    this.catalog = catalog;
  }

  @Override
  public ConnectorPageSource createPageSource(
      ConnectorTransactionHandle transaction,
      ConnectorSession session,
      ConnectorSplit split,
      ConnectorTableHandle table,
      Optional<ConnectorTableCredentials> credentials,
      List<ColumnHandle> columns,
      DynamicFilter dynamicFilter,
      MemoryContext memory) {
    TupleDomain<ColumnHandle> joined = dynamicFilter.getCurrentPredicate();
    if (joined.isNone()) {
      return new EmptyPageSource();
    }
    var scan = (NativeTableHandle) table;
    List<NativeColumnHandle> wanted = columns.stream().map(NativeColumnHandle.class::cast).toList();
    byte[] bytes = ((NativeSplit) split).bytes();
    if (scan.groupBy().isPresent()) {
      Table whole =
          catalog.describe(
              catalog.definition(scan.table(), session.getIdentity()), SchemaBytes.restore(bytes));
      return new NativePageSource(whole.source(), new AggregateRead(whole, scan, wanted), memory);
    }
    ConfiguredSource source = catalog.forPartitions(scan.table(), session.getIdentity());
    Partition partition = Partition.fromBytes(bytes);
    var read = new PartitionRead(source, partition, DynamicFilters.toHints(joined), wanted);
    return new NativePageSource(source, read, memory);
  }
}
