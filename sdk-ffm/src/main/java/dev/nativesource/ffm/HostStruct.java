package dev.nativesource.ffm;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.nativesource.spi.Backend;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Builds {@code SparkDsHost}, which lives until the process ends. */
final class HostStruct {
  private static final Logger LOG = LoggerFactory.getLogger(HostStruct.class);
  private static final FunctionDescriptor LOG_TYPE = FunctionDescriptor.ofVoid(JAVA_INT, JAVA_LONG);
  private static final FunctionDescriptor IS_INTERRUPTED_TYPE =
      FunctionDescriptor.of(JAVA_BOOLEAN, JAVA_LONG);

  private HostStruct() {}

  static MemorySegment create(Backend.Host host) {
    MemorySegment struct = Arena.global().allocate(JAVA_LONG, 3);
    struct.setAtIndex(JAVA_LONG, 0, struct.byteSize());
    struct.setAtIndex(ADDRESS, 1, callback("log", LOG_TYPE, host));
    struct.setAtIndex(ADDRESS, 2, callback("isInterrupted", IS_INTERRUPTED_TYPE, host));
    return struct;
  }

  private static MemorySegment callback(
      String name, FunctionDescriptor descriptor, Backend.Host host) {
    MethodType type = descriptor.toMethodType().insertParameterTypes(0, Backend.Host.class);
    return Native.upcall(
        Native.findStatic(MethodHandles.lookup(), name, type).bindTo(host), descriptor);
  }

  static void log(Backend.Host host, int level, long message) {
    try {
      host.log(level, Objects.requireNonNullElse(Native.string(message), ""));
    } catch (Throwable ignored) {
      // An exception would end the JVM, and the log that could report it is what failed.
    }
  }

  static boolean isInterrupted(Backend.Host host, long taskAttemptId) {
    try {
      return host.isInterrupted(taskAttemptId);
    } catch (Throwable t) {
      LOG.warn("Could not tell whether task {} is cancelled", taskAttemptId, t);
      return false;
    }
  }
}
