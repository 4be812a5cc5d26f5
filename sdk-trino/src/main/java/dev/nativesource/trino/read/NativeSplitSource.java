package dev.nativesource.trino.read;

import dev.nativesource.scan.Partition;
import dev.nativesource.scan.ScanLayout;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.DynamicFilterSnapshot;
import io.trino.spi.predicate.TupleDomain;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Makes a split of each partition, except those whose keys fail a dynamic filter by then. */
final class NativeSplitSource implements ConnectorSplitSource {
  private final List<Partition> partitions;
  private final ScanLayout layout;
  private final Duration filterWait;
  private final BitSet pending = new BitSet();
  private TupleDomain<ColumnHandle> applied = TupleDomain.all();

  NativeSplitSource(List<Partition> partitions, ScanLayout layout, Duration filterWait) {
    this.partitions = partitions;
    this.layout = layout;
    this.filterWait = filterWait;
    pending.set(0, partitions.size());
  }

  @Override
  public long getRequestedDynamicFilterWaitTimeoutMillis() {
    return filterWait.toMillis();
  }

  @Override
  public CompletableFuture<List<ConnectorSplit>> getNextBatch(
      int maxSize, DynamicFilterSnapshot snapshot) {
    TupleDomain<ColumnHandle> filter = snapshot.currentPredicate();
    if (filter.isNone()) {
      pending.clear();
    } else if (!layout.keyColumns().isEmpty() && !filter.equals(applied)) {
      pending.and(layout.mayMatch(DynamicFilters.toHints(filter)));
      applied = filter;
    }
    List<ConnectorSplit> splits = new ArrayList<>();
    for (int index : pending.stream().limit(maxSize).toArray()) {
      splits.add(NativeSplit.of(partitions.get(index), layout.partitions().get(index)));
      pending.clear(index);
    }
    return CompletableFuture.completedFuture(splits);
  }

  @Override
  public boolean isFinished() {
    return pending.isEmpty();
  }

  @Override
  public void close() {}
}
