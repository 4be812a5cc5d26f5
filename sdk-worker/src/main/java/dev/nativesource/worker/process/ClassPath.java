package dev.nativesource.worker.process;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.internal.loading.ClassFiles;
import dev.nativesource.spi.Fault;
import java.io.File;
import java.net.URL;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Collects the jars that a worker needs from wherever this JVM has them. {@code java.class.path}
 * would not do: engines load the SDK through class loaders of their own, and Spring Boot from jars
 * inside its jar, which are copied out.
 */
final class ClassPath {
  private static final String BINDING = "dev.nativesource.ffm.FfmBackend";

  /** One class of each jar. A host has only one of Arrow's allocators. */
  private static final List<String> LANDMARKS =
      List.of(
          "dev.nativesource.worker.process.Parent",
          "dev.nativesource.spi.Backend",
          BINDING,
          "com.sun.jna.Native",
          "org.apache.arrow.vector.FieldVector",
          "org.apache.arrow.flatbuf.Message",
          "org.apache.arrow.memory.ArrowBuf",
          "org.apache.arrow.memory.netty.NettyAllocationManager",
          "org.apache.arrow.memory.unsafe.UnsafeAllocationManager",
          "io.netty.buffer.PooledByteBufAllocatorL",
          "io.netty.buffer.ByteBuf",
          "io.netty.util.ReferenceCounted",
          "com.fasterxml.jackson.annotation.JsonCreator",
          "com.fasterxml.jackson.core.JsonParser",
          "com.fasterxml.jackson.databind.ObjectMapper",
          "com.fasterxml.jackson.datatype.jsr310.JavaTimeModule",
          "com.google.flatbuffers.Table",
          "dev.nativesource.internal.wire.Messages",
          "com.sun.jna.Native",
          "org.slf4j.Logger");

  private ClassPath() {}

  static String of(String mainClass) {
    if (locate(BINDING).isEmpty()) {
      throw new Fault(
          ErrorCode.JVM_MISCONFIGURED,
          "dev.nativesource:nativesource-ffm is not on the class path");
    }
    return Stream.concat(LANDMARKS.stream(), Stream.of(mainClass))
        .flatMap(name -> locate(name).stream())
        .distinct()
        .map(Path::toString)
        .collect(Collectors.joining(File.pathSeparator));
  }

  /** It looks for the class file, because this JVM may be too old to load the class. */
  private static Optional<Path> locate(String className) {
    String resource = className.replace('.', '/') + ".class";
    URL found = ClassPath.class.getClassLoader().getResource(resource);
    return Optional.ofNullable(found).map(url -> ClassFiles.classPathEntry(url, resource));
  }
}
