package dev.nativesource.internal.loading;

import dev.nativesource.discovery.Discovery;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.internal.packaging.ClassPathRoot;
import dev.nativesource.spi.Fault;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Path;
import java.util.Optional;
import java.util.zip.ZipException;

/** Makes this JVM's classes available to a worker. */
public final class ClassFiles {
  private ClassFiles() {}

  /** Returns a jar or directory with the resource that a class loader has found at a URL. */
  public static Path classPathEntry(URL found, String resource) {
    var root = new ClassPathRoot(found, resource);
    try {
      Optional<Path> directory = root.localDirectory();
      return directory.isPresent()
          ? directory.get()
          : root.toJar(Discovery.standard().extractionDirectory());
    } catch (ZipException e) {
      throw new Fault(
          ErrorCode.JVM_MISCONFIGURED,
          "a worker needs its classes in jars or directories, but found " + found,
          e);
    } catch (IOException e) {
      throw new Fault(
          ErrorCode.JVM_MISCONFIGURED,
          "cannot copy %s for a worker: %s. Choose another directory with the property nativesource.extractionDirectory"
              .formatted(root, e),
          e);
    }
  }
}
