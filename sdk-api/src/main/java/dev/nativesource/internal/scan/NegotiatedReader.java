package dev.nativesource.internal.scan;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.internal.protocol.Connection;
import dev.nativesource.internal.read.PlannedPartition;
import dev.nativesource.internal.read.ReadPlan;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.internal.wire.Messages.CallRequest;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.predicate.PredicateJson;
import dev.nativesource.scan.Partition;
import dev.nativesource.scan.Pushdown;
import dev.nativesource.scan.Reader;
import dev.nativesource.schema.SourceSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes the calls of a batch reader, in the contract's order. */
final class NegotiatedReader implements Reader {
  private final RefinedScan scan;
  private final Connection connection;
  private final Pushdown pushdown;

  /** The table's columns that the library will send, in its order. */
  private final List<Integer> sent;

  /** The selected columns, then the others that the filter reads. */
  private final List<Integer> needed;

  private @Nullable List<Partition> partitions;

  static NegotiatedReader open(RefinedScan scan) {
    List<Integer> needed = neededColumns(scan);
    Connection connection = scan.table().openBatchReader();
    try {
      return new NegotiatedReader(scan, needed, connection);
    } catch (RuntimeException | Error e) {
      connection.close();
      throw e;
    }
  }

  private NegotiatedReader(RefinedScan scan, List<Integer> needed, Connection connection) {
    this.scan = scan;
    this.needed = needed;
    this.connection = connection;
    List<Predicate> pushed = pushPredicates();
    boolean limitPushed = pushLimit();
    sent = pruneColumns();
    pushdown =
        new Pushdown(
            pushed, scan.filter(), limitPushed, ReadPlan.project(scan.table().supported(), needed));
  }

  private static List<Integer> neededColumns(RefinedScan scan) {
    List<Integer> needed = new ArrayList<>(scan.selected());
    Set<Integer> seen = new HashSet<>(needed);
    for (Predicate predicate : scan.filter()) {
      predicate.columns().stream()
          .map(scan.table()::position)
          .filter(seen::add)
          .forEach(needed::add);
    }
    return needed;
  }

  private List<Predicate> pushPredicates() {
    List<Predicate> offered = PredicateJson.pushable(scan.filter(), scan.table().schema());
    if (offered.isEmpty()) {
      return List.of();
    }
    String action = "push predicates";
    var request =
        Messages.PushPredicates.newBuilder()
            .addAllPredicatesJson(offered.stream().map(PredicateJson::encode).toList());
    List<Integer> uses =
        connection
            .call(action, CallRequest.newBuilder().setPushPredicates(request))
            .getPushPredicates()
            .getUsesValueList();
    if (uses.size() > offered.size()) {
      throw connection
          .endpoint()
          .refuse(
              ErrorCode.CONTRACT_VIOLATED,
              action,
              "expected at most " + offered.size() + " answers but found " + uses.size());
    }
    return IntStream.range(0, uses.size())
        .filter(i -> uses.get(i) != Messages.PredicateUse.PREDICATE_USE_UNUSED_VALUE)
        .mapToObj(offered::get)
        .toList();
  }

  /** With a filter, a library would count rows that the host then drops. */
  private boolean pushLimit() {
    if (!scan.filter().isEmpty() || scan.limit() > Integer.MAX_VALUE) {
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
        "plan partitions",
        () -> {
          if (partitions == null) {
            partitions =
                List.copyOf(
                    plan(
                        needed,
                        List.of(),
                        scan.filter().isEmpty() ? scan.limit() : ReadPlan.NO_LIMIT));
          }
          return partitions;
        });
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
    List<ByteString> parts =
        connection.call("plan partitions", request).getPlanPartitions().getPartitionsList();
    Map<Integer, Integer> positionInBatch = new HashMap<>();
    sent.forEach(position -> positionInBatch.put(position, positionInBatch.size()));
    var plan =
        new ReadPlan(
            connection.endpoint().origin(),
            connection.serialize(),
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
