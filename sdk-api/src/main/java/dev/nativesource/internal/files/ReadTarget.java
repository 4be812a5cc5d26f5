package dev.nativesource.internal.files;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.WritableByteChannel;

/** The only way into a library's buffer. Once it is closed, the library may free that buffer. */
final class ReadTarget implements WritableByteChannel {
  private final long offset;
  private final ByteBuffer memory;
  private final Runnable onProgress;
  private boolean open = true;
  private boolean overrun;

  ReadTarget(long offset, ByteBuffer memory, Runnable onProgress) {
    this.offset = offset;
    this.memory = memory;
    this.onProgress = onProgress;
  }

  @Override
  public synchronized int write(ByteBuffer bytes) throws IOException {
    if (!open) {
      throw new ClosedChannelException();
    }
    int count = bytes.remaining();
    if (overrun || count > memory.remaining()) {
      overrun = true;
      throw tooMuch();
    }
    if (count > 0) {
      memory.put(bytes);
      onProgress.run();
    }
    return count;
  }

  synchronized void checkFilled() throws IOException {
    if (overrun) {
      throw tooMuch();
    }
    if (memory.hasRemaining()) {
      throw new EOFException(expected() + memory.position());
    }
  }

  private IOException tooMuch() {
    return new IOException(expected() + "more");
  }

  private String expected() {
    return "expected " + memory.limit() + " bytes at offset " + offset + " but got ";
  }

  @Override
  public synchronized boolean isOpen() {
    return open;
  }

  /** Waits for a copy that is under way. */
  @Override
  public synchronized void close() {
    open = false;
  }
}
