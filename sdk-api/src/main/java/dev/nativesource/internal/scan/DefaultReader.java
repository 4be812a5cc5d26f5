package dev.nativesource.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.nativesource.internal.connection.Connection;
import dev.nativesource.internal.driver.PartitionPlan;
import dev.nativesource.internal.driver.ScanHandle;
import dev.nativesource.internal.read.DefaultPartition;
import dev.nativesource.internal.read.ReadPlan;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.predicate.PredicateJson;
import dev.nativesource.scan.Partition;
import dev.nativesource.scan.Pushdown;
import dev.nativesource.scan.Reader;
import dev.nativesource.scan.Statistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Holds a negotiated scan, and asks for its statistics and its partitions at most once each. */
final class DefaultReader implements Reader {
  private static final String PLAN = "plan partitions";

  private final DefaultScan scan;
  private final Connection<ScanHandle> connection;
  private final ScanRequest request;
  private final ScanAnswer answer;

  private @Nullable Statistics statistics;
  private @Nullable List<Partition> partitions;

  static DefaultReader open(DefaultScan scan) {
    return open(scan, PredicateJson.pushable(scan.filter(), scan.table().schema()));
  }

  private static DefaultReader open(DefaultScan scan, List<Predicate> offered) {
    var request =
        new ScanRequest(
            scan.table().supported(), scan.selected(), scan.filter(), offered, scan.limit());
    Connection<ScanHandle> connection = scan.table().openScan();
    try {
      return new DefaultReader(scan, request, connection);
    } catch (RuntimeException | Error e) {
      connection.close();
      throw e;
    }
  }

  private DefaultReader(DefaultScan scan, ScanRequest request, Connection<ScanHandle> connection) {
    this.scan = scan;
    this.request = request;
    this.connection = connection;
    answer = connection.call("plan a scan", request::negotiate);
  }

  @Override
  public Pushdown pushdown() {
    return new Pushdown(
        answer.pushed(),
        answer.remaining(),
        answer.limitPushed(),
        ReadPlan.project(request.table(), answer.needed()));
  }

  @Override
  public Statistics statistics() {
    return connection.call(
        "estimate the size of a scan",
        library -> {
          if (statistics == null) {
            // The contract allows the question only before the plan.
            statistics = partitions == null ? library.statistics() : scan.statistics();
          }
          return statistics;
        });
  }

  @Override
  public List<Partition> planPartitions() {
    return connection.call(
        PLAN,
        library -> {
          if (partitions == null) {
            long limit = answer.remaining().isEmpty() ? scan.limit() : ReadPlan.NO_LIMIT;
            partitions = List.copyOf(plan(answer.needed(), List.of(), limit));
          }
          return partitions;
        });
  }

  List<DefaultPartition> planExactPartitions() {
    return plan(request.selected(), answer.remaining(), scan.limit());
  }

  private List<DefaultPartition> plan(List<Integer> output, List<Predicate> filter, long limit) {
    if (scan.limit() == 0) {
      return List.of();
    }
    PartitionPlan planned = connection.call(PLAN, ScanHandle::plan);
    if (LargePredicates.needSummaries(answer.pushed(), planned.partitions().size())) {
      try (DefaultReader lighter = open(scan, LargePredicates.summarize(request.offered()))) {
        // The caller already knows what remains for it, so the new plan must leave it no more.
        if (lighter.answer.remaining().equals(answer.remaining())) {
          return lighter.plan(output, filter, limit);
        }
      }
    }
    Map<Integer, Integer> positionInBatch = new HashMap<>();
    answer.sent().forEach(position -> positionInBatch.put(position, positionInBatch.size()));
    var plan =
        new ReadPlan(
            connection.endpoint().origin(),
            planned.state(),
            ReadPlan.project(request.table(), answer.sent()),
            output.stream().map(position -> requireNonNull(positionInBatch.get(position))).toList(),
            filter,
            limit);
    return plan.partitions(planned.partitions());
  }

  @Override
  public void close() {
    connection.close();
  }
}
