package dev.nativesource.internal.check.suite;

import dev.nativesource.worker.process.Daemons;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;

/** Runs work on new threads of the operating system. */
final class Threads {
  private Threads() {}

  static <T> T call(Supplier<T> work) {
    return callAll(List.of(work)).get(0);
  }

  static void run(Runnable work) {
    call(
        () -> {
          work.run();
          return true;
        });
  }

  /** Waits for all of them, and then throws the first failure. */
  static <T> List<T> callAll(List<Supplier<T>> work) {
    List<CompletableFuture<T>> results =
        work.stream()
            .map(one -> CompletableFuture.supplyAsync(one, task -> Daemons.start("check", task)))
            .toList();
    return join(
        CompletableFuture.allOf(results.toArray(CompletableFuture<?>[]::new))
            .thenApply(done -> results.stream().map(CompletableFuture::join).toList()));
  }

  /** Waits for a result, and throws a failure as it was thrown. */
  static <T> T join(CompletableFuture<T> result) {
    try {
      return result.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }
}
