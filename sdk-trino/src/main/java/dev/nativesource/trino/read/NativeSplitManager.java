package dev.nativesource.trino.read;

import dev.nativesource.trino.catalog.Table;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplitManager;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.FixedSplitSource;
import java.util.Set;
import java.util.function.BiFunction;

/** Makes a split of each partition. The SDK has them give exactly the rows of the pushed filter. */
public final class NativeSplitManager implements ConnectorSplitManager {
  private final BiFunction<ConnectorTransactionHandle, String, Table> tables;

  /** {@code tables} gives a table by name, as a transaction sees it. */
  public NativeSplitManager(BiFunction<ConnectorTransactionHandle, String, Table> tables) {
    this.tables = tables;
  }

  @Override
  public ConnectorSplitSource getSplits(
      ConnectorTransactionHandle transaction,
      ConnectorSession session,
      ConnectorTableHandle tableHandle,
      Set<ColumnHandle> dynamicFilterColumns,
      Constraint constraint) {
    var handle = (NativeTableHandle) tableHandle;
    Table table = tables.apply(transaction, handle.name());
    return new FixedSplitSource(
        Scans.partitions(table, handle).stream()
            .map(partition -> new NativeSplit(partition.toBytes()))
            .toList());
  }
}
