package dev.nativesource.spark;

import dev.nativesource.Capability;
import dev.nativesource.scan.Partition;
import dev.nativesource.scan.Pushdown;
import dev.nativesource.scan.Reader;
import dev.nativesource.scan.Scan;
import dev.nativesource.spark.error.NativeSparkException;
import java.util.List;
import java.util.OptionalLong;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** One scan of a native source. Spark reuses the results of scans that are equal. Thread-safe. */
final class NativeScan implements SupportsReportStatistics, Batch {
  private static final int LONGEST_FILTER_TEXT = 1000;

  private record Plan(Pushdown pushdown, List<Partition> partitions) {}

  private record Estimate(OptionalLong sizeInBytes, OptionalLong numRows) implements Statistics {
    /** What Spark's own estimates add. Without it, any number of rows of no columns look tiny. */
    private static final double ROW_OVERHEAD = 8;

    static Estimate of(dev.nativesource.scan.Statistics source) {
      double overhead = ROW_OVERHEAD * source.rows().orElse(0);
      return new Estimate(
          source.bytes().stream().map(bytes -> (long) (bytes + overhead)).findAny(), source.rows());
    }
  }

  private final ScanRequest request;
  private volatile boolean streaming;
  private @Nullable Plan plan;
  private @Nullable Statistics statistics;

  NativeScan(ScanRequest request) {
    this.request = request;
  }

  /**
   * Spark describes a scan many times, and may never run it. One reader answers for the description
   * and the partitions, and is closed at once.
   */
  private synchronized Plan plan() {
    if (plan == null) {
      plan = request.call().apply(source -> plan(request.refine(source)));
    }
    return plan;
  }

  /** Asks the library now what Spark would ask while it plans, and puts off a failure. */
  org.apache.spark.sql.connector.read.Scan orDeferred() {
    try {
      estimateStatistics();
      plan();
      return this;
    } catch (NativeSparkException unreadable) {
      return new DeferredScan(this);
    }
  }

  private Plan plan(Scan scan) {
    Pushdown pushdown;
    try (Reader reader = scan.reader()) {
      pushdown = reader.pushdown();
      if (request.isHonouredBy(pushdown)) {
        return new Plan(pushdown, reader.planPartitions());
      }
    }
    // The library has changed its answer since Spark dropped the filter, so the SDK applies it.
    return new Plan(pushdown, scan.partitions());
  }

  @Override
  public synchronized Statistics estimateStatistics() {
    if (statistics == null) {
      var estimate =
          streaming || !request.call().capabilities().contains(Capability.STATISTICS)
              ? dev.nativesource.scan.Statistics.UNKNOWN
              : request.call().apply(source -> request.refine(source).statistics());
      statistics = Estimate.of(estimate);
    }
    return statistics;
  }

  @Override
  public CustomMetric[] supportedCustomMetrics() {
    return request.call().metrics();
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
    return NativePartition.wrap(plan().partitions(), request.call());
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return new ReaderFactory(request.call().shipment());
  }

  @Override
  public NativeStream toMicroBatchStream(String checkpointLocation) {
    streaming = true;
    return new NativeStream(request, checkpointLocation);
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
