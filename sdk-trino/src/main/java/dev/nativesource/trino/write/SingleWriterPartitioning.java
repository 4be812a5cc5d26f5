package dev.nativesource.trino.write;

import io.trino.spi.connector.BucketFunction;
import io.trino.spi.connector.ConnectorBucketNodeMap;
import io.trino.spi.connector.ConnectorNodePartitioningProvider;
import io.trino.spi.connector.ConnectorPartitioningHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.type.Type;
import java.util.List;
import java.util.Optional;

/**
 * Sends all the rows of an insert to one sink. A write's partitions are numbered without gaps, and
 * Trino's sinks cannot number themselves: a union, for one, gives each branch a stage of its own.
 */
public enum SingleWriterPartitioning
    implements ConnectorPartitioningHandle, ConnectorNodePartitioningProvider {
  INSTANCE;

  @Override
  public boolean isSingleNode() {
    return true;
  }

  @Override
  public Optional<ConnectorBucketNodeMap> getBucketNodeMapping(
      ConnectorTransactionHandle transaction,
      ConnectorSession session,
      ConnectorPartitioningHandle partitioning) {
    return Optional.of(ConnectorBucketNodeMap.createBucketNodeMap(1));
  }

  @Override
  public BucketFunction getBucketFunction(
      ConnectorTransactionHandle transaction,
      ConnectorSession session,
      ConnectorPartitioningHandle partitioning,
      List<Type> types,
      int buckets) {
    return (_, _) -> 0;
  }
}
