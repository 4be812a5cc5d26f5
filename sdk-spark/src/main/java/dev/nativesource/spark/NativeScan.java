package dev.nativesource.spark;

import dev.nativesource.Capability;
import dev.nativesource.metric.Metric;
import dev.nativesource.scan.PartitionAttributes;
import dev.nativesource.scan.RuntimeFilter;
import dev.nativesource.scan.Statistics;
import dev.nativesource.spark.metric.SparkMetric;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.SortOrder;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.SupportsReportOrdering;
import org.apache.spark.sql.connector.read.SupportsReportPartitioning;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.connector.read.SupportsRuntimeV2Filtering;
import org.apache.spark.sql.connector.read.partitioning.Partitioning;
import org.apache.spark.sql.connector.read.partitioning.UnknownPartitioning;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** One scan of a native source. Spark reuses the results of scans that are equal. Thread-safe. */
final class NativeScan
    implements SupportsReportStatistics,
        SupportsReportPartitioning,
        SupportsReportOrdering,
        SupportsRuntimeV2Filtering {
  private static final int LONGEST_LIST = 1000;

  private record Estimate(OptionalLong sizeInBytes, OptionalLong numRows)
      implements org.apache.spark.sql.connector.read.Statistics {
    /** What Spark's own estimates add. Without it, any number of rows of no columns look tiny. */
    private static final double ROW_OVERHEAD = 8;

    static Estimate of(OptionalLong rows, OptionalLong bytes) {
      double overhead = ROW_OVERHEAD * rows.orElse(0);
      return new Estimate(bytes.stream().map(size -> (long) (size + overhead)).findAny(), rows);
    }
  }

  private final ScanRequest request;

  /**
   * Spark gives a scan its filters, and at once asks for the batch. Several nodes of a plan may
   * share the scan, so the filters go to that batch alone.
   */
  @SuppressWarnings("ThreadLocalUsage") // It is empty again when that call returns.
  private final ThreadLocal<List<RuntimeFilter>> filters = ThreadLocal.withInitial(List::of);

  private volatile boolean streaming;
  private Negotiation.@Nullable Answer answer;
  private @Nullable Statistics statistics;

  /** Takes the answer if the negotiation could not wait. */
  NativeScan(ScanRequest request, Negotiation.@Nullable Answer answer) {
    this.request = request;
    this.answer = answer;
  }

  String sourceName() {
    return request.call().name();
  }

  ScanRequest request() {
    return request;
  }

  /** Is for a plan that Spark has chosen, and for which it needs no statistics any more. */
  Negotiation.Answer answer() {
    return answer(/* estimate= */ false);
  }

  private synchronized Negotiation.Answer answer(boolean estimate) {
    if (answer == null) {
      // If Spark has dropped filters, a first negotiation has failed. This repeats it in full.
      answer = negotiate(estimate || !request.entrusted().isEmpty());
    }
    return answer;
  }

  private Negotiation.Answer negotiate(boolean estimate) {
    return Conditions.scanning(
        request.call(), readSchema(), () -> Negotiation.start(request).finish(request, estimate));
  }

  /** Asks the library now what Spark would ask while it plans, and puts off a failure. */
  Scan orDeferred() {
    try {
      answer(/* estimate= */ true);
      return this;
    } catch (Exception unreadable) {
      return new DeferredScan(this);
    }
  }

  private boolean declares(Capability capability) {
    return !streaming && request.call().capabilities().contains(capability);
  }

  @Override
  public org.apache.spark.sql.connector.read.Statistics estimateStatistics() {
    Statistics whole =
        request.needsStatistics() && declares(Capability.STATISTICS)
            ? statistics()
            : Statistics.UNKNOWN;
    return Estimate.of(orTotal(whole, Statistics::rows), orTotal(whole, Statistics::bytes));
  }

  private synchronized Statistics statistics() {
    if (statistics == null) {
      statistics =
          answer(/* estimate= */ true)
              .statistics()
              .or(() -> negotiate(/* estimate= */ true).statistics())
              .orElseThrow();
    }
    return statistics;
  }

  /** Adds up the sizes of the partitions, if the source gives none for the whole scan. */
  private OptionalLong orTotal(Statistics whole, Function<Statistics, OptionalLong> size) {
    if (size.apply(whole).isPresent() || !declares(Capability.PARTITION_ATTRIBUTES)) {
      return size.apply(whole);
    }
    List<OptionalLong> parts =
        answer(/* estimate= */ true).claim().partitions().stream()
            .map(PartitionAttributes::statistics)
            .map(size)
            .toList();
    return parts.stream().allMatch(OptionalLong::isPresent)
        ? OptionalLong.of((long) parts.stream().mapToDouble(OptionalLong::getAsLong).sum())
        : OptionalLong.empty();
  }

  /** Spark's optimizer asks for the layout before it knows whether it needs statistics. */
  private Layout layout(boolean declared) {
    return declared ? answer(/* estimate= */ true).layout() : Layout.NONE;
  }

  @Override
  public Partitioning outputPartitioning() {
    List<?> keys = layout(declares(Capability.PARTITION_ATTRIBUTES)).keys();
    return keys.isEmpty()
        ? new UnknownPartitioning(0)
        : answer().layout().partitioning(answer().partitions().size());
  }

  @Override
  public SortOrder[] outputOrdering() {
    return layout(declares(Capability.PARTITION_ATTRIBUTES)).ordering();
  }

  @Override
  public NamedReference[] filterAttributes() {
    return layout(declares(Capability.PARTITION_ATTRIBUTES) || declares(Capability.RUNTIME_FILTERS))
        .filterAttributes();
  }

  @Override
  public void filter(Predicate[] predicates) {
    filters.set(LateFilters.translate(predicates, readSchema(), request.schema()));
  }

  @Override
  public Batch toBatch() {
    var batch = new NativeBatch(this, filters.get());
    filters.remove();
    return batch;
  }

  @Override
  public CustomMetric[] supportedCustomMetrics() {
    return SparkMetric.declare(request.call().metrics(Metric.Scope.READS));
  }

  @Override
  public StructType readSchema() {
    return request.readSchema();
  }

  /** Shows the work that the library took, and its layout. A stream has neither. */
  @Override
  public String description() {
    List<String> parts = new ArrayList<>();
    if (!streaming) {
      Negotiation.Answer taken = answer();
      parts.add("PushedFilters: " + abbreviate(taken.pushdown().pushed()));
      PushedAggregates aggregates = request.aggregates();
      if (aggregates != null) {
        parts.add("PushedAggregates: " + abbreviate(aggregates.aggregates()));
        parts.add("PushedGroupBy: " + abbreviate(aggregates.groupBy()));
      }
      if (taken.topNPushed()) {
        parts.add(
            "PushedTopN: ORDER BY " + request.order() + " LIMIT " + request.limit().getAsInt());
      } else if (taken.pushdown().limitPushed()) {
        parts.add("PushedLimit: LIMIT " + request.limit().getAsInt());
      }
      if (!taken.layout().keys().isEmpty()) {
        parts.add("PartitionKeys: " + taken.layout().keys());
      }
      if (!taken.layout().order().isEmpty()) {
        parts.add("SortedBy: " + taken.layout().order());
      }
    }
    parts.add("ReadSchema: " + readSchema().simpleString());
    return String.join(", ", parts);
  }

  private static String abbreviate(List<?> items) {
    String text = items.toString();
    return text.length() > LONGEST_LIST ? text.substring(0, LONGEST_LIST) + "...]" : text;
  }

  @Override
  public ColumnarSupportMode columnarSupportMode() {
    return request.aggregates() == null
        ? ColumnarSupportMode.SUPPORTED
        : ColumnarSupportMode.UNSUPPORTED;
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
