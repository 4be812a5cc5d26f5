package dev.nativesource.spi;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs calls into libraries on platform threads. Thread-safe.
 *
 * <p>A virtual thread keeps its carrier for as long as it is in native code. So it hands such work
 * to a pool, and waits. Any other thread just does the work. Either way the work is over when the
 * method returns, an interrupt of the caller interrupts it, and the caller gets what it throws.
 */
public final class PlatformThreads {
  private static final MethodHandle IS_VIRTUAL = findIsVirtual();

  private PlatformThreads() {}

  /** Has some thread do work, and waits for that. */
  public interface Runner {
    <T extends @Nullable Object> T call(Supplier<T> work);
  }

  public static boolean isCurrentThreadVirtual() {
    try {
      return (boolean) IS_VIRTUAL.invokeExact(Thread.currentThread());
    } catch (Throwable impossible) {
      throw new AssertionError(impossible);
    }
  }

  public static <T extends @Nullable Object> T call(Supplier<T> work) {
    return isCurrentThreadVirtual() ? new HandOff().<T>run(caller -> work.get()) : work.get();
  }

  public static void run(Runnable work) {
    call(
        () -> {
          work.run();
          return true;
        });
  }

  /** Runs work in the pool, whatever the caller is. The work can run steps back on the caller. */
  public static void handOff(Consumer<Runner> work) {
    new HandOff()
        .run(
            caller -> {
              work.accept(caller);
              return true;
            });
  }

  /** Returns whether a thread is interrupted, also while it has cleared its status to wait here. */
  public static boolean isInterrupted(Thread thread) {
    return thread.isInterrupted() || HandOff.holdsInterruptOf(thread);
  }

  private static MethodHandle findIsVirtual() {
    try {
      return MethodHandles.publicLookup()
          .findVirtual(Thread.class, "isVirtual", MethodType.methodType(boolean.class));
    } catch (ReflectiveOperationException onJava17) {
      return MethodHandles.dropArguments(
          MethodHandles.constant(boolean.class, false), 0, Thread.class);
    }
  }
}
