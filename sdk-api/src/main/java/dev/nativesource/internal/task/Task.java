package dev.nativesource.internal.task;

import dev.nativesource.TaskContext;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.spi.Fault;
import dev.nativesource.spi.PlatformThreads;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One partition reader's or data writer's share of a task, from before its open until its close.
 */
public final class Task {
  private final TaskContext context;
  private final long id;
  private final BooleanSupplier cancelled;
  private volatile @Nullable Thread caller;
  private volatile boolean reported;

  private Task(TaskContext context, BooleanSupplier cancelled) {
    this.context = context;
    this.id = context.taskAttemptId().orElseGet(Tasks::issueId);
    this.cancelled = cancelled;
  }

  public static Task start(TaskContext context, BooleanSupplier cancelled) {
    var task = new Task(context, cancelled);
    Tasks.add(task);
    return task;
  }

  /** Returns the context as the library gets it, which always has an id. */
  public TaskContext context() {
    return new TaskContext(
        context.stageId(),
        context.stageAttemptNumber(),
        context.partitionId(),
        context.attemptNumber(),
        OptionalLong.of(id));
  }

  /**
   * Runs a call into the library, unless the task is cancelled. A library may answer cancellation
   * with any error, so a failure of a cancelled task is reported as the cancellation.
   */
  public <T extends @Nullable Object> T run(Supplier<T> call) {
    caller = Thread.currentThread();
    try {
      checkNotCancelled();
      return call.get();
    } catch (Fault fault) {
      throw fault.isReported() && isCancelled() ? cancellation(fault) : fault;
    } finally {
      caller = null;
    }
  }

  public void checkNotCancelled() {
    if (isCancelled()) {
      throw cancellation(null);
    }
  }

  /**
   * Returns whether the task is cancelled. If so it stays that, also once an interrupt is cleared.
   */
  public boolean staysCancelled() {
    if (isCancelled()) {
      markReported();
    }
    return reported;
  }

  /** Makes {@code is_interrupted} true. */
  public void end() {
    Tasks.remove(this);
  }

  long id() {
    return id;
  }

  boolean isCancelled() {
    Thread thread = caller;
    return reported
        || cancelled.getAsBoolean()
        || (thread != null && PlatformThreads.isInterrupted(thread));
  }

  /** Once a library has been told, it may have cut its work short, so the task stays cancelled. */
  void markReported() {
    reported = true;
  }

  private static Fault cancellation(@Nullable Fault cause) {
    return new Fault(ErrorCode.CANCELLED, "the task was cancelled", cause);
  }
}
