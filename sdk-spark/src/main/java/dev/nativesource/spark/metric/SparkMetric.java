package dev.nativesource.spark.metric;

import dev.nativesource.metric.Metric;
import dev.nativesource.spark.version.Scala;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.util.AccumulatorV2;
import org.apache.spark.util.Utils;

/**
 * One of a library's metrics. Spark's UI formats the values with a new instance of the metric's
 * class, so each unit has a public class with a constructor that takes nothing.
 */
public abstract class SparkMetric implements CustomMetric {
  /** Keeps a library's names apart from Spark's own, such as numOutputRows. */
  private static final String PREFIX = "native_";

  private final LongFunction<String> format;
  private String name = "";
  private String description = "";

  private SparkMetric(LongFunction<String> format) {
    this.format = format;
  }

  public static CustomMetric[] declare(List<Metric> metrics) {
    return metrics.stream().map(SparkMetric::of).toArray(CustomMetric[]::new);
  }

  /** Returns a library's totals, added to those that its task has reported earlier. */
  public static CustomTaskMetric[] report(Map<String, Long> totals, CustomTaskMetric... earlier) {
    Map<String, Long> sums = new HashMap<>();
    totals.forEach((name, total) -> sums.put(key(name), total));
    for (CustomTaskMetric metric : earlier) {
      sums.merge(metric.name(), metric.value(), Long::sum);
    }
    return sums.entrySet().stream()
        .map(sum -> new Value(sum.getKey(), sum.getValue()))
        .toArray(CustomTaskMetric[]::new);
  }

  /**
   * Reports a writer's totals after its commit, which is when it finishes its files. Spark asks
   * only before that, so this sets the task's accumulators itself.
   */
  public static void reportLate(
      TaskContext task, Map<String, String> descriptions, Map<String, Long> totals) {
    // A scan in the same task may have a metric of the same description. The write's comes later.
    Map<String, SQLMetric> byDescription = new HashMap<>();
    for (AccumulatorV2<?, ?> accumulator : Scala.asJava(task.taskMetrics().accumulators())) {
      if (accumulator instanceof SQLMetric metric
          && metric.metricType().contains(SparkMetric.class.getName())) {
        byDescription.put(metric.name().get(), metric);
      }
    }
    totals.forEach(
        (name, total) -> {
          SQLMetric metric = byDescription.get(descriptions.getOrDefault(name, ""));
          if (metric != null) {
            metric.set(total.longValue());
          }
        });
  }

  /** Returns the key of a library's metric among those of a plan's node. */
  public static String key(String name) {
    return PREFIX + name;
  }

  private static SparkMetric of(Metric metric) {
    SparkMetric result =
        switch (metric.unit()) {
          case COUNT -> new Count();
          case BYTES -> new Bytes();
          case NANOSECONDS -> new Nanoseconds();
        };
    result.name = key(metric.name());
    result.description = metric.description();
    return result;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public String description() {
    return description;
  }

  @Override
  public String aggregateTaskMetrics(long[] values) {
    return format.apply(LongStream.of(values).sum());
  }

  private record Value(String name, long value) implements CustomTaskMetric {}

  /** Shown with its thousands separated. */
  public static final class Count extends SparkMetric {
    public Count() {
      super(total -> String.format(Locale.ROOT, "%,d", total));
    }
  }

  /** Shown as Spark shows sizes. */
  public static final class Bytes extends SparkMetric {
    public Bytes() {
      super(Utils::bytesToString);
    }
  }

  /** Shown as Spark shows times. */
  public static final class Nanoseconds extends SparkMetric {
    public Nanoseconds() {
      super(total -> Utils.msDurationToString(TimeUnit.NANOSECONDS.toMillis(total)));
    }
  }
}
