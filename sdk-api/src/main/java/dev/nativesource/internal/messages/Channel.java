package dev.nativesource.internal.messages;

import dev.nativesource.internal.messages.HandleFiles.Purpose;
import dev.nativesource.internal.protobuf.ByteString;
import dev.nativesource.internal.protobuf.Message;
import dev.nativesource.internal.wire.Extensions.CallReplyCompanion;
import dev.nativesource.internal.wire.Extensions.CallRequestCompanion;
import dev.nativesource.internal.wire.Extensions.Extension;
import dev.nativesource.internal.wire.Extensions.OpenReplyCompanion;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.internal.wire.Messages.CallReply;
import dev.nativesource.internal.wire.Messages.CallRequest;
import dev.nativesource.internal.wire.Messages.OpenRequest;
import dev.nativesource.internal.wire.Messages.StreamRequest;
import dev.nativesource.spi.Backend;
import dev.nativesource.spi.BatchStream;
import java.util.Set;
import java.util.function.Function;
import org.apache.arrow.memory.BufferAllocator;

/** Carries the messages of one open handle. Closing twice does nothing. */
public final class Channel implements AutoCloseable {
  /** To end one of these by force would leave a write half done. */
  private static final Set<Enum<?>> UNCANCELLABLE =
      Set.of(CallRequest.CallCase.COMMIT, CallRequest.CallCase.ABORT);

  private final Backend.Library library;
  private final Exchange exchange;
  private final OpenRequest.ObjectCase object;
  private final Backend.Handle handle;
  private final HandleFiles files;
  private final Messages.OpenReply reply;
  private final OpenReplyCompanion companion;
  private boolean closed;

  Channel(
      Backend.Library library,
      Exchange exchange,
      OpenRequest.ObjectCase object,
      HandleFiles files,
      Backend.Opened opened) {
    this.library = library;
    this.exchange = exchange;
    this.object = object;
    this.files = files;
    handle = opened.handle();
    try {
      reply = Reply.parse(Messages.OpenReply.parser(), opened.reply());
      companion = Reply.parse(OpenReplyCompanion.parser(), opened.reply());
    } catch (RuntimeException | Error e) {
      handle.close();
      throw e;
    }
  }

  public OpenRequest.ObjectCase object() {
    return object;
  }

  /** Returns what the library said when the handle opened. */
  public Messages.OpenReply reply() {
    return reply;
  }

  /** Returns the extensions' part of that. */
  public OpenReplyCompanion companion() {
    return companion;
  }

  /** Returns whether both sides have listed an extension for this handle. */
  public boolean has(Extension extension) {
    return exchange.extensions().contains(extension.getNumber())
        && companion.getExtensionsList().contains(extension);
  }

  /** Sends any bytes as a call, and returns those of the reply. */
  public byte[] send(byte[] request) {
    return files.during(Purpose.WORK, () -> handle.call(request));
  }

  <T> T call(CallRequest.Builder request, Function<CallReply, T> reading) {
    return exchange(request.build(), request.getCallCase(), it -> reading.apply(it.envelope()));
  }

  void call(CallRequest.Builder request) {
    exchange(request.build(), request.getCallCase(), Function.identity());
  }

  <T> T call(CallRequestCompanion.Builder request, Function<CallReplyCompanion, T> reading) {
    return exchange(request.build(), request.getCallCase(), it -> reading.apply(it.companion()));
  }

  <T> T exchange(Message request, Enum<?> call, Function<Reply, T> reading) {
    byte[] bytes = exchange.encode(request).toByteArray();
    return exchange.enter(
        Exchange.Step.CALL, call, () -> reading.apply(Reply.to(call, send(call, bytes))));
  }

  private byte[] send(Enum<?> call, byte[] request) {
    return UNCANCELLABLE.contains(call)
        ? files.during(Purpose.SETTLE, () -> handle.callToTheEnd(request))
        : files.during(
            call == CallRequest.CallCase.ABORT_DATA_WRITER ? Purpose.SETTLE : Purpose.WORK,
            () -> handle.call(request));
  }

  /** Notes that the file which this handle has written is committed. */
  void keepOutput() {
    files.keepOutput();
  }

  /** Returns the state that a reader or a writer gives to its tasks. */
  ByteString serialize() {
    return call(
        CallRequest.newBuilder().setSerialize(Messages.Serialize.getDefaultInstance()),
        it -> it.getSerialize().getState());
  }

  BatchStream read(BufferAllocator allocator) {
    var request = StreamRequest.newBuilder().setRead(Messages.Read.getDefaultInstance());
    return stream(request.build(), bytes -> files.watch(handle.read(bytes, allocator)));
  }

  void write(BatchStream batches) {
    var request = StreamRequest.newBuilder().setWrite(Messages.Write.getDefaultInstance());
    stream(
        request.build(),
        bytes -> {
          handle.write(bytes, batches);
          return batches;
        });
  }

  private BatchStream stream(StreamRequest request, Function<byte[], BatchStream> call) {
    byte[] bytes = exchange.encode(request).toByteArray();
    return exchange.enter(
        Exchange.Step.CALL,
        request.getStreamCase(),
        () -> files.during(Purpose.WORK, () -> call.apply(bytes)));
  }

  boolean isLost() {
    return library.isLost();
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      exchange.enter(
          Exchange.Step.CLOSE,
          object,
          () -> {
            try {
              files.free(handle::close);
            } finally {
              files.close();
              files.discardOutput();
            }
            return object;
          });
    }
  }
}
