package dev.nativesource.internal.messages;

import dev.nativesource.internal.driver.DataWriterHandle;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.internal.wire.Messages.CallRequest;
import dev.nativesource.spi.BatchStream;

/** A {@code DataWriter}. */
final class MessageDataWriterHandle extends MessageTaskHandle implements DataWriterHandle {
  MessageDataWriterHandle(Channel channel) {
    super(channel);
  }

  @Override
  public void write(BatchStream batches) {
    channel.write(batches);
  }

  @Override
  public Committed commit() {
    CallRequest request =
        CallRequest.newBuilder()
            .setCommitDataWriter(Messages.CommitDataWriter.getDefaultInstance())
            .build();
    Committed committed =
        channel.exchange(
            request,
            request.getCallCase(),
            reply ->
                new Committed(
                    reply.envelope().getCommitDataWriter().getMessage(),
                    reply.companion().getFinalMetrics().getValuesMap()));
    channel.keepOutput();
    return committed;
  }

  @Override
  public void abort() {
    channel.call(
        CallRequest.newBuilder().setAbortDataWriter(Messages.AbortDataWriter.getDefaultInstance()));
  }
}
