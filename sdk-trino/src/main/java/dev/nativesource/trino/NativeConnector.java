package dev.nativesource.trino;

import static io.trino.spi.StandardErrorCode.TRANSACTION_ALREADY_ABORTED;

import dev.nativesource.trino.catalog.Catalog;
import dev.nativesource.trino.read.NativePageSourceProvider;
import dev.nativesource.trino.read.NativeSplitManager;
import dev.nativesource.trino.write.NativePageSinkProvider;
import dev.nativesource.trino.write.SingleWriterPartitioning;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorNodePartitioningProvider;
import io.trino.spi.connector.ConnectorPageSinkProvider;
import io.trino.spi.connector.ConnectorPageSourceProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplitManager;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.transaction.IsolationLevel;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** One catalog on one node. It holds no native handle between queries. */
final class NativeConnector implements Connector {
  private final Catalog catalog;
  private final Map<ConnectorTransactionHandle, NativeMetadata> transactions =
      new ConcurrentHashMap<>();

  NativeConnector(Catalog catalog) {
    this.catalog = catalog;
  }

  @Override
  public ConnectorTransactionHandle beginTransaction(
      IsolationLevel isolation, boolean readOnly, boolean autoCommit) {
    IsolationLevel.checkConnectorSupports(IsolationLevel.READ_COMMITTED, isolation);
    var transaction = new NativeTransactionHandle(UUID.randomUUID());
    transactions.put(transaction, new NativeMetadata(catalog));
    return transaction;
  }

  @Override
  public ConnectorMetadata getMetadata(
      ConnectorSession session, ConnectorTransactionHandle transaction) {
    return metadata(transaction);
  }

  @Override
  public void commit(ConnectorTransactionHandle transaction) {
    try (NativeMetadata metadata = metadata(transaction)) {
      transactions.remove(transaction);
      metadata.commit();
    }
  }

  @Override
  public void rollback(ConnectorTransactionHandle transaction) {
    NativeMetadata metadata = transactions.remove(transaction);
    if (metadata != null) {
      metadata.close();
    }
  }

  private NativeMetadata metadata(ConnectorTransactionHandle transaction) {
    NativeMetadata metadata = transactions.get(transaction);
    if (metadata == null) {
      throw new TrinoException(TRANSACTION_ALREADY_ABORTED, "The transaction has ended");
    }
    return metadata;
  }

  @Override
  public ConnectorSplitManager getSplitManager() {
    return new NativeSplitManager(
        (transaction, session) -> metadata(transaction).planner(session), catalog.filterWait());
  }

  @Override
  public ConnectorPageSourceProvider getPageSourceProvider() {
    return new NativePageSourceProvider(catalog);
  }

  @Override
  public ConnectorPageSinkProvider getPageSinkProvider() {
    return new NativePageSinkProvider(catalog);
  }

  @Override
  public ConnectorNodePartitioningProvider getNodePartitioningProvider() {
    return SingleWriterPartitioning.INSTANCE;
  }

  @Override
  public void shutdown() {
    catalog.close();
  }
}
