package dev.nativesource.internal.loading;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.spi.Backend;
import dev.nativesource.spi.Fault;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The libraries of this process. None is ever unloaded. Thread-safe. */
public final class Libraries {
  private static final Map<Path, Loaded> LOADED = new ConcurrentHashMap<>();
  private static final Map<Stamp, String> DIGESTS = new ConcurrentHashMap<>();

  private Libraries() {}

  /** A library, and the build that it was loaded from. */
  public record Loaded(Path file, String sha256, Backend.Library library) {}

  /** What tells that a file has not changed, without reading it. */
  private record Stamp(Path file, @Nullable Object key, long size, FileTime modified) {}

  public static Loaded load(Path file) {
    Stamp stamp = stamp(file);
    String sha256 = sha256(stamp);
    Loaded loaded =
        LOADED.computeIfAbsent(
            stamp.file(),
            path -> new Loaded(path, sha256, Backends.load().load(path, new HostCallbacks())));
    if (!loaded.sha256().equals(sha256)) {
      throw new Fault(
          ErrorCode.INVALID_LIBRARY,
          file
              + " has changed since it was loaded, and a library is never unloaded. Restart the JVM, or put the new build at another path");
    }
    return loaded;
  }

  /** Returns the library with this digest, if it is loaded. It prefers the copy at this path. */
  public static Optional<Loaded> loaded(String sha256, String file) {
    return LOADED.values().stream()
        .filter(loaded -> loaded.sha256().equals(sha256))
        .max(Comparator.comparing(loaded -> loaded.file().toString().equals(file)));
  }

  /** Returns the SHA-256 of a file in hexadecimal. It reads the file only when that has changed. */
  public static String sha256(Path file) {
    return sha256(stamp(file));
  }

  private static String sha256(Stamp stamp) {
    return DIGESTS.computeIfAbsent(stamp, unused -> digest(stamp.file()));
  }

  private static Stamp stamp(Path file) {
    try {
      Path real = file.toRealPath();
      var attributes = Files.readAttributes(real, BasicFileAttributes.class);
      return new Stamp(
          real, attributes.fileKey(), attributes.size(), attributes.lastModifiedTime());
    } catch (IOException e) {
      throw unreadable(file, e);
    }
  }

  private static String digest(Path file) {
    try (var in =
        new DigestInputStream(Files.newInputStream(file), MessageDigest.getInstance("SHA-256"))) {
      in.transferTo(OutputStream.nullOutputStream());
      return HexFormat.of().formatHex(in.getMessageDigest().digest());
    } catch (IOException | NoSuchAlgorithmException e) {
      throw unreadable(file, e);
    }
  }

  private static Fault unreadable(Path file, Exception cause) {
    return new Fault(ErrorCode.INVALID_LIBRARY, "cannot read " + file + ": " + cause, cause);
  }
}
