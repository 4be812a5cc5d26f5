package dev.nativesource.trino.read;

import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplitManager;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.Constraint;
import java.time.Duration;
import java.util.Set;
import java.util.function.BiFunction;

/** Plans splits. The SDK has them give exactly the rows of the pushed filter. */
public final class NativeSplitManager implements ConnectorSplitManager {
  private final BiFunction<ConnectorTransactionHandle, ConnectorSession, ScanPlanner> planners;
  private final Duration filterWait;

  public NativeSplitManager(
      BiFunction<ConnectorTransactionHandle, ConnectorSession, ScanPlanner> planners,
      Duration filterWait) {
    this.planners = planners;
    this.filterWait = filterWait;
  }

  @Override
  public ConnectorSplitSource getSplits(
      ConnectorTransactionHandle transaction,
      ConnectorSession session,
      ConnectorTableHandle tableHandle,
      Set<ColumnHandle> dynamicFilterColumns,
      Constraint constraint) {
    return planners
        .apply(transaction, session)
        .splits((NativeTableHandle) tableHandle, dynamicFilterColumns, filterWait);
  }
}
