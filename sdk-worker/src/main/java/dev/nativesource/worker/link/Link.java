package dev.nativesource.worker.link;

import dev.nativesource.spi.Backend;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.List;

/** Frames on a socket, whose two sides take turns. Not thread-safe. */
public final class Link {
  private static final List<Frame.Kind> KINDS = List.of(Frame.Kind.values());
  private static final int HEADER_BYTES = 1 + Integer.BYTES;

  /** The JDK keeps a direct buffer for each thread that is as large as its largest transfer. */
  private static final int PIECE_BYTES = 64 << 10;

  private final SocketChannel channel;
  private final Wait wait;
  private final int maxPayloadBytes;
  private boolean settled = true;

  /** What to do while a channel that does not block is not ready. It may return early. */
  public interface Wait {
    void until(int operation) throws IOException;
  }

  private Link(SocketChannel channel, Wait wait, int maxPayloadBytes) {
    this.channel = channel;
    this.wait = wait;
    this.maxPayloadBytes = maxPayloadBytes;
  }

  public static Link toWorker(SocketChannel channel, Wait wait) {
    return new Link(channel, wait, Backend.MAX_REPLY_BYTES);
  }

  /** Takes a blocking channel. */
  public static Link toHost(SocketChannel channel) {
    return new Link(channel, operation -> {}, Integer.MAX_VALUE);
  }

  public Frame ask(Frame question) throws IOException {
    send(question);
    return receive();
  }

  public void send(Frame frame) throws IOException {
    settled = false;
    byte[] payload = frame.payload();
    int sent = Math.min(payload.length, PIECE_BYTES);
    write(
        ByteBuffer.allocate(HEADER_BYTES + sent)
            .put((byte) KINDS.indexOf(frame.kind()))
            .putInt(payload.length)
            .put(payload, 0, sent)
            .flip());
    while (sent < payload.length) {
      int piece = Math.min(payload.length - sent, PIECE_BYTES);
      write(ByteBuffer.wrap(payload, sent, piece));
      sent += piece;
    }
  }

  public Frame receive() throws IOException {
    ByteBuffer header = ByteBuffer.wrap(read(HEADER_BYTES));
    int kind = header.get();
    int size = header.getInt();
    if (kind < 0 || kind >= KINDS.size() || size < 0 || size > maxPayloadBytes) {
      throw new ProtocolException("a frame of kind " + kind + " with " + size + " bytes");
    }
    var frame = new Frame(KINDS.get(kind), read(size));
    settled =
        switch (frame.kind()) {
          case DONE, FAULT, BATCH -> true;
          default -> false;
        };
    return frame;
  }

  /** Returns whether the last question has had all of its answer. */
  public boolean isSettled() {
    return settled;
  }

  /** Sends bytes without a frame. */
  public void write(ByteBuffer bytes) throws IOException {
    while (bytes.hasRemaining()) {
      if (channel.write(bytes) == 0) {
        wait.until(SelectionKey.OP_WRITE);
      }
    }
  }

  private byte[] read(int size) throws IOException {
    byte[] bytes = new byte[size];
    for (int done = 0; done < size; ) {
      int piece = Math.min(size - done, PIECE_BYTES);
      fill(ByteBuffer.wrap(bytes, done, piece));
      done += piece;
    }
    return bytes;
  }

  /** Receives bytes without a frame. */
  public void fill(ByteBuffer bytes) throws IOException {
    while (bytes.hasRemaining()) {
      int count = channel.read(bytes);
      if (count < 0) {
        throw new EOFException("the other side has closed the link");
      }
      if (count == 0) {
        wait.until(SelectionKey.OP_READ);
      }
    }
  }
}
