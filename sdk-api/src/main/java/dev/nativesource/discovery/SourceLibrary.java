package dev.nativesource.discovery;

import dev.nativesource.internal.packaging.Digests;
import dev.nativesource.internal.packaging.PackageFile;
import dev.nativesource.spi.Fault;
import java.nio.file.Path;

/**
 * Where a source comes from.
 *
 * @param name the source's name, as its library spells it
 * @param file a shared library, or the package that holds one
 * @param isFileFormat whether its package asks Spark to use it as a file format
 */
public record SourceLibrary(String name, Path file, Form form, boolean isFileFormat) {
  /** Describes a source that no manifest calls a file format. */
  public SourceLibrary(String name, Path file, Form form) {
    this(name, file, form, false);
  }

  /** What kind of file provides a source. */
  public enum Form {
    LIBRARY,
    PACKAGE
  }

  /**
   * Returns its identity, a SHA-256 in hexadecimal. That is the digest of the file, or of a
   * package's manifest if the manifest has the digest of each library, as a jar's does.
   */
  public String sha256() {
    return Fault.report(
        name,
        "be loaded",
        () -> form == Form.PACKAGE ? PackageFile.identity(file) : Digests.sha256(file));
  }
}
