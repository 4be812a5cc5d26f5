package dev.nativesource.discovery;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How to run libraries outside this process. Immutable and thread-safe. It needs {@code
 * nativesource-worker} on the class path.
 *
 * <p>Each library gets two worker JVMs, which start when they are first needed. One plans and
 * commits, and the other runs the tasks, so that a write can still be aborted or retried after a
 * task has crashed. Callers with equal settings share them.
 */
public final class Isolation {
  private static final Isolation DEFAULT = new Isolation(null, Duration.ofSeconds(30), false);

  private final @Nullable Path javaHome;
  private final Duration graceTime;
  private final boolean oneWorker;

  private Isolation(@Nullable Path javaHome, Duration graceTime, boolean oneWorker) {
    this.javaHome = javaHome;
    this.graceTime = graceTime;
    this.oneWorker = oneWorker;
  }

  /** Runs libraries in workers on this JVM's own JDK, with a grace time of 30 seconds. */
  public static Isolation inWorker() {
    return DEFAULT;
  }

  /** Runs the workers on another Java than this JVM's own, of version 17 or later. */
  public Isolation withJavaHome(Path directory) {
    return new Isolation(directory.toAbsolutePath(), graceTime, oneWorker);
  }

  /**
   * Sets how long a call may go on once its task is cancelled or closed. After that its worker is
   * killed, and the other calls in that worker fail. A write's commit and abort have no limit.
   */
  public Isolation withGraceTime(Duration time) {
    if (time.isNegative() || time.isZero()) {
      throw new IllegalArgumentException("expected a positive grace time but found " + time);
    }
    return new Isolation(javaHome, time, oneWorker);
  }

  /**
   * Plans and runs tasks in one worker. That saves a JVM, and suits a library whose handles share
   * memory. But a task that crashes then takes the open writers and streams with it.
   */
  public Isolation withOneWorker() {
    return new Isolation(javaHome, graceTime, true);
  }

  public Optional<Path> javaHome() {
    return Optional.ofNullable(javaHome);
  }

  public Duration graceTime() {
    return graceTime;
  }

  public boolean hasOneWorker() {
    return oneWorker;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Isolation that
        && Objects.equals(javaHome, that.javaHome)
        && graceTime.equals(that.graceTime)
        && oneWorker == that.oneWorker;
  }

  @Override
  public int hashCode() {
    return Objects.hash(javaHome, graceTime, oneWorker);
  }

  @Override
  public String toString() {
    return "Isolation[%s, grace time %s%s]"
        .formatted(
            Objects.toString(javaHome, "this JDK"), graceTime, oneWorker ? ", one worker" : "");
  }
}
