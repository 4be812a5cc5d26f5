package dev.nativesource.worker.guest;

import static java.util.Objects.requireNonNull;

import dev.nativesource.internal.loading.Backends;
import dev.nativesource.spi.Backend;
import java.nio.file.Path;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.jspecify.annotations.Nullable;

/** What the sessions of a worker share. Thread-safe. */
final class Guest {
  /** It has no limit. A batch counts against the reader's allocator once it is in the host. */
  final BufferAllocator allocator = new RootAllocator();

  final RemoteHost host = new RemoteHost();
  private volatile Backend.@Nullable Library library;

  /** Returns the address of the function for files. */
  long load(Path file) {
    Backend backend = Backends.load(null);
    // Into a pipe, C would keep its last lines in a buffer that a crash discards.
    backend.flushEachLine();
    library = backend.load(file, host);
    return library.fileFunction();
  }

  Backend.Library library() {
    return requireNonNull(library);
  }
}
