package dev.nativesource.spark.file;

import dev.nativesource.NativeSource;
import dev.nativesource.metric.Metric;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.util.LongAccumulator;

/**
 * A library's metrics as named accumulators, which the UI shows for each stage and task. The node
 * of a file scan has a fixed set of metrics.
 */
public record Accumulators(Map<String, LongAccumulator> byName) implements Serializable {
  static Accumulators register(NativeSource source, SparkContext context) {
    return forReads(source.name(), source.metrics(), context);
  }

  public static Accumulators forReads(
      String source, java.util.List<Metric> metrics, SparkContext context) {
    Map<String, LongAccumulator> byName = new HashMap<>();
    for (Metric metric : metrics) {
      String unit =
          switch (metric.unit()) {
            case COUNT -> "";
            case BYTES -> " (bytes)";
            case NANOSECONDS -> " (ns)";
          };
      byName.put(
          metric.name(), context.longAccumulator(source + ": " + metric.description() + unit));
    }
    return new Accumulators(byName);
  }

  public void add(Map<String, Long> totals) {
    byName.forEach(
        (name, accumulator) -> {
          Long total = totals.get(name);
          if (total != null) {
            accumulator.add(total);
          }
        });
  }
}
