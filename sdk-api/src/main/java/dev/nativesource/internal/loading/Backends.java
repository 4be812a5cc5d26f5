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
  /** A bundle that relocates Netty renames this constant too. */
  private static final String NO_UNSAFE = "io.netty.noUnsafe";

  private Backends() {}

  /**
   * Arrow's allocator needs Netty to use {@code Unsafe}, and from Java 25 on Netty does so only if
   * it is told to. It reads the property once, when it loads.
   */
  public static void prepareNetty() {
    System.getProperties().putIfAbsent(NO_UNSAFE, "false");
  }

  /** Throws a {@link Fault} with the cure if this JVM cannot load libraries. */
  public static void checkJvm(@Nullable Isolation isolation) {
    if (isolation == null) {
      checkArrow();
    } else {
      load(isolation);
    }
  }

  /** Returns the backend for this isolation, or the in-process one for null. */
  public static Backend load(@Nullable Isolation isolation) {
    checkArrow();
    return isolation == null
        ? service(Backend.class, "nativesource-ffm")
        : service(Isolator.class, "nativesource-worker").backend(isolation);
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
    Module arrow = ArrowBuf.class.getModule();
    if (!ByteBuffer.class.getModule().isOpen("java.nio", arrow)) {
      throw new Fault(
          ErrorCode.JVM_MISCONFIGURED,
          "Arrow needs access to java.nio. Start Java with --add-opens=java.base/java.nio="
              + (arrow.isNamed() ? arrow.getName() : "ALL-UNNAMED"));
    }
    // Whether Arrow can allocate depends on its allocator, on Netty's version and on the JDK's, so
    // try.
    try (var allocator = new RootAllocator()) {
      allocator.buffer(1).close();
    } catch (LinkageError | RuntimeException e) {
      throw new Fault(ErrorCode.JVM_MISCONFIGURED, "Arrow cannot allocate memory. " + cure(), e);
    }
  }

  private static String cure() {
    if (!System.getProperty("sun.misc.unsafe.memory.access", "allow").equals("allow")) {
      return "Start Java with --sun-misc-unsafe-memory-access=allow";
    }
    if (ArrowBuf.class.getModule().isNamed()) {
      return "Put arrow-memory-unsafe on the module path, in place of arrow-memory-netty";
    }
    return "Put arrow-memory-netty on the class path. If it is there, Netty has loaded without Unsafe: open a source before anything else uses Netty, or start Java with -D"
        + NO_UNSAFE
        + "=false";
  }
}
