package dev.nativesource.internal.loading;

import dev.nativesource.discovery.Discovery;
import dev.nativesource.discovery.SourceLibrary;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.internal.packaging.Digests;
import dev.nativesource.spi.Backend;
import dev.nativesource.spi.Fault;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The libraries of this process. None is ever unloaded. Thread-safe. */
public final class Libraries {
  /** By the real path of a library, or by the SHA-256 of a package. */
  private static final Map<String, Loaded> LOADED = new ConcurrentHashMap<>();

  private Libraries() {}

  /**
   * A library, with the file that it came from and that file's digest. For a package, that is the
   * package.
   */
  public record Loaded(
      Path file, SourceLibrary.Form form, String sha256, Backend.Library library) {}

  public static Loaded load(SourceLibrary source, Discovery discovery) {
    Path file = realPath(source.file());
    String sha256 = Digests.sha256(file);
    boolean packaged = source.form() == SourceLibrary.Form.PACKAGE;
    Loaded loaded =
        LOADED.computeIfAbsent(
            packaged ? sha256 : file.toString(),
            unused -> {
              Backend backend = Backends.load();
              Backend.Library library =
                  packaged
                      ? PackageLoader.load(backend, file, sha256, discovery.extractionDirectory())
                      : backend.load(file, new HostCallbacks());
              return new Loaded(file, source.form(), sha256, library);
            });
    if (!loaded.sha256().equals(sha256)) {
      throw new Fault(
          ErrorCode.INVALID_LIBRARY,
          file
              + " has changed since it was loaded, and a library is never unloaded. Restart the JVM, or put the new build at another path");
    }
    return new Loaded(file, loaded.form(), sha256, loaded.library());
  }

  /** Returns the library with this digest, if it is loaded. It prefers the copy at this path. */
  public static Optional<Loaded> loaded(String sha256, String file) {
    return LOADED.values().stream()
        .filter(loaded -> loaded.sha256().equals(sha256))
        .max(Comparator.comparing(loaded -> loaded.file().toString().equals(file)));
  }

  private static Path realPath(Path file) {
    try {
      return file.toRealPath();
    } catch (IOException e) {
      throw Digests.unreadable(file, e);
    }
  }
}
