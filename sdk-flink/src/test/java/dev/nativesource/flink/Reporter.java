package dev.nativesource.flink;

import java.util.Properties;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.flink.api.common.JobID;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;

/** The cluster's metric reporter, which keeps the group {@code native} and {@link #GATHERED}. */
public final class Reporter implements MetricReporter, MetricReporterFactory {
  /** Counts the records that reach the operator between the writers and the committer. */
  static final String GATHERED = "numRecordsIn";

  private record Entry(String job, String name, Counter counter) {}

  private static final Queue<Entry> COUNTERS = new ConcurrentLinkedQueue<>();

  /** Adds up a counter over a job's subtasks. */
  static long total(JobID job, String name) {
    return COUNTERS.stream()
        .filter(entry -> entry.job().equals(job.toString()) && entry.name().equals(name))
        .mapToLong(entry -> entry.counter().getCount())
        .sum();
  }

  @Override
  public MetricReporter createMetricReporter(Properties properties) {
    return this;
  }

  @Override
  public void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
    String identifier = group.getMetricIdentifier(name);
    String operator = group.getAllVariables().getOrDefault("<operator_name>", "");
    if (metric instanceof Counter counter
        && (identifier.endsWith(".native." + name)
            || (operator.endsWith("Gatherer") && name.equals(GATHERED)))) {
      COUNTERS.add(new Entry(group.getAllVariables().get("<job_id>"), name, counter));
    }
  }

  @Override
  public void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {}

  @Override
  public void open(MetricConfig config) {}

  @Override
  public void close() {}
}
