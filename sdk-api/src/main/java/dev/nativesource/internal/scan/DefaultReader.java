package dev.nativesource.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.nativesource.Capability;
import dev.nativesource.internal.compute.Aggregation;
import dev.nativesource.internal.connection.Connection;
import dev.nativesource.internal.driver.ClaimedLayout;
import dev.nativesource.internal.driver.PartitionPlan;
import dev.nativesource.internal.driver.ScanHandle;
import dev.nativesource.internal.filter.LargePredicates;
import dev.nativesource.internal.read.DefaultPartition;
import dev.nativesource.internal.read.ReadPlan;
import dev.nativesource.internal.read.Residual;
import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.scan.Aggregate;
import dev.nativesource.scan.Partition;
import dev.nativesource.scan.Pushdown;
import dev.nativesource.scan.Reader;
import dev.nativesource.scan.ScanLayout;
import dev.nativesource.scan.SortKey;
import dev.nativesource.scan.Statistics;
import dev.nativesource.schema.SourceSchema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Takes each step of a negotiation at most once. The connection's lock guards its state. */
final class DefaultReader implements Reader {
  private static final String NEGOTIATE = "plan a scan";
  private static final String PLAN = "plan partitions";

  /** The library's partitions, and the answer that they follow. */
  private record Planned(PartitionPlan plan, ScanAnswer answer) {}

  private final Connection<ScanHandle> connection;
  private final Table table;
  private final FilterAnswer filter;
  private DefaultScan scan;

  /** It has aggregates or an order only if the library has taken them. */
  private ScanRequest request;

  private boolean aggregatesOffered;
  private boolean topNOffered;
  private @Nullable List<ColumnReference> filterColumns;
  private @Nullable ScanAnswer answer;
  private @Nullable Statistics statistics;
  private @Nullable Planned planned;
  private @Nullable List<Partition> partitions;

  static DefaultReader open(DefaultScan scan) {
    Table table = scan.table();
    return open(
        scan,
        new ScanRequest(
            table.supported(),
            scan.selected(),
            scan.filter(),
            table.pushable(scan.filter()),
            null,
            List.of(),
            scan.limit()));
  }

  private static DefaultReader open(DefaultScan scan, ScanRequest request) {
    Connection<ScanHandle> connection = scan.table().openScan();
    try {
      return new DefaultReader(
          scan, connection, request, connection.call(NEGOTIATE, request::pushFilter));
    } catch (RuntimeException | Error e) {
      connection.close();
      throw e;
    }
  }

  private DefaultReader(
      DefaultScan scan,
      Connection<ScanHandle> connection,
      ScanRequest request,
      FilterAnswer filter) {
    this.scan = scan;
    this.connection = connection;
    this.request = request;
    this.filter = filter;
    table = scan.table();
  }

  @Override
  public List<Predicate> remaining() {
    return filter.remaining();
  }

  @Override
  public boolean pushAggregates(List<ColumnReference> groupBy, List<Aggregate> aggregates) {
    return connection.call(
        NEGOTIATE,
        any -> {
          checkNotSettled();
          table.checkColumns(groupBy);
          table.checkColumns(aggregates.stream().flatMap(it -> it.column().stream()).toList());
          Aggregation aggregation;
          try {
            aggregation = new Aggregation(groupBy, aggregates, table.supported());
          } catch (IllegalArgumentException otherTypes) {
            return false;
          }
          if (aggregatesOffered
              || !mayOffer(Capability.AGGREGATES, aggregation.comparedColumns())) {
            return false;
          }
          aggregatesOffered = true;
          ScanRequest asked = request.withAggregation(aggregation);
          answer = ask(library -> asked.pushAggregates(library, filter)).orElse(null);
          request = answer == null ? request : asked;
          return answer != null;
        });
  }

  @Override
  public boolean pushTopN(List<SortKey> order, long limit) {
    return connection.call(
        NEGOTIATE,
        any -> {
          checkNotSettled();
          List<ColumnReference> columns = order.stream().map(SortKey::column).toList();
          table.checkColumns(columns);
          ScanRequest asked = request.withOrder(order, limit);
          if (!asked.mayOfferTopN(filter) || !mayOffer(Capability.TOP_N, columns)) {
            return false;
          }
          topNOffered = true;
          boolean taken = ask(library -> asked.pushTopN(library, filter));
          request = taken ? asked : request;
          return taken;
        });
  }

  private boolean mayOffer(Capability pushdown, List<ColumnReference> compared) {
    return table.declares(pushdown)
        && !topNOffered
        && request.givesEveryRow()
        && table.comparable(compared, "a column").size() == compared.size();
  }

  @Override
  public void select(List<String> columns) {
    change(it -> it.select(columns));
  }

  @Override
  public void select(SourceSchema columns) {
    change(it -> it.select(columns));
  }

  @Override
  public void selectFields(List<ColumnReference> fields) {
    change(it -> it.selectFields(fields));
  }

  @Override
  public void limit(long rows) {
    change(
        it -> {
          if (!request.order().isEmpty()) {
            throw it.invalid("the library has taken a top-N, so the caller applies any limit");
          }
          request = request.withOrder(List.of(), it.limit(rows).limit());
          return it.limit(rows);
        });
  }

  private void change(UnaryOperator<DefaultScan> step) {
    connection.run(
        NEGOTIATE,
        library -> {
          checkNotSettled();
          scan = step.apply(scan);
          request = request.withSelected(scan.selected());
        });
  }

  private void checkNotSettled() {
    if (answer != null) {
      throw scan.invalid(
          answer.aggregatesPushed()
              ? "the library has taken aggregates, which settles its columns and its limit"
              : "give a reader its columns and its limit before you ask for its pushdown,"
                  + " statistics or partitions");
    }
  }

  /** Takes a step of the pushdown. A failure leaves the library midway, so it ends this. */
  private <T> T ask(Function<ScanHandle, T> step) {
    try {
      return connection.call(NEGOTIATE, step);
    } catch (RuntimeException | Error e) {
      close();
      throw e;
    }
  }

  /** Settles the columns and the limit. */
  private ScanAnswer answer() {
    return ask(
        library -> {
          if (answer == null) {
            answer = request.pushRest(library, filter, topNOffered, !request.order().isEmpty());
          }
          return answer;
        });
  }

  @Override
  public List<ColumnReference> runtimeFilterColumns() {
    return connection.call(
        NEGOTIATE,
        library -> table.comparable(filterColumns(library), "a runtime filter's column"));
  }

  private List<ColumnReference> filterColumns(ScanHandle library) {
    if (!takesRuntimeFilters()) {
      return List.of();
    }
    if (filterColumns == null) {
      filterColumns = library.runtimeFilterColumns();
    }
    return filterColumns;
  }

  private boolean takesRuntimeFilters() {
    return table.declares(Capability.RUNTIME_FILTERS) && request.givesEveryRow();
  }

  @Override
  public Pushdown pushdown() {
    ScanAnswer settled = answer();
    return new Pushdown(
        filter.pushed(),
        filter.remaining(),
        settled.limitPushed(),
        settled.needed().schema(table.supported()));
  }

  @Override
  public Statistics statistics() {
    answer();
    return connection.call(
        "estimate the size of a scan",
        library -> {
          if (statistics == null) {
            // The contract allows the question only before the plan.
            statistics = planned == null ? library.statistics() : estimateAgain();
          }
          return statistics;
        });
  }

  private Statistics estimateAgain() {
    if (!table.declares(Capability.STATISTICS)) {
      return Statistics.UNKNOWN;
    }
    try (Connection<ScanHandle> other = table.openScan()) {
      other.call(NEGOTIATE, request::negotiate);
      return other.call("estimate the size of a scan", ScanHandle::statistics);
    }
  }

  @Override
  public List<Partition> planPartitions() {
    Projection needed = answer().needed();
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
    ScanAnswer settled = answer();
    Projection output = settled.aggregatesPushed() ? settled.needed() : scan.selected();
    return partitions(output, remaining(), scan.limit());
  }

  private List<DefaultPartition> partitions(
      Projection output, List<Predicate> applied, long limit) {
    if (scan.limit() == 0) {
      return List.of();
    }
    Planned parts = planned();
    Map<Integer, Integer> inBatch = new HashMap<>();
    parts.answer().sent().forEach(position -> inBatch.put(position, inBatch.size()));
    var residual =
        new Residual(
            parts.answer().sentSchema(),
            output.positions().stream().map(it -> requireNonNull(inBatch.get(it))).toList(),
            output.schema(table.supported()),
            applied);
    var plan =
        new ReadPlan(
            connection.endpoint().provenance(),
            parts.plan().state(),
            residual,
            limit,
            takesRuntimeFilters() ? table.types() : null);
    return plan.partitions(parts.plan().partitions());
  }

  @Override
  public ScanLayout layout() {
    boolean partialRows = answer().aggregatesPushed();
    return connection.call(
        PLAN,
        library -> {
          if (scan.limit() == 0) {
            return DefaultScanLayout.of(ClaimedLayout.NONE, 0, table, false);
          }
          PartitionPlan plan = planned().plan();
          var layout =
              DefaultScanLayout.of(
                  plan.layout(), plan.partitions().size(), table, request.givesEveryRow());
          return partialRows ? layout.withoutKeys(List.of()) : layout;
        });
  }

  private Planned planned() {
    ScanAnswer settled = answer();
    return connection.call(
        PLAN,
        library -> {
          if (planned == null) {
            // The contract allows this question only before the plan, too.
            filterColumns(library);
            planned = lighten(new Planned(library.plan(), settled));
          }
          return planned;
        });
  }

  /** Plans again with summaries, if the predicates are too large to repeat in each partition. */
  private Planned lighten(Planned first) {
    if (!LargePredicates.needSummaries(filter.pushed(), first.plan().partitions().size())) {
      return first;
    }
    ScanRequest summarized = request.withOffered(LargePredicates.summarize(request.offered()));
    try (DefaultReader lighter = open(scan, summarized)) {
      // The caller already knows what remains for it, so the new plan must leave it no more.
      return lighter.remaining().equals(remaining()) ? lighter.planned() : first;
    }
  }

  @Override
  public void close() {
    connection.close();
  }
}
