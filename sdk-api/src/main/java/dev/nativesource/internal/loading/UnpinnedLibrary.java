package dev.nativesource.internal.loading;

import dev.nativesource.spi.Backend;
import dev.nativesource.spi.Batch;
import dev.nativesource.spi.BatchStream;
import dev.nativesource.spi.PlatformThreads;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a library's calls off the carriers of virtual threads, for any backend and any driver. Each
 * method of the backend moves as a whole, so a call and the reading of its error text share a
 * thread.
 */
record UnpinnedLibrary(Backend.Library library) implements Backend.Library {
  @Override
  public Backend.Opened open(byte[] request) {
    return open(request, () -> false);
  }

  @Override
  public Backend.Opened open(byte[] request, BooleanSupplier cancelled) {
    Backend.Opened opened = PlatformThreads.call(() -> library.open(request, cancelled));
    return new Backend.Opened(new UnpinnedHandle(opened.handle()), opened.reply());
  }

  @Override
  public long fileFunction() {
    return library.fileFunction();
  }

  @Override
  public boolean isLost() {
    return library.isLost();
  }

  private record UnpinnedHandle(Backend.Handle handle) implements Backend.Handle {
    @Override
    public byte[] call(byte[] request) {
      return PlatformThreads.call(() -> handle.call(request));
    }

    @Override
    public byte[] callToTheEnd(byte[] request) {
      return PlatformThreads.call(() -> handle.callToTheEnd(request));
    }

    @Override
    public BatchStream read(byte[] request, BufferAllocator allocator) {
      return new MovedStream(
          PlatformThreads.call(() -> handle.read(request, allocator)), PlatformThreads::call);
    }

    /** The batches come from the caller's code, which may rely on its thread's locks and values. */
    @Override
    public void write(byte[] request, BatchStream batches) {
      if (PlatformThreads.isCurrentThreadVirtual()) {
        PlatformThreads.handOff(caller -> handle.write(request, new MovedStream(batches, caller)));
      } else {
        handle.write(request, batches);
      }
    }

    @Override
    public void close() {
      PlatformThreads.run(handle::close);
    }
  }

  /** A stream that does its work on another thread. */
  private record MovedStream(BatchStream stream, PlatformThreads.Runner thread)
      implements BatchStream {
    @Override
    public List<Field> fields() {
      return stream.fields();
    }

    @Override
    public @Nullable Batch next() {
      return thread.<@Nullable Batch>call(stream::next);
    }

    @Override
    public void close() {
      thread.call(
          () -> {
            stream.close();
            return true;
          });
    }
  }
}
