package dev.nativesource.ffm;

import dev.nativesource.spi.Backend;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Builds {@code SparkDsHost}, which lives until the process ends. */
final class HostStruct {
  private static final Logger LOG = LoggerFactory.getLogger(HostStruct.class);
  private static final int SIZE = 24;

  private HostStruct() {}

  static long create(Backend.Host host) {
    long log = Native.voidCallback(2, a -> log(host, (int) a[0], a[1]));
    long isInterrupted = Native.callback(1, a -> isInterrupted(host, a[0]) ? 1 : 0);
    return Allocation.ofLongs(SIZE, log, isInterrupted).address();
  }

  private static void log(Backend.Host host, int level, long message) {
    try {
      host.log(level, Objects.requireNonNullElse(Native.string(message), ""));
    } catch (Throwable ignored) {
      // An exception would end the JVM, and the log that could report it is what failed.
    }
  }

  private static boolean isInterrupted(Backend.Host host, long taskAttemptId) {
    try {
      return host.isInterrupted(taskAttemptId);
    } catch (Throwable t) {
      LOG.warn("Could not tell whether task {} is cancelled", taskAttemptId, t);
      return false;
    }
  }
}
