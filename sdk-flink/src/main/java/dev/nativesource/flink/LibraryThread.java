package dev.nativesource.flink;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Keeps a library's calls off the JobManager's threads, since nothing can interrupt them. */
public final class LibraryThread {
  private LibraryThread() {}

  /** Returns a thread that has not started, and that does not keep the process alive. */
  public static Thread create(Runnable work) {
    var thread = new Thread(work, "native-source-coordinator");
    thread.setDaemon(true);
    return thread;
  }

  /** Runs one piece of work on a new thread. */
  public static <T> CompletableFuture<T> call(Supplier<T> work) {
    return CompletableFuture.supplyAsync(work, task -> create(task).start());
  }
}
