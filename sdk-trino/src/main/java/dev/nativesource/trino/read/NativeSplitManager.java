package dev.nativesource.trino.read;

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
  private final BiFunction<ConnectorTransactionHandle, ConnectorSession, ScanPlanner> planners;

  public NativeSplitManager(
      BiFunction<ConnectorTransactionHandle, ConnectorSession, ScanPlanner> planners) {
    this.planners = planners;
  }

  @Override
  public ConnectorSplitSource getSplits(
      ConnectorTransactionHandle transaction,
      ConnectorSession session,
      ConnectorTableHandle tableHandle,
      Set<ColumnHandle> dynamicFilterColumns,
      Constraint constraint) {

    return new FixedSplitSource(
        planners.apply(transaction, session).partitions((NativeTableHandle) tableHandle).stream()
            .map(partition -> new NativeSplit(partition.toBytes()))
            .toList());
  }
}
