package dev.nativesource.worker.process;

/** Starts threads that never keep a JVM alive. */
public final class Daemons {
  private Daemons() {}

  public static Thread start(String name, Runnable work) {
    // The thread outlives the task that happens to start it, and must keep nothing of that.
    var thread = new Thread(null, work, "nativesource-worker-" + name, 0, false);
    thread.setContextClassLoader(Daemons.class.getClassLoader());
    thread.setDaemon(true);
    thread.start();
    return thread;
  }
}
