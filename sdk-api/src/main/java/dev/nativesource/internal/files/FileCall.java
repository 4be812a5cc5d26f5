package dev.nativesource.internal.files;

import static java.util.Objects.requireNonNull;

import dev.nativesource.internal.concurrent.CallPool;
import dev.nativesource.internal.concurrent.Failures;
import dev.nativesource.internal.concurrent.Work;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One call of a FileIO. It has a thread of its own, so that the library's thread can leave it
 * behind. Thread-safe.
 */
final class FileCall<T> {
  private static final long TICK_MILLIS = 20;

  private final CountDownLatch done = new CountDownLatch(1);
  private @Nullable T value;
  private @Nullable Throwable failure;

  /** The thread that is at the work, if any. Guarded by this. */
  private @Nullable Thread thread;

  /** Guarded by this. */
  private boolean unwanted;

  private FileCall() {}

  static <T> FileCall<T> start(Work<T> work, @Nullable ClassLoader loader) {
    var call = new FileCall<T>();
    CallPool.execute(() -> call.run(work, loader));
    return call;
  }

  private void run(Work<T> work, @Nullable ClassLoader loader) {
    Thread self = Thread.currentThread();
    try {
      self.setContextClassLoader(loader);
      runOn(self);
      value = work.run();
    } catch (Throwable t) {
      failure = t;
    } finally {
      runOn(null);
      self.setContextClassLoader(null);
      done.countDown();
    }
  }

  private synchronized void runOn(@Nullable Thread current) {
    thread = current;
    if (unwanted) {
      interrupt();
    }
  }

  synchronized void interrupt() {
    unwanted = true;
    if (thread != null) {
      thread.interrupt();
    }
  }

  boolean isDone() {
    return done.getCount() == 0;
  }

  /**
   * Waits until the work is done, and returns false if a condition holds before that. An interrupt
   * ends no wait by itself, but the condition sees it and the thread keeps it.
   */
  boolean await(BooleanSupplier stop) {
    while (!isDone()) {
      if (stop.getAsBoolean()) {
        return false;
      }
      boolean interrupted = Thread.interrupted();
      try {
        if (done.await(TICK_MILLIS, TimeUnit.MILLISECONDS)) {
          break;
        }
      } catch (InterruptedException e) {
        interrupted = true;
      } finally {
        if (interrupted) {
          Thread.currentThread().interrupt();
        }
      }
    }
    return true;
  }

  boolean await(Duration limit) {
    long start = System.nanoTime();
    return await(() -> hasPassed(limit, start));
  }

  static boolean hasPassed(Duration time, long sinceNanos) {
    return Duration.ofNanos(System.nanoTime() - sinceNanos).compareTo(time) > 0;
  }

  void awaitEnd() {
    await(() -> false);
  }

  /** Waits for as long as it takes, and throws what the work threw. */
  T result() throws IOException {
    awaitEnd();
    Failures.rethrow(failure);
    return requireNonNull(value, "the FileIO returned null");
  }

  /** Waits for as long as it takes, and returns null if the work failed. */
  @Nullable T resultIfAny() {
    awaitEnd();
    return value;
  }
}
