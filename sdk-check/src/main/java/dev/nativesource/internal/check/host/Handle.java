package dev.nativesource.internal.check.host;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import dev.nativesource.internal.protocol.Reply;
import dev.nativesource.internal.wire.Extensions.CallReplyCompanion;
import dev.nativesource.internal.wire.Extensions.CallRequestCompanion;
import dev.nativesource.internal.wire.Extensions.Extension;
import dev.nativesource.internal.wire.Extensions.OpenReplyCompanion;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.internal.wire.Messages.CallReply;
import dev.nativesource.internal.wire.Messages.CallRequest;
import dev.nativesource.spi.Backend;
import dev.nativesource.spi.BatchStream;
import dev.nativesource.spi.Fault;

/** One open object of a library. One thread at a time uses it. Closing twice does nothing. */
public final class Handle implements AutoCloseable {
  private final Host host;
  private final String kind;
  private final Backend.Handle handle;
  private final Messages.OpenReply reply;
  private final OpenReplyCompanion companion;
  private boolean closed;

  Handle(Host host, String kind, Backend.Opened opened) {
    this.host = host;
    this.kind = kind;
    handle = opened.handle();
    try {
      reply = Reply.parse(Messages.OpenReply.parser(), opened.reply());
      companion = Reply.parse(OpenReplyCompanion.parser(), opened.reply());
    } catch (Fault fault) {
      handle.close();
      throw fault;
    }
  }

  /** Returns the name of the message that opened it. */
  public String kind() {
    return kind;
  }

  public Messages.OpenReply reply() {
    return reply;
  }

  public OpenReplyCompanion companion() {
    return companion;
  }

  /** Returns whether an extension is in force. */
  public boolean has(Extension extension) {
    return host.offers(extension) && companion.getExtensionsList().contains(extension);
  }

  public CallReply call(CallRequest.Builder request) {
    return exchange(request.build(), request.getCallCase()).envelope();
  }

  public CallReplyCompanion call(CallRequestCompanion.Builder request) {
    return exchange(request.build(), request.getCallCase()).companion();
  }

  private Reply exchange(Message request, Enum<?> call) {
    byte[] bytes = host.encode(request).toByteArray();
    return host.trace().call(Host.messageName(call), () -> Reply.to(call, handle.call(bytes)));
  }

  /** Makes a call that only a later version has. The library may refuse it or say nothing. */
  public void callUnknown() {
    byte[] bytes = UnknownFields.addTo(CallRequest.getDefaultInstance()).toByteArray();
    host.trace().run("an unknown call", () -> handle.call(bytes));
  }

  ByteString serialize() {
    return call(CallRequest.newBuilder().setSerialize(Messages.Serialize.getDefaultInstance()))
        .getSerialize()
        .getState();
  }

  BatchStream read() {
    var request = Messages.StreamRequest.newBuilder().setRead(Messages.Read.getDefaultInstance());
    byte[] bytes = host.encode(request.build()).toByteArray();
    return host.trace().call("Read", () -> handle.read(bytes, host.allocator()));
  }

  void write(BatchStream batches) {
    var request = Messages.StreamRequest.newBuilder().setWrite(Messages.Write.getDefaultInstance());
    byte[] bytes = host.encode(request.build()).toByteArray();
    host.trace().run("Write", () -> handle.write(bytes, batches));
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      host.trace().run("close " + kind, handle::close);
    }
  }
}
