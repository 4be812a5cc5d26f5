package dev.nativesource.flink;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReference;

/** How a test steers a {@link SteeredJob}. The cluster is in this JVM, so tasks see it too. */
final class Controls {
  static final int SUBTASKS = 4;
  static volatile Controls current = new Controls();

  /** A place where a job can fail. */
  enum Mishap {
    WHILE_READING,
    /** After the writers have finished their parts, and before the checkpoint is complete. */
    DURING_SNAPSHOT,
    /** It aborts the checkpoint, and the job goes on. */
    WHILE_STORING_STATE,
    BEFORE_COMMIT,
    AFTER_COMMIT
  }

  /** How many more rows each reader may emit. */
  final AtomicLongArray allowance = new AtomicLongArray(SUBTASKS);

  /** The readers that have reached the end of their input. */
  final Set<Integer> exhausted = ConcurrentHashMap.newKeySet();

  /** How many readers are open. */
  final AtomicInteger readers = new AtomicInteger();

  private final AtomicReference<Mishap> armed = new AtomicReference<>();

  /** Returns new controls, for the job that starts next. */
  static Controls install() {
    current = new Controls();
    return current;
  }

  /** Returns a future after which a reader should look at its controls again. */
  static CompletableFuture<Void> soon() {
    return new CompletableFuture<Void>().completeOnTimeout(null, 5, MILLISECONDS);
  }

  void arm(Mishap mishap) {
    armed.set(mishap);
  }

  boolean isArmed() {
    return armed.get() != null;
  }

  /** Throws once, if this mishap is the armed one. */
  void reach(Mishap place) {
    if (armed.compareAndSet(place, null)) {
      throw new IllegalStateException("A planned failure " + place);
    }
  }
}
