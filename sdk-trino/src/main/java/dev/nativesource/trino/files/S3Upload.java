package dev.nativesource.trino.files;

import static com.google.common.util.concurrent.Futures.immediateVoidFuture;
import static io.trino.memory.context.AggregatedMemoryContext.newRootAggregatedMemoryContext;

import com.google.common.util.concurrent.ListenableFuture;
import dev.nativesource.io.OutputFile;
import io.trino.filesystem.TrinoOutputFile;
import io.trino.memory.context.MemoryReservationHandler;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * An object that is being written. Trino's stream has no abort, and closing it publishes the
 * object. But it sends nothing until it has more than one part, and from then on it aborts its
 * upload if it is refused memory while it closes.
 */
final class S3Upload implements OutputFile {
  private final String location;
  private final long partBytes;
  private final OutputStream stream;
  private long written;
  private volatile boolean aborted;

  S3Upload(TrinoOutputFile file, long partBytes) throws IOException {
    location = file.location().toString();
    this.partBytes = partBytes;
    stream = file.create(newRootAggregatedMemoryContext(new RefusalOnceAborted(), 0));
  }

  @Override
  public void write(ByteBuffer bytes) throws IOException {
    try {
      stream.write(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining());
    } catch (IOException e) {
      throw TrinoFileIO.explained(location, e);
    }
    written += bytes.remaining();
    bytes.position(bytes.limit());
  }

  @Override
  public void finish() throws IOException {
    try {
      stream.close();
    } catch (IOException e) {
      throw TrinoFileIO.explained(location, e);
    }
  }

  @Override
  public void abort() throws IOException {
    aborted = true;
    try {
      if (written > partBytes) {
        stream.close();
      }
    } catch (CancellationException _) {
      // The refusal has done its work.
    }
  }

  private final class RefusalOnceAborted implements MemoryReservationHandler {
    @Override
    public ListenableFuture<@Nullable Void> reserveMemory(String tag, long delta) {
      if (aborted) {
        throw new CancellationException();
      }
      return immediateVoidFuture();
    }

    @Override
    public boolean tryReserveMemory(String tag, long delta) {
      return !aborted;
    }
  }
}
