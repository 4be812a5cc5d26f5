package dev.nativesource.internal.loading;

import dev.nativesource.discovery.Isolation;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.spi.Backend;
import dev.nativesource.spi.Fault;
import java.nio.ByteBuffer;
import java.util.ServiceLoader;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.RootAllocator;
import org.jspecify.annotations.Nullable;

/** Finds the backend, after the checks that turn a JVM's obscure failures into one sentence. */
public final class Backends {
  private static final int FFM_VERSION = 22;
  private static final String OPEN_NIO = "--add-opens=java.base/java.nio=ALL-UNNAMED";
  private static final String ALL_FLAGS =
      "--enable-native-access=ALL-UNNAMED "
          + OPEN_NIO
          + (Runtime.version().feature() > FFM_VERSION
              ? " --sun-misc-unsafe-memory-access=allow"
              : "");

  private Backends() {}

  /** Throws a {@link Fault} with the cure if this JVM cannot load libraries. */
  public static void checkJvm(@Nullable Isolation isolation) {
    if (isolation == null) {
      checkInProcess();
    } else {
      load(isolation);
    }
  }

  private static void checkInProcess() {
    int version = Runtime.version().feature();
    if (version < FFM_VERSION) {
      throw new Fault(
          ErrorCode.UNSUPPORTED_JAVA_VERSION,
          "native sources need Java "
              + FFM_VERSION
              + " or later, but this is Java "
              + version
              + ". Set JAVA_HOME to a newer JDK, or turn isolation on and give its workers one");
    }
    checkArrow();
  }

  /** Returns the backend for this isolation, or the in-process one for null. */
  public static Backend load(@Nullable Isolation isolation) {
    if (isolation == null) {
      checkInProcess();
      return service(Backend.class, "nativesource-ffm");
    }
    checkArrow();
    return service(Isolator.class, "nativesource-worker").backend(isolation);
  }

  private static <T> T service(Class<T> type, String artifact) {
    return ServiceLoader.load(type, type.getClassLoader())
        .findFirst()
        .orElseThrow(
            () ->
                new Fault(
                    ErrorCode.JVM_MISCONFIGURED,
                    "dev.nativesource:" + artifact + " is not on the class path"));
  }

  private static void checkArrow() {
    if (!ByteBuffer.class.getModule().isOpen("java.nio", ArrowBuf.class.getModule())) {
      throw new Fault(
          ErrorCode.JVM_MISCONFIGURED,
          "Arrow needs access to java.nio. Start Java with " + ALL_FLAGS);
    }
    // Whether Arrow can allocate depends on its allocator, on Netty's version and on the JDK's, so
    // try.
    try (var allocator = new RootAllocator()) {
      allocator.buffer(1).close();
    } catch (LinkageError | RuntimeException e) {
      throw new Fault(
          ErrorCode.JVM_MISCONFIGURED,
          "Arrow cannot allocate memory. Put arrow-memory-netty on the class path, and start Java with "
              + ALL_FLAGS,
          e);
    }
  }
}
