package dev.nativesource.internal.messages;

import dev.nativesource.internal.driver.PartitionPlan;
import dev.nativesource.internal.driver.ScanHandle;
import dev.nativesource.internal.protobuf.ByteString;
import dev.nativesource.internal.wire.Extensions;
import dev.nativesource.internal.wire.Extensions.CallReplyCompanion;
import dev.nativesource.internal.wire.Extensions.CallRequestCompanion;
import dev.nativesource.internal.wire.Extensions.Extension;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.internal.wire.Messages.CallRequest;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.predicate.PredicateJson;
import dev.nativesource.scan.Statistics;
import dev.nativesource.spi.Fault;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.OptionalLong;

/** A {@code BatchReader}. */
public final class MessageScanHandle extends MessageHandle implements ScanHandle {
  MessageScanHandle(Channel channel) {
    super(channel);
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
        known(reply.hasRows(), reply.getRows()), known(reply.hasBytes(), reply.getBytes()));
  }

  private static OptionalLong known(boolean set, long value) {
    return set && value >= 0 ? OptionalLong.of(value) : OptionalLong.empty();
  }

  @Override
  public PartitionPlan plan() {
    List<ByteString> partitions =
        channel.call(
            CallRequest.newBuilder()
                .setPlanPartitions(Messages.PlanPartitions.getDefaultInstance()),
            reply -> reply.getPlanPartitions().getPartitionsList());
    return new PartitionPlan(channel.serialize(), partitions);
  }
}
