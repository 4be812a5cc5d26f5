package dev.nativesource.internal.messages;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.internal.files.FileFailure;
import dev.nativesource.internal.files.FileSession;
import dev.nativesource.io.FileIO;
import dev.nativesource.spi.Backend;
import dev.nativesource.spi.Batch;
import dev.nativesource.spi.BatchStream;
import dev.nativesource.spi.Fault;
import dev.nativesource.spi.PlatformThreads;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * Ties a handle's file requests to the calls that the host makes on it: it tells when they are
 * cancelled, and finds the host's exception behind a library's error. Thread-safe. A handle that
 * makes no request costs an entry in a map.
 */
public final class HandleFiles {
  private static final int REMEMBERED_FAILURES = 256;
  private static final Map<Long, HandleFiles> OPEN = new ConcurrentHashMap<>();
  private static final AtomicLong LAST_CONTEXT = new AtomicLong();

  final long context = LAST_CONTEXT.incrementAndGet();

  private final Backend.Library library;
  private final FileIO io;
  private final BooleanSupplier cancelled;
  private final @Nullable ClassLoader loader = Thread.currentThread().getContextClassLoader();

  private volatile @Nullable HostCall current;

  // These are guarded by this.
  private @Nullable FileSession session;
  private @Nullable Deque<FileFailure> failures;
  private @Nullable FileFailure failedRead;
  private @Nullable String output;
  private boolean outputFinished;
  private boolean closed;

  /** What a call into the library is for. */
  enum Purpose {
    WORK,
    /** It commits or aborts, so cancellation does not touch it. */
    SETTLE,
    /** It frees something, and may wait for threads that read ahead. So only reads are ended. */
    FREE
  }

  private static final class HostCall {
    final Thread caller = Thread.currentThread();
    final Purpose purpose;
    volatile boolean interrupted;

    HostCall(Purpose purpose) {
      this.purpose = purpose;
    }
  }

  private HandleFiles(Backend.Library library, FileIO io, BooleanSupplier cancelled) {
    this.library = library;
    this.io = io;
    this.cancelled = cancelled;
  }

  static HandleFiles open(Backend.Library library, FileIO io, BooleanSupplier cancelled) {
    var files = new HandleFiles(library, io, cancelled);
    OPEN.put(files.context, files);
    return files;
  }

  static @Nullable HandleFiles find(long context) {
    return OPEN.get(context);
  }

  /** Closes the files of every handle that has ended with its worker. */
  public static void closeLost() {
    OPEN.values().stream().filter(files -> files.library.isLost()).forEach(HandleFiles::close);
  }

  /** Returns null once the handle is closed. */
  synchronized @Nullable FileSession session() {
    if (session == null && !closed) {
      session = new FileSession(io, loader, () -> purpose() == Purpose.WORK && isCancelled());
    }
    return closed ? null : session;
  }

  /** An interrupt counts for the rest of its call, since a thread clears it while it waits. */
  boolean isCancelled() {
    HostCall call = current;
    if (call != null && PlatformThreads.isInterrupted(call.caller)) {
      call.interrupted = true;
    }
    return cancelled.getAsBoolean() || (call != null && call.interrupted);
  }

  /** Returns whether the library is being told to let go, so that nobody wants what it reads. */
  boolean isEnding() {
    return purpose() == Purpose.FREE;
  }

  private Purpose purpose() {
    HostCall call = current;
    return call == null ? Purpose.WORK : call.purpose;
  }

  /** Runs a call into the library. */
  <T extends @Nullable Object> T during(Purpose purpose, Supplier<T> call) {
    current = new HostCall(purpose);
    try {
      return call.get();
    } catch (Fault fault) {
      throw explain(fault);
    } finally {
      current = null;
    }
  }

  void free(Runnable call) {
    current = new HostCall(Purpose.FREE);
    try {
      call.run();
    } finally {
      current = null;
    }
  }

  BatchStream watch(BatchStream stream) {
    return new BatchStream() {
      @Override
      public List<Field> fields() {
        return stream.fields();
      }

      @Override
      public @Nullable Batch next() {
        try {
          return stream.next();
        } catch (Fault fault) {
          throw explain(fault);
        }
      }

      @Override
      public void close() {
        free(stream::close);
      }
    };
  }

  synchronized void remember(FileFailure failure) {
    if (failures == null) {
      failures = new ArrayDeque<>();
    }
    failures.addFirst(failure);
    if (failures.size() > REMEMBERED_FAILURES) {
      failures.removeLast();
    }
  }

  synchronized void noteFailedRead(FileFailure failure) {
    if (failedRead == null && !failure.isCancellation()) {
      failedRead = failure;
    }
  }

  /**
   * A library that drops the text of a failed read would make the store's failure look like damage
   * to the file. So its next error stands for that read too.
   */
  private synchronized Fault explain(Fault fault) {
    if (failures == null || fault.code() != ErrorCode.SOURCE_FAILED) {
      return fault;
    }
    String reason = fault.reason();
    FileFailure read = failedRead;
    failedRead = null;
    for (FileFailure failure : failures) {
      if (reason.contains(failure.text())) {
        return failure.isCancellation() && read != null
            ? blame(read, reason)
            : blame(failure, reason);
      }
    }
    return read == null ? fault : blame(read, reason);
  }

  private static Fault blame(FileFailure failure, String reason) {
    return failure.isCancellation()
        ? Fault.reported(ErrorCode.CANCELLED, reason, null)
        : Fault.reported(
            ErrorCode.FILE_ACCESS_FAILED,
            reason.contains(failure.text()) ? reason : reason + ", after: " + failure.text(),
            failure.thrown());
  }

  /** Names the file that the handle writes, which goes with the handle unless it is kept. */
  synchronized void writes(String location) {
    output = location;
  }

  synchronized void noteFinished(String location) {
    outputFinished |= location.equals(output);
  }

  synchronized void keepOutput() {
    output = null;
  }

  /** Closes what the library has left open. Later requests fail. */
  void close() {
    OPEN.remove(context);
    FileSession used;
    synchronized (this) {
      closed = true;
      used = session;
    }
    if (used != null) {
      used.close();
    }
  }

  /** Removes a file that was finished, but whose task did not commit. */
  void discardOutput() {
    FileSession used;
    String location;
    synchronized (this) {
      used = session;
      location = outputFinished ? output : null;
    }
    if (used != null && location != null) {
      used.discard(location);
    }
  }
}
