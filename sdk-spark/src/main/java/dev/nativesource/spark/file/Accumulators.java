package dev.nativesource.spark.file;

import dev.nativesource.metric.Metric;
import dev.nativesource.spark.metric.SparkMetric;
import java.io.Serial;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.util.AccumulatorV2;
import org.apache.spark.util.LongAccumulator;
import org.jspecify.annotations.Nullable;

/**
 * A library's metrics for one scan or write of files. Each is a named accumulator on the page of
 * the stage, which a stream's sink has too, and a metric for the {@link SqlTab}.
 */
public final class Accumulators implements Serializable {
  @Serial private static final long serialVersionUID = 1;

  /** The node is null if it does not get its values from the tasks. */
  private record Counter(String name, LongAccumulator stage, @Nullable SQLMetric node)
      implements Serializable {}

  private final List<Counter> counters = new ArrayList<>();
  private final transient Map<String, SQLMetric> shown = new HashMap<>();

  private Accumulators(
      String source, List<Metric> metrics, Metric.Scope tasks, SparkContext context) {
    for (Metric metric : metrics) {
      if (metric.isReportedBy(tasks)) {
        SQLMetric node = create(metric, context);
        shown.put(SparkMetric.key(metric.name()), node);
        boolean reads = tasks == Metric.Scope.READS;
        LongAccumulator stage = reads ? new LongAccumulator() : new Forwarded(node);
        context.register(stage, source + ": " + label(metric));
        counters.add(new Counter(metric.name(), stage, reads ? node : null));
      }
    }
  }

  public static Accumulators forReads(String source, List<Metric> metrics, SparkContext context) {
    return new Accumulators(source, metrics, Metric.Scope.READS, context);
  }

  public static Accumulators forWrites(String source, List<Metric> metrics, SparkContext context) {
    return new Accumulators(source, metrics, Metric.Scope.WRITES, context);
  }

  private static SQLMetric create(Metric metric, SparkContext context) {
    return switch (metric.unit()) {
      case COUNT -> SQLMetrics.createMetric(context, metric.description());
      case BYTES -> SQLMetrics.createSizeMetric(context, metric.description(), -1);
      case NANOSECONDS -> SQLMetrics.createNanoTimingMetric(context, metric.description(), -1);
    };
  }

  private static String label(Metric metric) {
    return metric.description()
        + switch (metric.unit()) {
          case COUNT -> "";
          case BYTES -> " (bytes)";
          case NANOSECONDS -> " (ns)";
        };
  }

  /** Returns the metrics for the plan's node, on the driver. */
  Map<String, SQLMetric> shown() {
    return shown;
  }

  /** Adds the totals of one file, in a task. */
  public void add(Map<String, Long> totals) {
    for (Counter counter : counters) {
      Long total = totals.get(counter.name());
      if (total != null) {
        counter.stage().add(total);
        if (counter.node() != null) {
          counter.node().add(total.longValue());
        }
      }
    }
  }

  /**
   * Adds to a metric on the driver. A write command reports its metrics from there when it ends, so
   * one that the tasks reported too would count double. Tasks get a plain accumulator for this.
   */
  private static final class Forwarded extends LongAccumulator {
    @Serial private static final long serialVersionUID = 1;

    private final transient SQLMetric node;

    Forwarded(SQLMetric node) {
      this.node = node;
    }

    @Override
    public void merge(AccumulatorV2<Long, Long> task) {
      super.merge(task);
      node.add(task.value().longValue());
    }
  }
}
