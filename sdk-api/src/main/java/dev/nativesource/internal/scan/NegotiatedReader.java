package dev.nativesource.internal.scan;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.internal.protocol.Connection;
import dev.nativesource.internal.read.PlannedPartition;
import dev.nativesource.internal.read.ReadPlan;
import dev.nativesource.internal.wire.Extensions;
import dev.nativesource.internal.wire.Extensions.CallRequestCompanion;
import dev.nativesource.internal.wire.Extensions.Extension;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.internal.wire.Messages.CallRequest;
import dev.nativesource.internal.wire.Messages.PredicateUse;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.predicate.PredicateJson;
import dev.nativesource.scan.Partition;
import dev.nativesource.scan.Pushdown;
import dev.nativesource.scan.Reader;
import dev.nativesource.scan.Statistics;
import dev.nativesource.schema.SourceSchema;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes the calls of a batch reader, in the contract's order. */
final class NegotiatedReader implements Reader {
  private static final String PLAN = "plan partitions";

  private final RefinedScan scan;
  private final Connection connection;
  private final List<Predicate> offered;
  private final Pushdown pushdown;

  /** The table's columns that the library will send, in its order. */
  private final List<Integer> sent;

  /** The selected columns, then the others that the remaining predicates read. */
  private final List<Integer> needed;

  private @Nullable List<Partition> partitions;

  static NegotiatedReader open(RefinedScan scan) {
    return open(scan, PredicateJson.pushable(scan.filter(), scan.table().schema()));
  }

  private static NegotiatedReader open(RefinedScan scan, List<Predicate> offered) {
    List<Integer> selected = scan.selected();
    Connection connection = scan.table().openBatchReader();
    try {
      return new NegotiatedReader(scan, selected, offered, connection);
    } catch (RuntimeException | Error e) {
      connection.close();
      throw e;
    }
  }

  private NegotiatedReader(
      RefinedScan scan, List<Integer> selected, List<Predicate> offered, Connection connection) {
    this.scan = scan;
    this.connection = connection;
    this.offered = offered;
    List<PredicateUse> uses = pushPredicates(offered);
    List<Predicate> pushed = new ArrayList<>();
    Set<Predicate> trusted = Collections.newSetFromMap(new IdentityHashMap<>());
    for (int i = 0; i < uses.size(); i++) {
      if (uses.get(i) != PredicateUse.PREDICATE_USE_UNUSED) {
        pushed.add(offered.get(i));
      }
      // The plan may come to use only the summary of a large one.
      if (uses.get(i) == PredicateUse.PREDICATE_USE_COMPLETE
          && connection.has(Extension.EXTENSION_EXACT_FILTERS)
          && !LargePredicates.isLarge(offered.get(i))) {
        trusted.add(offered.get(i));
      }
    }
    List<Predicate> remaining =
        scan.filter().stream().filter(predicate -> !trusted.contains(predicate)).toList();
    // The library would count rows that a remaining predicate then drops.
    boolean limitPushed = remaining.isEmpty() && pushLimit();
    needed = neededColumns(scan.table(), selected, remaining);
    sent = pruneColumns();
    pushdown =
        new Pushdown(
            pushed, remaining, limitPushed, ReadPlan.project(scan.table().supported(), needed));
  }

  private static List<Integer> neededColumns(
      Table table, List<Integer> selected, List<Predicate> filter) {
    List<Integer> needed = new ArrayList<>(selected);
    Set<Integer> seen = new HashSet<>(needed);
    for (Predicate predicate : filter) {
      predicate.columns().stream().map(table::position).filter(seen::add).forEach(needed::add);
    }
    return needed;
  }

  private List<PredicateUse> pushPredicates(List<Predicate> offered) {
    if (offered.isEmpty()) {
      return List.of();
    }
    String action = "push predicates";
    var request =
        Messages.PushPredicates.newBuilder()
            .addAllPredicatesJson(offered.stream().map(PredicateJson::encode).toList());
    List<PredicateUse> uses =
        connection
            .call(action, CallRequest.newBuilder().setPushPredicates(request))
            .getPushPredicates()
            .getUsesList();
    if (uses.size() > offered.size()) {
      throw connection
          .endpoint()
          .refuse(
              ErrorCode.CONTRACT_VIOLATED,
              action,
              "expected at most " + offered.size() + " answers but found " + uses.size());
    }
    return uses;
  }

  private boolean pushLimit() {
    if (scan.limit() > Integer.MAX_VALUE) {
      return false;
    }
    var request = Messages.PushLimit.newBuilder().setLimit((int) scan.limit());
    return connection
        .call("push a limit", CallRequest.newBuilder().setPushLimit(request))
        .getPushLimit()
        .getApplied();
  }

  private List<Integer> pruneColumns() {
    SourceSchema table = scan.table().supported();
    List<Integer> all = IntStream.range(0, table.columns().size()).boxed().toList();
    List<Integer> wanted = needed.stream().distinct().toList();
    if (wanted.equals(all)) {
      return all;
    }
    var request =
        Messages.PruneColumns.newBuilder().addAllColumns(ReadPlan.project(table, wanted).names());
    return connection
            .call("prune columns", CallRequest.newBuilder().setPruneColumns(request))
            .getPruneColumns()
            .getPruned()
        ? wanted
        : all;
  }

  @Override
  public Pushdown pushdown() {
    return pushdown;
  }

  @Override
  public List<Partition> planPartitions() {
    return connection.use(
        PLAN,
        () -> {
          if (partitions == null) {
            partitions =
                List.copyOf(
                    plan(
                        needed,
                        List.of(),
                        pushdown.remaining().isEmpty() ? scan.limit() : ReadPlan.NO_LIMIT));
          }
          return partitions;
        });
  }

  /** The contract allows this once, before the partitions are planned. */
  Statistics statistics() {
    if (!connection.has(Extension.EXTENSION_STATISTICS)) {
      return Statistics.UNKNOWN;
    }
    var request =
        CallRequestCompanion.newBuilder()
            .setEstimateStatistics(Extensions.EstimateStatistics.getDefaultInstance());
    Extensions.Statistics reply =
        connection.call("estimate the size of a scan", request).getEstimateStatistics();
    return new Statistics(
        known(reply.hasRows(), reply.getRows()), known(reply.hasBytes(), reply.getBytes()));
  }

  private static OptionalLong known(boolean set, long value) {
    return set && value >= 0 ? OptionalLong.of(value) : OptionalLong.empty();
  }

  List<PlannedPartition> planExactPartitions() {
    return plan(scan.selected(), pushdown.remaining(), scan.limit());
  }

  private List<PlannedPartition> plan(List<Integer> output, List<Predicate> filter, long limit) {
    if (scan.limit() == 0) {
      return List.of();
    }
    var request =
        CallRequest.newBuilder().setPlanPartitions(Messages.PlanPartitions.getDefaultInstance());
    List<ByteString> parts = connection.call(PLAN, request).getPlanPartitions().getPartitionsList();
    if (LargePredicates.needSummaries(pushdown.pushed(), parts.size())) {
      try (NegotiatedReader lighter = open(scan, LargePredicates.summarize(offered))) {
        // The caller already knows what remains for it, so the new plan must leave it no more.
        if (lighter.pushdown.remaining().equals(pushdown.remaining())) {
          return lighter.plan(output, filter, limit);
        }
      }
    }
    Map<Integer, Integer> positionInBatch = new HashMap<>();
    sent.forEach(position -> positionInBatch.put(position, positionInBatch.size()));
    var plan =
        new ReadPlan(
            connection.endpoint().origin(),
            connection.serialize(PLAN),
            ReadPlan.project(scan.table().supported(), sent),
            output.stream().map(position -> requireNonNull(positionInBatch.get(position))).toList(),
            filter,
            limit);
    return plan.partitions(parts);
  }

  @Override
  public void close() {
    connection.close();
  }
}
