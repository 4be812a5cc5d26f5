package dev.nativesource.internal.messages;

import dev.nativesource.internal.driver.ClaimedLayout;
import dev.nativesource.internal.driver.PartitionPlan;
import dev.nativesource.internal.driver.ScanHandle;
import dev.nativesource.internal.wire.Extensions;
import dev.nativesource.internal.wire.Extensions.CallReplyCompanion;
import dev.nativesource.internal.wire.Extensions.CallRequestCompanion;
import dev.nativesource.internal.wire.Extensions.Extension;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.internal.wire.Messages.CallRequest;
import dev.nativesource.internal.wire.Pushdowns;
import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.predicate.PredicateJson;
import dev.nativesource.scan.Aggregate;
import dev.nativesource.scan.SortKey;
import dev.nativesource.scan.Statistics;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.Fault;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;

/** A {@code BatchReader}. */
public final class MessageScanHandle extends MessageHandle implements ScanHandle {
  /** Whether the reader was opened with types that are not basic. */
  private final boolean arrowTypes;

  MessageScanHandle(Channel channel, boolean arrowTypes) {
    super(channel);
    this.arrowTypes = arrowTypes;
  }

  @Override
  public List<PredicateUse> pushPredicates(List<Predicate> predicates) {
    var request = Messages.PushPredicates.newBuilder();
    predicates.forEach(predicate -> request.addPredicatesJson(PredicateJson.encode(predicate)));
    return channel.call(
        CallRequest.newBuilder().setPushPredicates(request),
        reply -> decode(reply.getPushPredicates().getUsesList(), predicates.size()));
  }

  /** A missing answer is unused, and one that this release does not know is partial. */
  private static List<PredicateUse> decode(List<Messages.PredicateUse> answers, int predicates) {
    if (answers.size() > predicates) {
      throw Fault.violation(
          "expected at most " + predicates + " answers but found " + answers.size());
    }
    List<PredicateUse> uses = new ArrayList<>(Collections.nCopies(predicates, PredicateUse.UNUSED));
    for (int i = 0; i < answers.size(); i++) {
      uses.set(
          i,
          switch (answers.get(i)) {
            case PREDICATE_USE_UNUSED -> PredicateUse.UNUSED;
            case PREDICATE_USE_COMPLETE -> PredicateUse.COMPLETE;
            default -> PredicateUse.PARTIAL;
          });
    }
    return uses;
  }

  @Override
  public boolean hasExactFilters() {
    return channel.has(Extension.EXTENSION_EXACT_FILTERS);
  }

  @Override
  public boolean pushAggregates(List<ColumnReference> groupBy, List<Aggregate> aggregates) {
    return channel.has(Extension.EXTENSION_AGGREGATES)
        && channel.call(
            CallRequestCompanion.newBuilder()
                .setPushAggregates(PushdownCodec.encode(groupBy, aggregates)),
            reply -> reply.getPushAggregates().getApplied());
  }

  @Override
  public boolean pushTopN(List<SortKey> order, int limit) {
    return channel.has(Extension.EXTENSION_TOP_N)
        && channel.call(
            CallRequestCompanion.newBuilder().setPushTopN(PushdownCodec.encode(order, limit)),
            reply -> reply.getPushTopN().getApplied());
  }

  @Override
  public boolean pushLimit(int rows) {
    return channel.call(
        CallRequest.newBuilder().setPushLimit(Messages.PushLimit.newBuilder().setLimit(rows)),
        reply -> reply.getPushLimit().getApplied());
  }

  @Override
  public boolean pruneColumns(List<String> columns) {
    var request = Messages.PruneColumns.newBuilder().addAllColumns(columns);
    return channel.call(
        CallRequest.newBuilder().setPruneColumns(request),
        reply -> reply.getPruneColumns().getPruned());
  }

  @Override
  public boolean pruneFields(SourceSchema columns) {
    if (!channel.has(Extension.EXTENSION_NESTED_FIELDS)) {
      return false;
    }
    var request = Extensions.PruneFields.newBuilder().setSchema(SchemaCodec.encode(columns));
    if (arrowTypes) {
      ArrowSchemaCodec.beside(columns).ifPresent(request::setArrowSchema);
    }
    return channel.call(
        CallRequestCompanion.newBuilder().setPruneFields(request),
        reply -> reply.getPruneFields().getApplied());
  }

  @Override
  public List<ColumnReference> runtimeFilterColumns() {
    if (!channel.has(Extension.EXTENSION_RUNTIME_FILTERS)) {
      return List.of();
    }
    return channel.call(
        CallRequestCompanion.newBuilder()
            .setListRuntimeFilterColumns(Pushdowns.ListRuntimeFilterColumns.getDefaultInstance()),
        reply ->
            reply.getListRuntimeFilterColumns().getColumnsList().stream()
                .map(PushdownCodec::decode)
                .toList());
  }

  @Override
  public Statistics statistics() {
    if (!channel.has(Extension.EXTENSION_STATISTICS)) {
      return Statistics.UNKNOWN;
    }
    Extensions.Statistics reply =
        channel.call(
            CallRequestCompanion.newBuilder()
                .setEstimateStatistics(Extensions.EstimateStatistics.getDefaultInstance()),
            CallReplyCompanion::getEstimateStatistics);
    return new Statistics(
        PushdownCodec.known(reply.hasRows(), reply.getRows()),
        PushdownCodec.known(reply.hasBytes(), reply.getBytes()));
  }

  @Override
  public PartitionPlan plan() {
    var request =
        CallRequest.newBuilder()
            .setPlanPartitions(Messages.PlanPartitions.getDefaultInstance())
            .build();
    Reply reply = channel.exchange(request, request.getCallCase(), Function.identity());
    return new PartitionPlan(
        channel.serialize(),
        reply.envelope().getPlanPartitions().getPartitionsList(),
        channel.has(Extension.EXTENSION_PARTITION_ATTRIBUTES)
            ? PushdownCodec.decode(reply.companion().getLayout())
            : ClaimedLayout.NONE);
  }
}
