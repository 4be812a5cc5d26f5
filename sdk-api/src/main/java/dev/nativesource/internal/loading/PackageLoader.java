package dev.nativesource.internal.loading;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.internal.packaging.PackageFile;
import dev.nativesource.spi.Backend;
import dev.nativesource.spi.Fault;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/**
 * Loads packages that agree on the libraries they carry. The system's loader keeps one library for
 * each name, and would silently give a later package the build that an earlier one brought.
 */
final class PackageLoader {
  /** By file name. Guarded by the class. */
  private static final Map<String, Carried> CARRIED = new HashMap<>();

  private record Carried(Path carrier, long checksum) {}

  private PackageLoader() {}

  static synchronized Backend.Library load(
      Backend backend, Path file, String sha256, Path extractionDirectory) {
    PackageFile.Extracted extracted = PackageFile.read(file).extract(extractionDirectory, sha256);
    for (var needed : extracted.carried().entrySet()) {
      Carried earlier = CARRIED.get(needed.getKey());
      if (earlier != null && earlier.checksum() != needed.getValue()) {
        throw new Fault(
            ErrorCode.PACKAGE_CONFLICT,
            "%s carries %s, but another build of that is loaded from %s. Package both with the same build, or use another JVM"
                .formatted(file, needed.getKey(), earlier.carrier()));
      }
    }
    Backend.Library library = backend.load(extracted.library(), new HostCallbacks());
    extracted.carried().forEach((name, crc) -> CARRIED.putIfAbsent(name, new Carried(file, crc)));
    return library;
  }
}
