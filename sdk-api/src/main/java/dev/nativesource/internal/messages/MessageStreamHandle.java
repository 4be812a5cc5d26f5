package dev.nativesource.internal.messages;

import dev.nativesource.internal.driver.ClaimedLayout;
import dev.nativesource.internal.driver.PartitionPlan;
import dev.nativesource.internal.driver.StreamHandle;
import dev.nativesource.internal.protobuf.ByteString;
import dev.nativesource.internal.wire.Extensions;
import dev.nativesource.internal.wire.Extensions.CallRequestCompanion;
import dev.nativesource.internal.wire.Extensions.Extension;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.internal.wire.Messages.CallRequest;
import dev.nativesource.spi.Fault;
import dev.nativesource.stream.Offset;
import java.util.List;

/** A {@code StreamReader}. */
public final class MessageStreamHandle extends MessageHandle implements StreamHandle {
  MessageStreamHandle(Channel channel) {
    super(channel);
  }

  @Override
  public Offset initialOffset() {
    return channel.call(
        CallRequest.newBuilder().setInitialOffset(Messages.InitialOffset.getDefaultInstance()),
        reply -> decode(reply.getInitialOffset()));
  }

  @Override
  public Offset latestOffset() {
    return channel.call(
        CallRequest.newBuilder().setLatestOffset(Messages.LatestOffset.getDefaultInstance()),
        reply -> decode(reply.getLatestOffset()));
  }

  @Override
  public boolean hasAdmissionControl() {
    return channel.has(Extension.EXTENSION_ADMISSION_CONTROL);
  }

  @Override
  public Offset limit(Offset start, Offset end, long maxRows) {
    var range =
        Extensions.LimitRange.newBuilder()
            .setStartJson(start.json())
            .setEndJson(end.json())
            .setMaxRows(maxRows);
    return channel.call(
        CallRequestCompanion.newBuilder().setLimitRange(range),
        reply -> decode(reply.getLimitRange()));
  }

  @Override
  public PartitionPlan plan(Offset start, Offset end) {
    var range =
        Messages.PlanStreamPartitions.newBuilder()
            .setStartJson(start.json())
            .setEndJson(end.json());
    List<ByteString> partitions =
        channel.call(
            CallRequest.newBuilder().setPlanStreamPartitions(range),
            reply -> reply.getPlanStreamPartitions().getPartitionsList());
    return new PartitionPlan(channel.serialize(), partitions, ClaimedLayout.NONE);
  }

  @Override
  public void commit(Offset end) {
    channel.call(
        CallRequest.newBuilder()
            .setCommitOffset(Messages.CommitOffset.newBuilder().setEndJson(end.json())));
  }

  private static Offset decode(Messages.OffsetReply reply) {
    try {
      return new Offset(reply.getOffsetJson());
    } catch (IllegalArgumentException e) {
      throw Fault.violation(String.valueOf(e.getMessage()));
    }
  }
}
