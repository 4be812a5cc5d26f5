package dev.nativesource.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.nativesource.internal.connection.Connection;
import dev.nativesource.internal.driver.PartitionPlan;
import dev.nativesource.internal.driver.ScanHandle;
import dev.nativesource.internal.read.DefaultPartition;
import dev.nativesource.internal.read.ReadPlan;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.scan.Partition;
import dev.nativesource.scan.Pushdown;
import dev.nativesource.scan.Reader;
import dev.nativesource.scan.Statistics;
import dev.nativesource.schema.SourceSchema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Takes each step of a negotiation at most once. The connection's lock guards its state. */
final class DefaultReader implements Reader {
  private static final String NEGOTIATE = "plan a scan";
  private static final String PLAN = "plan partitions";

  /** The library's partitions, and the columns that they send. */
  private record Planned(PartitionPlan plan, List<Integer> sent) {}

  private final Connection<ScanHandle> connection;
  private final List<Predicate> offered;
  private final FilterAnswer filter;

  private DefaultScan scan;
  private @Nullable ScanAnswer answer;
  private @Nullable Statistics statistics;
  private @Nullable Planned planned;
  private @Nullable List<Partition> partitions;

  static DefaultReader open(DefaultScan scan) {
    return open(scan, scan.table().pushable(scan.filter()));
  }

  private static DefaultReader open(DefaultScan scan, List<Predicate> offered) {
    ScanRequest request = request(scan, offered);
    Connection<ScanHandle> connection = scan.table().openScan();
    try {
      return new DefaultReader(
          scan, connection, offered, connection.call(NEGOTIATE, request::pushFilter));
    } catch (RuntimeException | Error e) {
      connection.close();
      throw e;
    }
  }

  private static ScanRequest request(DefaultScan scan, List<Predicate> offered) {
    return new ScanRequest(
        scan.table().supported(), scan.selected(), scan.filter(), offered, scan.limit());
  }

  private DefaultReader(
      DefaultScan scan,
      Connection<ScanHandle> connection,
      List<Predicate> offered,
      FilterAnswer filter) {
    this.scan = scan;
    this.connection = connection;
    this.offered = offered;
    this.filter = filter;
  }

  @Override
  public List<Predicate> remaining() {
    return filter.remaining();
  }

  @Override
  public void select(List<String> columns) {
    change(it -> it.select(columns));
  }

  @Override
  public void limit(long rows) {
    change(it -> it.limit(rows));
  }

  private void change(UnaryOperator<DefaultScan> step) {
    connection.run(
        NEGOTIATE,
        library -> {
          if (answer != null) {
            throw scan.invalid(
                "give a reader its columns and its limit before you ask for its pushdown,"
                    + " statistics or partitions");
          }
          scan = step.apply(scan);
        });
  }

  /** Settles the columns and the limit. A failure leaves the library midway, so it ends this. */
  private ScanAnswer answer() {
    try {
      return connection.call(
          NEGOTIATE,
          library -> {
            if (answer == null) {
              answer = request(scan, offered).pushRest(library, filter);
            }
            return answer;
          });
    } catch (RuntimeException | Error e) {
      close();
      throw e;
    }
  }

  @Override
  public Pushdown pushdown() {
    ScanAnswer settled = answer();
    return new Pushdown(
        filter.pushed(), filter.remaining(), settled.limitPushed(), columns(settled.needed()));
  }

  @Override
  public Statistics statistics() {
    answer();
    return connection.call(
        "estimate the size of a scan",
        library -> {
          if (statistics == null) {
            // The contract allows the question only before the plan.
            statistics = planned == null ? library.statistics() : scan.statistics();
          }
          return statistics;
        });
  }

  @Override
  public List<Partition> planPartitions() {
    List<Integer> needed = answer().needed();
    return connection.call(
        PLAN,
        library -> {
          if (partitions == null) {
            long limit = remaining().isEmpty() ? scan.limit() : ReadPlan.NO_LIMIT;
            partitions = List.copyOf(partitions(needed, List.of(), limit));
          }
          return partitions;
        });
  }

  @Override
  public List<Partition> planExactPartitions() {
    return List.copyOf(exactPartitions());
  }

  List<DefaultPartition> exactPartitions() {
    answer();
    return partitions(scan.selected(), remaining(), scan.limit());
  }

  private List<DefaultPartition> partitions(
      List<Integer> output, List<Predicate> applied, long limit) {
    if (scan.limit() == 0) {
      return List.of();
    }
    Planned parts = planned();
    Map<Integer, Integer> positionInBatch = new HashMap<>();
    parts.sent().forEach(position -> positionInBatch.put(position, positionInBatch.size()));
    var plan =
        new ReadPlan(
            connection.endpoint().origin(),
            connection.endpoint().fileIO(),
            parts.plan().state(),
            columns(parts.sent()),
            output.stream().map(position -> requireNonNull(positionInBatch.get(position))).toList(),
            applied,
            limit);
    return plan.partitions(parts.plan().partitions());
  }

  private Planned planned() {
    List<Integer> sent = answer().sent();
    return connection.call(
        PLAN,
        library -> {
          if (planned == null) {
            planned = lighten(new Planned(library.plan(), sent));
          }
          return planned;
        });
  }

  /** Plans again with summaries, if the predicates are too large to repeat in each partition. */
  private Planned lighten(Planned first) {
    if (!LargePredicates.needSummaries(filter.pushed(), first.plan().partitions().size())) {
      return first;
    }
    try (DefaultReader lighter = open(scan, LargePredicates.summarize(offered))) {
      // The caller already knows what remains for it, so the new plan must leave it no more.
      return lighter.remaining().equals(remaining()) ? lighter.planned() : first;
    }
  }

  private SourceSchema columns(List<Integer> positions) {
    return ReadPlan.project(scan.table().supported(), positions);
  }

  @Override
  public void close() {
    connection.close();
  }
}
