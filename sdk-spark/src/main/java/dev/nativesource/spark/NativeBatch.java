package dev.nativesource.spark;

import dev.nativesource.scan.Partition;
import dev.nativesource.scan.PartitionAttributes;
import dev.nativesource.scan.RuntimeFilter;
import java.util.BitSet;
import java.util.List;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.jspecify.annotations.Nullable;

/** The partitions of a scan that may pass some runtime filters. Spark reuses equal ones. */
record NativeBatch(NativeScan scan, List<RuntimeFilter> filters) implements Batch {
  @Override
  public InputPartition[] planInputPartitions() {
    ScanRequest request = scan.request();
    Negotiation.Answer answer = scan.answer();
    PushedAggregates aggregates = request.aggregates();
    if (answer.partitions().isEmpty() && aggregates != null && aggregates.groupBy().isEmpty()) {
      return new InputPartition[] {new ReaderFactory.NoRows()};
    }
    BitSet wanted = answer.claim().mayMatch(filters);
    LateFilters hints =
        filters.isEmpty() || !answer.takesHints()
            ? null
            : LateFilters.send(request.call().session(), filters);
    return answer.partitions().stream()
        .filter(partition -> wanted.get(partition.index()))
        .map(partition -> wrap(partition, answer, hints))
        .toArray(InputPartition[]::new);
  }

  private InputPartition wrap(
      Partition partition, Negotiation.Answer answer, @Nullable LateFilters hints) {
    SourceCall call = scan.request().call();
    PartitionAttributes attributes = answer.claim().partitions().get(partition.index());
    return answer.layout().keys().isEmpty()
        ? new NativePartition(partition, call, attributes, hints)
        : new NativePartition.Keyed(
            partition, call, attributes, hints, answer.layout().key(answer.claim(), attributes));
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    PushedAggregates aggregates = scan.request().aggregates();
    return new ReaderFactory(
        scan.request().call().shipment(),
        aggregates == null ? null : PartialRows.Shape.of(aggregates));
  }
}
