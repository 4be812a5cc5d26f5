package dev.nativesource.internal.files;

import dev.nativesource.internal.concurrent.Work;
import dev.nativesource.io.FileIO;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes one handle's calls of a FileIO, and decides when to give up on them. Thread-safe. */
final class FileCalls {
  private static final Logger LOG = LoggerFactory.getLogger(FileCalls.class);

  /** How long a handle waits at its end for calls that were given up, and for what follows them. */
  private static final Duration LAST_WAIT = Duration.ofSeconds(1);

  private final FileIO io;
  private final @Nullable ClassLoader loader;

  /** Calls that nobody waits for. Guarded by this. */
  private final List<FileCall<?>> leftBehind = new ArrayList<>();

  interface Step {
    void run() throws IOException;
  }

  interface Release<T> {
    void accept(T resource) throws IOException;
  }

  FileCalls(FileIO io, @Nullable ClassLoader loader) {
    this.io = io;
    this.loader = loader;
  }

  <T> FileCall<T> start(Work<T> work, BooleanSupplier unwanted) throws IOException {
    if (unwanted.getAsBoolean()) {
      throw new FileFailure.Unwanted();
    }
    return FileCall.start(work, loader);
  }

  FileCall<Boolean> startStep(Step step, BooleanSupplier unwanted) throws IOException {
    return start(
        () -> {
          step.run();
          return true;
        },
        unwanted);
  }

  /** Returns a call's result, unless it is unwanted or takes the whole stall timeout. */
  <T> T await(FileCall<T> call, BooleanSupplier unwanted) throws IOException {
    long start = System.nanoTime();
    return await(call, unwanted, () -> start);
  }

  /**
   * Returns a call's result, unless it is unwanted or stalls.
   *
   * @param progress the {@link System#nanoTime} of the last sign of life
   */
  <T> T await(FileCall<T> call, BooleanSupplier unwanted, LongSupplier progress)
      throws IOException {
    try {

      if (call.await(
          () ->
              unwanted.getAsBoolean()
                  || FileCall.hasPassed(io.stallTimeout(), progress.getAsLong()))) {
        return call.result();
      }
      throw unwanted.getAsBoolean()
          ? new FileFailure.Unwanted()
          : new IOException("it has stalled for " + io.stallTimeout().toMillis() + " ms");
    } finally {
      if (!call.isDone()) {
        call.interrupt();
        leaveBehind(call);
      }
    }
  }

  /** Opens something, and releases it if it comes when nobody waits for it any more. */
  <T> T acquire(String location, Work<T> work, BooleanSupplier unwanted, Release<T> release)
      throws IOException {
    FileCall<T> call = start(work, unwanted);
    try {
      return await(call, unwanted);
    } catch (IOException | RuntimeException | Error e) {
      cleanUp(
          location,
          () -> {
            T late = call.resultIfAny();
            if (late != null) {
              release.accept(late);
            }
          });
      throw e;
    }
  }

  /** Starts to free something. That is never interrupted, and its failure is only logged. */
  FileCall<?> cleanUp(String location, Step step) {
    FileCall<?> call =
        FileCall.start(
            () -> {
              try {
                step.run();
              } catch (IOException | RuntimeException | Error e) {
                LOG.warn("Could not clean up after {}", location, e);
              }
              return true;
            },
            loader);
    leaveBehind(call);
    return call;
  }

  /** Frees something, and waits for that unless it stalls. */
  void cleanUpAndWait(String location, Step step) {
    cleanUp(location, step).await(io.stallTimeout());
  }

  private synchronized void leaveBehind(FileCall<?> call) {
    leftBehind.removeIf(FileCall::isDone);
    leftBehind.add(call);
  }

  /** Gives the calls that still run a moment to end. */
  void drain() {
    List<FileCall<?>> calls;
    synchronized (this) {
      calls = List.copyOf(leftBehind);
    }
    long start = System.nanoTime();
    calls.forEach(call -> call.await(() -> FileCall.hasPassed(LAST_WAIT, start)));
  }
}
