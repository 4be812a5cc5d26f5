package dev.nativesource.cli;

import dev.nativesource.Cancellation;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Turns Ctrl-C into a cancellation, and keeps the JVM alive until the work has been aborted. */
final class Interrupt implements AutoCloseable {
  /** A library that ignores the cancellation must not keep the process from ending. */
  private static final long GRACE_SECONDS = 10;

  private final Cancellation signal = new Cancellation();
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();

  Interrupt() {
    Runtime.getRuntime().addShutdownHook(new Thread(this::cancelAndWait));
  }

  private void cancelAndWait() {
    signal.cancel();
    ended.completeOnTimeout(false, GRACE_SECONDS, TimeUnit.SECONDS).join();
  }

  Cancellation signal() {
    return signal;
  }

  @Override
  public void close() {
    ended.complete(true);
  }
}
