package dev.nativesource.internal.loading;

import dev.nativesource.discovery.Discovery;
import dev.nativesource.discovery.Isolation;
import dev.nativesource.discovery.SourceLibrary;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.internal.packaging.Digests;
import dev.nativesource.spi.Backend;
import dev.nativesource.spi.Fault;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The libraries of this process and of its workers. None is ever unloaded. Thread-safe. */
public final class Libraries {
  private static final long TICK_MILLIS = 50;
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

    private boolean canRunTasks() {
      return instances().tasks.running() != null
          || (Files.isReadable(file) && Digests.sha256(file).equals(sha256));
    }

    private Backend.Library load(BooleanSupplier cancelled) {
      requireSameBuild(file, sha256, Digests.sha256(file));
      Backend backend = Backends.load(isolation);
      if (form != SourceLibrary.Form.PACKAGE) {
        return backend.load(file, new HostCallbacks(), cancelled);
      }
      return isolation == null
          ? PackageLoader.load(backend, file, sha256, extractionDirectory)
          : PackageLoader.loadAlone(backend, file, sha256, extractionDirectory, cancelled);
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
            Digests.sha256(file),
            discovery.isolation().orElse(null),
            discovery.extractionDirectory());
    copy.library(role, cancelled);
    LOADED.put(copy.key(), copy);
    return copy;
  }

  /**
   * Returns the library with this digest, if it was loaded with just this isolation, and either
   * still runs or still has its file. It prefers the copy at this path.
   */
  public static Optional<Loaded> loaded(String sha256, String file, @Nullable Isolation isolation) {
    return LOADED.values().stream()
        .filter(loaded -> loaded.sha256().equals(sha256))
        .filter(loaded -> Objects.equals(loaded.isolation(), isolation))
        .filter(Loaded::canRunTasks)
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

  /** Loads a library for each role at its first use, and again whenever it has been lost. */
  private static final class Instances {
    private final Slot planning = new Slot();
    private final Slot tasks;

    /** Null until a load succeeds, so that a file which cannot be loaded can be repaired. */
    private volatile @Nullable String sha256;

    Instances(@Nullable Isolation isolation) {
      tasks = isolation == null || isolation.hasOneWorker() ? planning : new Slot();
    }

    Backend.Library get(Loaded copy, Role role, BooleanSupplier cancelled) {
      Slot slot = role == Role.PLANNING ? planning : tasks;
      Backend.Library library = runningBuild(slot, copy);
      if (library != null) {
        return library;
      }
      slot.lock(cancelled);
      try {
        library = runningBuild(slot, copy);
        if (library == null) {
          library = copy.load(cancelled);
          sha256 = copy.sha256();
          slot.library = library;
        }
        return library;
      } finally {
        slot.loading.unlock();
      }
    }

    private Backend.@Nullable Library runningBuild(Slot slot, Loaded copy) {
      Backend.Library library = slot.running();
      requireSameBuild(
          copy.file(), Objects.requireNonNullElse(sha256, copy.sha256()), copy.sha256());
      return library;
    }
  }

  private static final class Slot {
    final ReentrantLock loading = new ReentrantLock();
    volatile Backend.@Nullable Library library;

    Backend.@Nullable Library running() {
      Backend.Library last = library;
      return last == null || last.isLost() ? null : last;
    }

    /** Waits for another thread's load, which may never end. */
    void lock(BooleanSupplier cancelled) {
      try {
        boolean locked = loading.tryLock();
        while (!locked && !cancelled.getAsBoolean()) {
          locked = loading.tryLock(TICK_MILLIS, TimeUnit.MILLISECONDS);
        }
        if (locked) {
          return;
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
      throw new Fault(
          ErrorCode.CANCELLED, "the task was cancelled while it waited for its library to load");
    }
  }
}
