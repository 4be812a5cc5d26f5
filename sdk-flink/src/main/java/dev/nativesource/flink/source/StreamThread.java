package dev.nativesource.flink.source;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.nativesource.NativeSource;
import dev.nativesource.flink.LibraryThread;
import dev.nativesource.stream.MicroBatchStream;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * Opens, calls and closes a stream on a thread of its own. Nothing can interrupt a stream's call,
 * and Flink's worker thread would not do, because a failover waits for it. Thread-safe.
 *
 * <p>Until the first call there is neither a thread nor a stream.
 */
final class StreamThread {
  private final Query query;
  private final Executor coordinator;
  private final ExecutorService thread =
      new ThreadPoolExecutor(
          1,
          1,
          0,
          SECONDS,
          new LinkedBlockingQueue<>(),
          LibraryThread::create,
          new ThreadPoolExecutor.DiscardPolicy());

  private volatile boolean closed;
  private @Nullable MicroBatchStream stream;

  StreamThread(Query query, Executor coordinator) {
    this.query = query;
    this.coordinator = coordinator;
  }

  /** Hands the result to the coordinator's thread, or throws the failure there. */
  <T> void call(Function<MicroBatchStream, T> call, Consumer<T> then) {
    thread.execute(
        () -> {
          if (closed) {
            return;
          }
          try {
            T result = call.apply(stream());
            report(() -> then.accept(result));
          } catch (RuntimeException | Error e) {
            report(() -> ExceptionUtils.rethrow(e));
          }
        });
  }

  void run(Consumer<MicroBatchStream> call) {
    call(
        open -> {
          call.accept(open);
          return true;
        },
        done -> {});
  }

  private MicroBatchStream stream() {
    if (stream == null) {
      try (NativeSource source = query.table().open()) {
        stream = query.scan(source).stream();
      }
    }
    return stream;
  }

  private void report(Runnable outcome) {
    if (!closed) {
      coordinator.execute(outcome);
    }
  }

  /**
   * Drops the calls that have not begun, and has the stream closed after the one in progress. The
   * short wait lets a stream that is not stuck close before a failover opens the next.
   */
  void close() {
    closed = true;
    thread.execute(
        () -> {
          if (stream != null) {
            stream.close();
          }
        });
    thread.shutdown();
    try {
      thread.awaitTermination(1, SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
