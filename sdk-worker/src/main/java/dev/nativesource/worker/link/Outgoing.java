package dev.nativesource.worker.link;

import dev.nativesource.spi.Batch;
import dev.nativesource.worker.ipc.BatchWriter;
import dev.nativesource.worker.ipc.ByteSink;
import java.io.IOException;
import org.apache.arrow.memory.util.MemoryUtil;
import org.jspecify.annotations.Nullable;

/** The answer to NEXT, on its way into the window. */
public final class Outgoing implements ByteSink {
  private final Link link;
  private final long window;
  private int used;

  private Outgoing(Link link, Window window) {
    this.link = link;
    this.window = window.address();
  }

  /** Sends a batch, which the writer takes over, or the end of the stream for null. */
  public static void send(@Nullable Batch batch, BatchWriter writer, Link link, Window window)
      throws IOException {
    if (batch == null) {
      writer.close();
      link.send(Frame.of(Frame.Kind.DONE));
      return;
    }
    var sink = new Outgoing(link, window);
    writer.write(batch, sink);
    link.send(Frame.of(Frame.Kind.BATCH, sink.used));
  }

  @Override
  public void write(byte[] bytes) throws IOException {
    for (int done = 0; done < bytes.length; ) {
      int count = room(bytes.length - done);
      MemoryUtil.copyToMemory(bytes, done, window + used, count);
      used += count;
      done += count;
    }
  }

  @Override
  public void write(long address, long bytes) throws IOException {
    for (long done = 0; done < bytes; ) {
      int count = room(bytes - done);
      MemoryUtil.copyMemory(address + done, window + used, count);
      used += count;
      done += count;
    }
  }

  private int room(long wanted) throws IOException {
    if (used == Window.SIZE) {
      link.ask(Frame.of(Frame.Kind.PART)).expect(Frame.Kind.MORE);
      used = 0;
    }
    return (int) Math.min(wanted, Window.SIZE - used);
  }
}
