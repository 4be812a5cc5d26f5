package dev.nativesource.internal.check.suite;

import static java.util.Objects.requireNonNull;

import dev.nativesource.internal.check.host.HostExchange;
import dev.nativesource.internal.check.host.PartitionCursor;
import dev.nativesource.internal.check.host.Plan;
import dev.nativesource.internal.check.request.Request;
import dev.nativesource.internal.check.rows.Counts;
import dev.nativesource.internal.check.rows.Digest;
import dev.nativesource.internal.driver.TaskHandle;
import dev.nativesource.internal.wire.Extensions;
import dev.nativesource.internal.wire.Extensions.Extension;
import dev.nativesource.spi.Fault;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Phaser;
import java.util.function.Supplier;

/** The checks of a plain scan's partitions. */
final class PartitionChecks {
  /** This read keeps nothing, so it can go far past the sample. */
  private static final int SAMPLES = 100;

  private PartitionChecks() {}

  static String batches(SourceUnderTest subject) {
    Plan plan = subject.plan(subject.planner(), subject.host());
    long[] rows = {0};
    boolean whole =
        plan.read(
            subject.host(),
            subject.bounds().budget(plan.schema(), SAMPLES),
            (cursor, batch) -> rows[0] += batch.count());
    if (rows[0] == 0) {
      throw new SkipException(
          whole ? "it has no rows" : "it sent no row within the bounds of this sample");
    }
    return (whole ? "all " : "the first ") + Counts.of(rows[0], "row");
  }

  static String reread(SourceUnderTest subject) {
    PartitionBaseline baseline = subject.baseline();
    String covered =
        baseline.confirm(
            subject, "in a second read", partition -> baseline.read(subject, partition));
    ReferenceScan reference = subject.reference();
    if (reference.sample().count() > 0) {
      reference.compare(subject.host(), List.of(Request.PLAIN));
    }
    return covered;
  }

  /** Each partition is read by two readers, beside one of the partition that follows it. */
  static String concurrentReads(SourceUnderTest subject) {
    PartitionBaseline baseline = subject.baseline();
    List<Integer> partitions = List.copyOf(baseline.digests().keySet());
    String how = "while other readers were open";
    return baseline.confirm(
        subject,
        how,
        partition -> {
          int next = partitions.get((partitions.indexOf(partition) + 1) % partitions.size());
          subject
              .trace()
              .request(baseline.describe(partition) + ", twice, beside partition " + next);
          List<Digest> digests = readAtOnce(subject, baseline, List.of(partition, partition, next));
          requireNonNull(baseline.digests().get(partition)).confirm(digests.get(1), how);
          requireNonNull(baseline.digests().get(next)).confirm(digests.get(2), how);
          return digests.get(0);
        });
  }

  private static List<Digest> readAtOnce(
      SourceUnderTest subject, PartitionBaseline baseline, List<Integer> partitions) {
    HostExchange host = subject.host();
    var opened = new Phaser(partitions.size());
    List<Supplier<Digest>> readers = new ArrayList<>();
    for (int partition : partitions) {
      readers.add(
          () -> {
            try (PartitionCursor cursor = baseline.plan().open(host, partition)) {
              cursor.start();
              opened.arriveAndAwaitAdvance();
              return cursor.digest(baseline.budget(subject));
            } finally {
              // A reader that failed to open must not keep the others waiting.
              opened.forceTermination();
            }
          });
    }
    return Threads.callAll(readers);
  }

  static Handoff freshProcess(SourceUnderTest subject) {
    PartitionBaseline baseline = subject.baseline();
    Set<String> secrets = subject.secrets().names();
    return fresh -> {
      // That process must not open the source, so it cannot ask.
      fresh.learnSecrets(secrets);
      return baseline.confirm(
          fresh, "in a fresh process", partition -> baseline.read(fresh, partition));
    };
  }

  static String metrics(SourceUnderTest subject) {
    subject.declared().require(Extension.EXTENSION_METRICS);
    Set<String> names = new HashSet<>();
    for (Extensions.Metric metric : subject.declared().companion().getMetricsList()) {
      if (!metric.getName().matches("\\w+") || !names.add(metric.getName())) {
        subject.trace().request("open the source");
        throw Fault.violation(
            "expected metrics with distinct names of letters, digits and underscores but found '"
                + metric.getName()
                + "'");
      }
    }
    PartitionBaseline baseline = subject.baseline();
    String covered =
        baseline.confirm(
            subject,
            "when asked for metrics",
            partition -> readWithMetrics(subject, partition, names));
    return Counts.of(names.size(), "metric") + " in " + covered;
  }

  private static Digest readWithMetrics(SourceUnderTest subject, int partition, Set<String> names) {
    PartitionBaseline baseline = subject.baseline();
    subject.trace().request(baseline.describe(partition) + ", with ReportMetrics after each batch");
    Map<String, Long> totals = new HashMap<>();
    try (PartitionCursor cursor = baseline.plan().open(subject.host(), partition)) {
      if (!cursor.handle().hasMetrics()) {
        throw SkipException.unlisted("partition reader", Extension.EXTENSION_METRICS);
      }
      Digest digest =
          cursor.digest(baseline.budget(subject), () -> poll(cursor.handle(), names, totals));
      poll(cursor.handle(), names, totals);
      return digest;
    }
  }

  private static void poll(TaskHandle reader, Set<String> names, Map<String, Long> totals) {
    for (Map.Entry<String, Long> metric : reader.metrics().entrySet()) {
      long before = totals.getOrDefault(metric.getKey(), 0L);
      if (!names.contains(metric.getKey())) {
        throw Fault.violation(
            "it reports the metric " + metric.getKey() + ", which its source does not define");
      }
      if (metric.getValue() < before) {
        throw Fault.violation(
            "its metric " + metric.getKey() + " fell from " + before + " to " + metric.getValue());
      }
      totals.put(metric.getKey(), metric.getValue());
    }
  }
}
