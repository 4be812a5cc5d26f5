package dev.nativesource.worker.link;

import dev.nativesource.spi.Batch;
import dev.nativesource.worker.ipc.BatchReader;
import dev.nativesource.worker.ipc.ByteSource;
import java.io.IOException;
import java.net.ProtocolException;
import org.apache.arrow.memory.util.MemoryUtil;
import org.jspecify.annotations.Nullable;

/** The answer to NEXT, on its way out of the window. */
public final class Incoming implements ByteSource {
  private final Link link;
  private final long window;
  private boolean last;
  private int size;
  private int used;

  private Incoming(Link link, Window window) {
    this.link = link;
    this.window = window.address();
  }

  /** Asks for a batch, which the caller owns. It returns null at the end of the stream. */
  public static @Nullable Batch next(BatchReader reader, Link link, Window window)
      throws IOException {
    Frame first = link.ask(Frame.of(Frame.Kind.NEXT));
    if (first.kind() == Frame.Kind.DONE) {
      reader.close();
      return null;
    }
    var source = new Incoming(link, window);
    source.accept(first);
    Batch batch;
    try {
      batch = reader.read(source);
    } catch (RuntimeException | Error e) {
      // A batch that is refused, or too large for the allocator, must not cost the worker.
      while (!source.last) {
        source.advance();
      }
      throw e;
    }
    if (!source.last || source.used != source.size) {
      batch.close();
      throw new ProtocolException("bytes after the end of a batch");
    }
    return batch;
  }

  private void accept(Frame frame) throws ProtocolException {
    last = frame.kind() != Frame.Kind.PART;
    long bytes = last ? frame.expect(Frame.Kind.BATCH).number() : Window.SIZE;
    if (bytes < 0 || bytes > Window.SIZE) {
      throw new ProtocolException("a batch that does not fit the shared memory");
    }
    size = (int) bytes;
    used = 0;
  }

  private void advance() throws IOException {
    if (last) {
      throw new ProtocolException("a batch that is cut short");
    }
    accept(link.ask(Frame.of(Frame.Kind.MORE)));
  }

  @Override
  public byte[] read(int bytes) throws IOException {
    byte[] result = new byte[bytes];
    for (int done = 0; done < bytes; ) {
      int count = available(bytes - done);
      MemoryUtil.copyFromMemory(window + used, result, done, count);
      used += count;
      done += count;
    }
    return result;
  }

  @Override
  public void read(long address, long bytes) throws IOException {
    for (long done = 0; done < bytes; ) {
      int count = available(bytes - done);
      MemoryUtil.copyMemory(window + used, address + done, count);
      used += count;
      done += count;
    }
  }

  private int available(long wanted) throws IOException {
    if (used == size) {
      advance();
    }
    return (int) Math.min(wanted, size - used);
  }
}
