package dev.nativesource.internal.loading;

import dev.nativesource.discovery.Discovery;
import dev.nativesource.discovery.Isolation;
import dev.nativesource.discovery.SourceLibrary;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.internal.packaging.Digests;
import dev.nativesource.spi.Backend;
import dev.nativesource.spi.Fault;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The libraries of this process and of its workers. None is ever unloaded. Thread-safe. */
public final class Libraries {
  private static final Map<Key, Loaded> LOADED = new ConcurrentHashMap<>();

  /** The identity is the real path of a library, or the SHA-256 of a package. */
  private record Key(String identity, @Nullable Isolation isolation) {}

  private Libraries() {}

  /** What a handle is for. Isolation may give each role a process of its own. */
  public enum Role {
    PLANNING,
    TASKS
  }

  /**
   * A library, with the file that it came from and that file's digest. For a package, that is the
   * package.
   *
   * @param isolation null for a library in this process
   */
  public record Loaded(
      Path file,
      SourceLibrary.Form form,
      String sha256,
      @Nullable Isolation isolation,
      Supplier<Backend.Library> planning,
      Supplier<Backend.Library> tasks) {
    /** Returns the library, in a fresh worker if the last one was lost. */
    public Backend.Library library(Role role) {
      return (role == Role.PLANNING ? planning : tasks).get();
    }
  }

  /** Loads a library for one role now, and for the other when that is asked for. */
  public static Loaded load(SourceLibrary source, Discovery discovery, Role role) {
    Path file = realPath(source.file());
    String sha256 = Digests.sha256(file);
    Isolation isolation = discovery.isolation().orElse(null);
    boolean packaged = source.form() == SourceLibrary.Form.PACKAGE;
    Path extractionDirectory = discovery.extractionDirectory();
    Supplier<Backend.Library> loader =
        () -> {
          requireSameBuild(file, sha256, Digests.sha256(file));
          Backend backend = Backends.load(isolation);
          if (!packaged) {
            return backend.load(file, new HostCallbacks());
          }
          return isolation == null
              ? PackageLoader.load(backend, file, sha256, extractionDirectory)
              : PackageLoader.loadAlone(backend, file, sha256, extractionDirectory);
        };
    Loaded loaded =
        LOADED.computeIfAbsent(
            new Key(packaged ? sha256 : file.toString(), isolation),
            unused -> {
              var planning = new Slot(loader);
              var tasks =
                  isolation == null || isolation.hasOneWorker() ? planning : new Slot(loader);
              var first = new Loaded(file, source.form(), sha256, isolation, planning, tasks);
              // A file that cannot be loaded is not remembered, so that it can be repaired.
              first.library(role);
              return first;
            });
    requireSameBuild(file, loaded.sha256(), sha256);
    return new Loaded(file, loaded.form(), sha256, isolation, loaded.planning(), loaded.tasks());
  }

  /**
   * Returns the library with this digest, if it is loaded with just this isolation. It prefers the
   * copy at this path.
   */
  public static Optional<Loaded> loaded(String sha256, String file, @Nullable Isolation isolation) {
    return LOADED.values().stream()
        .filter(loaded -> loaded.sha256().equals(sha256))
        .filter(loaded -> Objects.equals(loaded.isolation(), isolation))
        .max(Comparator.comparing(loaded -> loaded.file().toString().equals(file)));
  }

  private static void requireSameBuild(Path file, String loaded, String found) {
    if (!loaded.equals(found)) {
      throw new Fault(
          ErrorCode.INVALID_LIBRARY,
          file
              + " has changed since it was loaded, and a library is never unloaded. Restart the JVM, or put the new build at another path");
    }
  }

  private static Path realPath(Path file) {
    try {
      return file.toRealPath();
    } catch (IOException e) {
      throw Digests.unreadable(file, e);
    }
  }

  /** Loads a library at its first use, and again whenever it has been lost. */
  private static final class Slot implements Supplier<Backend.Library> {
    private final ReentrantLock lock = new ReentrantLock();
    private final Supplier<Backend.Library> loader;
    private Backend.@Nullable Library library;

    Slot(Supplier<Backend.Library> loader) {
      this.loader = loader;
    }

    @Override
    public Backend.Library get() {
      lock.lock();
      try {
        if (library == null || library.isLost()) {
          library = loader.get();
        }
        return library;
      } finally {
        lock.unlock();
      }
    }
  }
}
