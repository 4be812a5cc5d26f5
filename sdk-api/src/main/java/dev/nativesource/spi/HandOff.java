package dev.nativesource.spi;

import dev.nativesource.internal.concurrent.CallPool;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One piece of work, which a thread of the {@link CallPool} does while its caller waits. */
final class HandOff implements PlatformThreads.Runner {
  /** An interrupted thread cannot wait, so a caller's status is kept here while it does. */
  private static final Set<Thread> INTERRUPTED = ConcurrentHashMap.newKeySet();

  private final Thread caller = Thread.currentThread();

  /** What the caller is to run, and last of all the finished work. */
  private final BlockingQueue<Runnable> steps = new LinkedBlockingQueue<>();

  /** The thread that is at the work, if any. Guarded by this. */
  private @Nullable Thread helper;

  /** Guarded by this. */
  private boolean ended;

  static boolean holdsInterruptOf(Thread thread) {
    return INTERRUPTED.contains(thread);
  }

  <T extends @Nullable Object> T run(Function<PlatformThreads.Runner, T> work) {
    var result = new Outcome<T>(() -> work.apply(this));
    ClassLoader loader = caller.getContextClassLoader();
    CallPool.execute(() -> help(result, loader));
    for (Runnable step = nextStep(); !step.equals(result); step = nextStep()) {
      step.run();
    }
    if (result.failure != null) {
      continueStackTrace(result.failure);
    }
    return result.get();
  }

  private void help(Runnable work, @Nullable ClassLoader loader) {
    Thread self = Thread.currentThread();
    self.setContextClassLoader(loader);
    begin(self);
    work.run();
    self.setContextClassLoader(null);
    end(work);
  }

  private synchronized void begin(Thread self) {
    helper = self;
    if (PlatformThreads.isInterrupted(caller)) {
      self.interrupt();
    }
  }

  private synchronized void end(Runnable work) {
    helper = null;
    ended = true;
    steps.add(work);
  }

  private synchronized void interruptHelper() {
    if (helper != null) {
      helper.interrupt();
    }
  }

  private Runnable nextStep() {
    while (true) {
      try {
        Runnable step = steps.take();
        if (INTERRUPTED.contains(caller)) {
          caller.interrupt();
          INTERRUPTED.remove(caller);
        }
        return step;
      } catch (InterruptedException e) {
        INTERRUPTED.add(caller);
        interruptHelper();
      }
    }
  }

  @Override
  public <T extends @Nullable Object> T call(Supplier<T> step) {
    var result = new Outcome<T>(step);
    synchronized (this) {
      if (ended) {
        throw new IllegalStateException("The caller is not waiting any more");
      }
      steps.add(result);
    }
    return result.get();
  }

  /** Replaces the pool's frames with the caller's, as if one thread had done it all. */
  private static void continueStackTrace(Throwable failure) {
    StackTraceElement[] frames = failure.getStackTrace();
    for (int i = 0; i < frames.length; i++) {
      if (frames[i].getClassName().equals(HandOff.class.getName())
          && frames[i].getMethodName().equals("help")) {
        failure.setStackTrace(
            Stream.concat(
                    Arrays.stream(frames, 0, i),
                    Arrays.stream(new Throwable().getStackTrace()).skip(1))
                .toArray(StackTraceElement[]::new));
        return;
      }
    }
  }

  /** Unlike a future, it gives back exactly what was thrown, and an interrupt ends no wait. */
  private static final class Outcome<T extends @Nullable Object> implements Runnable {
    private final Supplier<T> work;
    private final CompletableFuture<Supplier<T>> done = new CompletableFuture<>();
    private @Nullable Throwable failure;

    Outcome(Supplier<T> work) {
      this.work = work;
    }

    @Override
    public void run() {
      try {
        T value = work.get();
        done.complete(() -> value);
      } catch (Throwable t) {
        failure = t;
        done.complete(
            () -> {
              throw Outcome.<RuntimeException>asIs(t);
            });
      }
    }

    T get() {
      return done.join().get();
    }

    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    private static <E extends Throwable> E asIs(Throwable failure) throws E {
      throw (E) failure;
    }
  }
}
