package dev.nativesource.spark;

import dev.nativesource.scan.Partition;
import dev.nativesource.scan.Pushdown;
import dev.nativesource.scan.Reader;
import java.util.List;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** One scan of a native source. Spark reuses the results of scans that are equal. Thread-safe. */
final class NativeScan implements Scan, Batch {
  private static final int LONGEST_FILTER_TEXT = 1000;

  private record Plan(Pushdown pushdown, List<Partition> partitions) {}

  private final ScanRequest request;
  private volatile boolean streaming;
  private @Nullable Plan plan;

  NativeScan(ScanRequest request) {
    this.request = request;
  }

  /**
   * Spark describes a scan many times, and may never run it. One reader answers for the description
   * and the partitions, and is closed at once.
   */
  private synchronized Plan plan() {
    if (plan == null) {
      plan =
          request
              .call()
              .apply(
                  source -> {
                    try (Reader reader = request.refine(source).reader()) {
                      return new Plan(reader.pushdown(), reader.planPartitions());
                    }
                  });
    }
    return plan;
  }

  @Override
  public StructType readSchema() {
    return request.readSchema();
  }

  /** Shows the filters and the limit that the library took. A stream is offered neither. */
  @Override
  public String description() {
    String columns = "ReadSchema: " + readSchema().simpleString();
    if (streaming) {
      return columns;
    }
    Pushdown pushdown = plan().pushdown();
    String filters = pushdown.pushed().toString();
    return "PushedFilters: "
        + (filters.length() > LONGEST_FILTER_TEXT
            ? filters.substring(0, LONGEST_FILTER_TEXT) + "...]"
            : filters)
        + (pushdown.limitPushed() ? ", PushedLimit: LIMIT " + request.limit().getAsInt() : "")
        + ", "
        + columns;
  }

  @Override
  public ColumnarSupportMode columnarSupportMode() {
    return ColumnarSupportMode.SUPPORTED;
  }

  @Override
  public Batch toBatch() {
    return this;
  }

  @Override
  public InputPartition[] planInputPartitions() {
    return ReaderFactory.wrap(plan().partitions());
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return new ReaderFactory(request.call().shipment());
  }

  @Override
  public NativeStream toMicroBatchStream(String checkpointLocation) {
    streaming = true;
    return new NativeStream(
        request, new InitialOffsetFile(checkpointLocation, request.call().session()));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof NativeScan that && request.equals(that.request);
  }

  @Override
  public int hashCode() {
    return request.hashCode();
  }

  @Override
  public String toString() {
    return "NativeScan[" + request.call() + "]";
  }
}
