package dev.nativesource.internal.check.suite;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/**
 * The thread that loads the library. Some allocators take it for the process's main thread and
 * crash after its end, so it lives until the one check that is about that.
 */
final class LoadingThread {
  /**
   * The system's thread outlasts Java's by a moment, in which it runs the library's destructors.
   */
  private static final Duration AFTERLIFE = Duration.ofMillis(100);

  private final ExecutorService executor =
      Executors.newSingleThreadExecutor(
          work -> {
            var thread = new Thread(work, "nativesource-check-loader");
            thread.setDaemon(true);
            return thread;
          });

  <T> T call(Supplier<T> work) {
    return Threads.join(CompletableFuture.supplyAsync(work, executor));
  }

  /** Lets the thread end, without waiting for it. */
  void dismiss() {
    executor.shutdown();
  }

  void end() {
    dismiss();
    do {
      LockSupport.parkNanos(AFTERLIFE.toNanos());
    } while (!executor.isTerminated());
    LockSupport.parkNanos(AFTERLIFE.toNanos());
  }
}
