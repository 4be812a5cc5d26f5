package dev.nativesource.testlibrary;

import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** An executor that waits for its tasks when it is closed, on Java 17 too. */
public final class Threads extends ThreadPoolExecutor implements AutoCloseable {
  private Threads(int count, ThreadFactory factory) {
    super(count, count, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), factory);
  }

  public static Threads fixed(int count) {
    return new Threads(count, Executors.defaultThreadFactory());
  }

  /** Starts a thread for each task: a virtual one, if this Java has them. */
  public static Threads virtualThreadPerTask() {
    if (Runtime.version().feature() < 21) {
      return fixed(1 << 20);
    }
    try {
      Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
      Object factory =
          Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
      return new Threads(1 << 20, (ThreadFactory) factory);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Java 21 has virtual threads", e);
    }
  }

  @Override
  public void close() {
    shutdown();
    try {
      awaitTermination(Long.MAX_VALUE, TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      shutdownNow();
      Thread.currentThread().interrupt();
    }
  }
}
