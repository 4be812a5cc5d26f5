package dev.nativesource.internal.loading;

import dev.nativesource.discovery.Discovery;
import dev.nativesource.discovery.Isolation;
import dev.nativesource.discovery.SourceLibrary;
import dev.nativesource.internal.packaging.Digests;
import dev.nativesource.internal.packaging.PackageFile;
import dev.nativesource.spi.Backend;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The libraries of this process and of its workers. None is ever unloaded. Thread-safe. */
public final class Libraries {
  private static final Map<Key, Instances> INSTANCES = new ConcurrentHashMap<>();

  /** The copy that was asked for last, of each library that could be loaded. */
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
      Path extractionDirectory) {
    /** Returns the library. If its worker was lost, a fresh one loads it from this copy. */
    public Backend.Library library(Role role, BooleanSupplier cancelled) {
      return instances().get(this, role, cancelled);
    }

    private Key key() {
      return new Key(form == SourceLibrary.Form.PACKAGE ? sha256 : file.toString(), isolation);
    }

    private Instances instances() {
      return INSTANCES.computeIfAbsent(key(), key -> new Instances(key.isolation()));
    }
  }

  /** Loads a library for one role now, and for the other when that is asked for. */
  public static Loaded load(
      SourceLibrary source, Discovery discovery, Role role, BooleanSupplier cancelled) {
    Path file = realPath(source.file());
    var copy =
        new Loaded(
            file,
            source.form(),
            identity(file, source.form()),
            discovery.isolation().orElse(null),
            discovery.extractionDirectory());
    copy.library(role, cancelled);
    LOADED.put(copy.key(), copy);
    return copy;
  }

  /**
   * Returns the library with this digest, if it was loaded with just this isolation, and either
   * still runs or can be loaded again. It prefers the copy at this path.
   */
  public static Optional<Loaded> loaded(String sha256, String file, @Nullable Isolation isolation) {
    return LOADED.values().stream()
        .filter(loaded -> loaded.sha256().equals(sha256))
        .filter(loaded -> Objects.equals(loaded.isolation(), isolation))
        .filter(loaded -> loaded.instances().canRunTasks(loaded))
        .max(Comparator.comparing(loaded -> loaded.file().toString().equals(file)));
  }

  static String identity(Path file, SourceLibrary.Form form) {
    return form == SourceLibrary.Form.PACKAGE ? PackageFile.identity(file) : Digests.sha256(file);
  }

  private static Path realPath(Path file) {
    try {
      return file.toRealPath();
    } catch (IOException e) {
      throw Digests.unreadable(file, e);
    }
  }
}
