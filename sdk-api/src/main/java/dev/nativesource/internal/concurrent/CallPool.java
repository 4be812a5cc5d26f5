package dev.nativesource.internal.concurrent;

import java.security.AccessController;
import java.security.PrivilegedAction;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The platform threads that call libraries for virtual ones, and file systems for libraries. Each
 * ends after five idle seconds.
 *
 * <p>Their number has no limit, because one call may be waiting for another. But a crowd of quick
 * calls must not get a thread each, so a large pool grows only while no thread comes free.
 */
public final class CallPool {
  private static final int LARGE = 256;
  private static final long PATIENCE_MILLIS = 2;
  private static final int FIRST_JAVA_WITHOUT_ACCESS_CONTROL = 24;

  private static final AtomicLong STARTED = new AtomicLong();
  private static final ReentrantLock GROWTH = new ReentrantLock(true);
  private static final BlockingQueue<Runnable> IDLE = new SynchronousQueue<>();
  private static final ThreadPoolExecutor POOL =
      new ThreadPoolExecutor(0, Integer.MAX_VALUE, 5, TimeUnit.SECONDS, IDLE, CallPool::newThread);

  private CallPool() {}

  public static void execute(Runnable work) {
    if (POOL.getPoolSize() < LARGE || !offerToIdleThread(work)) {
      POOL.execute(work);
    }
  }

  /** Runs some work at once and waits for all of it. An interrupt of the caller is passed on. */
  public static <T> List<Future<T>> invokeAll(List<Callable<T>> work) throws InterruptedException {
    return POOL.invokeAll(work);
  }

  private static boolean offerToIdleThread(Runnable work) {
    boolean interrupted = false;
    GROWTH.lock();
    try {
      while (true) {
        try {
          return IDLE.offer(work, PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    } finally {
      GROWTH.unlock();
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** A thread outlives the caller that starts it, so it must keep none of that caller's classes. */
  @SuppressWarnings("removal")
  private static Thread newThread(Runnable loop) {
    String name = "nativesource-call-" + STARTED.incrementAndGet();
    PrivilegedAction<Thread> create = () -> new Thread(null, loop, name, 0, false);
    // With access control, a thread remembers the class loaders on its creator's stack.
    Thread thread =
        Runtime.version().feature() < FIRST_JAVA_WITHOUT_ACCESS_CONTROL
            ? AccessController.doPrivileged(create)
            : create.run();
    thread.setContextClassLoader(null);
    thread.setDaemon(true);
    return thread;
  }
}
