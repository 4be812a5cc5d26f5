package dev.nativesource.spark;

import dev.nativesource.Capability;
import dev.nativesource.metric.Metric;
import dev.nativesource.scan.Pushdown;
import dev.nativesource.spark.metric.SparkMetric;
import java.util.OptionalLong;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** One scan of a native source. Spark reuses the results of scans that are equal. Thread-safe. */
final class NativeScan implements SupportsReportStatistics, Batch {
  private static final int LONGEST_FILTER_TEXT = 1000;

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
  private Negotiation.@Nullable Answer answer;

  /** Takes the answer if the negotiation could not wait. */
  NativeScan(ScanRequest request, Negotiation.@Nullable Answer answer) {
    this.request = request;
    this.answer = answer;
  }

  String sourceName() {
    return request.call().name();
  }

  private synchronized Negotiation.Answer answer() {
    if (answer == null) {
      answer = Conditions.scanning(request.call(), readSchema(), () -> Negotiation.anew(request));
    }
    return answer;
  }

  /** Asks the library now what Spark would ask while it plans, and puts off a failure. */
  Scan orDeferred() {
    try {
      answer();
      return this;
    } catch (Exception unreadable) {
      return new DeferredScan(this);
    }
  }

  @Override
  public Statistics estimateStatistics() {
    return Estimate.of(
        streaming || !request.call().capabilities().contains(Capability.STATISTICS)
            ? dev.nativesource.scan.Statistics.UNKNOWN
            : answer().statistics());
  }

  @Override
  public CustomMetric[] supportedCustomMetrics() {
    return SparkMetric.declare(request.call().metrics(Metric.Scope.READS));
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
    Pushdown pushdown = answer().pushdown();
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
    return NativePartition.wrap(answer().partitions(), request.call());
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return new ReaderFactory(request.call().shipment());
  }

  @Override
  public NativeStream toMicroBatchStream(String checkpointLocation) {
    if (Unreadable.isIn(readSchema())) {
      NativeExtensions.require(request.call().session(), sourceName(), "skip unreadable columns");
    }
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
