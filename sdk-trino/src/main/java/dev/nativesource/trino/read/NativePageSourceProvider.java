package dev.nativesource.trino.read;

import dev.nativesource.scan.Partition;
import dev.nativesource.trino.catalog.Catalog;
import dev.nativesource.trino.catalog.NativeColumnHandle;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorPageSourceProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorTableCredentials;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.DynamicFilter;
import io.trino.spi.connector.MemoryContext;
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
    return new NativePageSource(
        catalog.definition(((NativeTableHandle) table).name(), session.getIdentity()),
        Partition.fromBytes(((NativeSplit) split).partition()),
        columns.stream().map(NativeColumnHandle.class::cast).toList(),
        memory);
  }
}
