package dev.nativesource.spi;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ServiceLoader;
import java.util.function.BooleanSupplier;
import org.apache.arrow.memory.BufferAllocator;

/** One way to reach libraries, found with {@link ServiceLoader}. Thread-safe. */
public interface Backend {
  /** The longest reply that a library may send. */
  int MAX_REPLY_BYTES = 256 << 20;

  /** Loads a library for good. The API asks again only for one that is lost. */
  Library load(Path file, Host host);

  /** Loads a library in a way that a backend may end by force once its task is cancelled. */
  default Library load(Path file, Host host, BooleanSupplier cancelled) {
    return load(file, host);
  }

  /**
   * Has C's standard output written at each line's end, in a process that only serves a library.
   */
  default void flushEachLine() {}

  /** What a library may ask of its host. Any thread may call them. */
  interface Host {
    void log(int level, String message);

    boolean isInterrupted(long taskAttemptId);

    /**
     * Answers a request of {@code NativeSourceFileCall} with the bytes of its reply.
     *
     * @throws IOException if it cannot reply
     */
    byte[] accessFiles(long context, byte[] request, FileBuffers buffers) throws IOException;

    /** Tells that a worker has ended, after its library has begun to say that it is lost. */
    default void noteLoss() {}
  }

  /** A loaded library. Thread-safe. */
  interface Library {
    /** Returns the address, in the library's process, that leads to {@link Host#accessFiles}. */
    long fileFunction();

    /** Calls {@code spark_ds_open}. */
    Opened open(byte[] request);

    /**
     * Opens a handle whose calls a backend may end by force once their task is cancelled. Only the
     * calling thread asks the condition.
     */
    default Opened open(byte[] request, BooleanSupplier cancelled) {
      return open(request);
    }

    /** Returns whether its process has ended, so that every call fails with WORKER_LOST. */
    default boolean isLost() {
      return false;
    }
  }

  /** A new handle, which the caller owns, and the reply that came with it. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared, and a copy would serve nobody.
  record Opened(Handle handle, byte[] reply) {}

  /** An object in a library. The API sees to it that calls on it and its stream never overlap. */
  interface Handle {
    /** Calls {@code spark_ds_call}. */
    byte[] call(byte[] request);

    /** Makes a call that is never ended by force, even if its thread is interrupted. */
    default byte[] callToTheEnd(byte[] request) {
      return call(request);
    }

    /** Calls {@code spark_ds_stream} for its {@code out}. Batches count against the allocator. */
    BatchStream read(byte[] request, BufferAllocator allocator);

    /**
     * Calls {@code spark_ds_stream} with plain batches for its {@code in}. It is done with each
     * batch before it asks for the next. If they throw, so does this, whatever the library answers.
     */
    void write(byte[] request, BatchStream batches);

    /** Calls {@code spark_ds_close}. The API calls it once, after it has closed the stream. */
    void close();
  }
}
