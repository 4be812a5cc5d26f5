package dev.nativesource.ffm;

import dev.nativesource.spi.Backend;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A {@code SparkDsHost} and the function for its files, which live until the process ends. */
record HostStruct(long address, long fileFunction) {
  private static final Logger LOG = LoggerFactory.getLogger(HostStruct.class);
  private static final int SIZE = 24;

  static HostStruct create(Backend.Host host) {
    long log = Native.voidCallback(2, a -> log(host, (int) a[0], () -> Native.string(a[1])));
    long isInterrupted = Native.callback(1, a -> isInterrupted(host, a[0]) ? 1 : 0);
    return new HostStruct(
        Allocation.ofLongs(SIZE, log, isInterrupted).address(), FileFunction.create(host));
  }

  static void log(Backend.Host host, int level, Supplier<@Nullable String> message) {
    try {
      host.log(level, Objects.requireNonNullElse(message.get(), ""));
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
