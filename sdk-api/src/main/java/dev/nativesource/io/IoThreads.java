package dev.nativesource.io;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Threads for work that a file system's caller cannot do on its own thread. */
final class IoThreads {
  static final ExecutorService POOL = Executors.newCachedThreadPool(IoThreads::create);

  private IoThreads() {}

  private static Thread create(Runnable work) {
    var thread = new Thread(null, work, "nativesource-io", 0, false);
    thread.setContextClassLoader(null);
    thread.setDaemon(true);
    return thread;
  }
}
