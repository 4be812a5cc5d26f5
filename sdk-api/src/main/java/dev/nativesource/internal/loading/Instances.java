package dev.nativesource.internal.loading;

import dev.nativesource.discovery.Isolation;
import dev.nativesource.discovery.SourceLibrary;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.internal.loading.Libraries.Loaded;
import dev.nativesource.internal.loading.Libraries.Role;
import dev.nativesource.internal.packaging.Digests;
import dev.nativesource.internal.packaging.PackageFile;
import dev.nativesource.spi.Backend;
import dev.nativesource.spi.Fault;
import dev.nativesource.spi.PlatformThreads;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Loads one library for each role at first use, and again when it has been lost. Thread-safe. */
final class Instances {
  private static final long TICK_MILLIS = 50;

  private final Slot planning = new Slot();
  private final Slot tasks;

  /** Null until a load succeeds, so that a file which cannot be loaded can be repaired. */
  private volatile @Nullable String sha256;

  /** What a worker last loaded of a package. It serves the next one if the package is gone. */
  private volatile @Nullable Unpacked unpacked;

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
        library = new UnpinnedLibrary(PlatformThreads.call(() -> load(copy, cancelled)));
        sha256 = copy.sha256();
        slot.library = library;
      }
      return library;
    } finally {
      slot.loading.unlock();
    }
  }

  boolean canRunTasks(Loaded copy) {
    Unpacked last = unpacked;
    return tasks.running() != null || isUnchanged(copy) || (last != null && last.isIntact());
  }

  private Backend.@Nullable Library runningBuild(Slot slot, Loaded copy) {
    Backend.Library library = slot.running();
    requireSameBuild(copy.file(), Objects.requireNonNullElse(sha256, copy.sha256()), copy.sha256());
    return library;
  }

  private Backend.Library load(Loaded copy, BooleanSupplier cancelled) {
    Backend backend = Backends.load(copy.isolation());
    boolean packaged = copy.form() == SourceLibrary.Form.PACKAGE;
    if (packaged && copy.isolation() != null) {
      // In a process of its own, a package can clash with no other.
      return backend.load(unpack(copy), new HostCallbacks(), cancelled);
    }
    requireUnchanged(copy);
    return packaged
        ? PackageLoader.load(backend, copy.file(), copy.sha256(), copy.extractionDirectory())
        : backend.load(copy.file(), new HostCallbacks(), cancelled);
  }

  private Path unpack(Loaded copy) {
    Unpacked last = unpacked;
    if (last != null && !isUnchanged(copy) && last.isIntact()) {
      return last.library();
    }
    requireUnchanged(copy);
    Unpacked fresh =
        Unpacked.of(
            PackageFile.read(copy.file()).extract(copy.extractionDirectory(), copy.sha256()));
    unpacked = fresh;
    return fresh.library();
  }

  private static boolean hasDigest(Path file, String sha256) {
    return Files.isReadable(file) && Digests.sha256(file).equals(sha256);
  }

  private static boolean isUnchanged(Loaded copy) {
    return Files.isReadable(copy.file())
        && Libraries.identity(copy.file(), copy.form()).equals(copy.sha256());
  }

  private static void requireUnchanged(Loaded copy) {
    requireSameBuild(copy.file(), copy.sha256(), Libraries.identity(copy.file(), copy.form()));
  }

  private static void requireSameBuild(Path file, String loaded, String found) {
    if (!loaded.equals(found)) {
      throw new Fault(
          ErrorCode.INVALID_LIBRARY,
          file
              + " has changed since it was loaded, and a library is never unloaded. Restart the JVM, or put the new build at another path");
    }
  }

  /** An extracted library, and the digest of each file that it needs, its own among them. */
  private record Unpacked(Path library, Map<Path, String> digests) {
    static Unpacked of(PackageFile.Extracted extracted) {
      Path library = extracted.library();
      Map<Path, String> digests = new HashMap<>();
      digests.put(library, Digests.sha256(library));
      for (String name : extracted.carried().keySet()) {
        digests.computeIfAbsent(library.resolveSibling(name), Digests::sha256);
      }
      return new Unpacked(library, digests);
    }

    boolean isIntact() {
      return digests.entrySet().stream().allMatch(it -> hasDigest(it.getKey(), it.getValue()));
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
