package dev.nativesource.internal.messages;

import dev.nativesource.internal.driver.WriterHandle;
import dev.nativesource.internal.protobuf.ByteString;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.internal.wire.Messages.CallRequest;
import java.util.List;
import java.util.Optional;

/** A {@code Writer}. */
final class MessageWriterHandle extends MessageHandle implements WriterHandle {
  MessageWriterHandle(Channel channel) {
    super(channel);
  }

  @Override
  public ByteString state() {
    return channel.serialize();
  }

  @Override
  public void commit(long epochId, List<ByteString> messages) {
    var commit = Messages.Commit.newBuilder().setEpochId(epochId);
    messages.forEach(message -> commit.addMessages(committed(message)));
    channel.call(CallRequest.newBuilder().setCommit(commit));
  }

  @Override
  public void abort(long epochId, List<Optional<ByteString>> messages) {
    var abort = Messages.Abort.newBuilder().setEpochId(epochId);
    for (Optional<ByteString> message : messages) {
      abort.addMessages(
          message
              .map(MessageWriterHandle::committed)
              .orElse(Messages.TaskMessage.getDefaultInstance()));
    }
    channel.call(CallRequest.newBuilder().setAbort(abort));
  }

  private static Messages.TaskMessage committed(ByteString message) {
    return Messages.TaskMessage.newBuilder().setCommitted(true).setMessage(message).build();
  }
}
