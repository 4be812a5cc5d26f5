package dev.nativesource.internal.packaging;

import dev.nativesource.error.ErrorCode;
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
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The SHA-256 of libraries and packages. A file is read again only when it has changed.
 * Thread-safe.
 */
public final class Digests {
  private static final Map<Stamp, String> KNOWN = new ConcurrentHashMap<>();

  private record Stamp(Path file, @Nullable Object key, long size, FileTime modified) {}

  private Digests() {}

  public static String sha256(Path file) {
    try {
      var attributes = Files.readAttributes(file, BasicFileAttributes.class);
      var stamp =
          new Stamp(file, attributes.fileKey(), attributes.size(), attributes.lastModifiedTime());
      return KNOWN.computeIfAbsent(stamp, unused -> digest(file));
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

  public static Fault unreadable(Path file, Exception cause) {
    return new Fault(ErrorCode.INVALID_LIBRARY, "cannot read " + file + ": " + cause, cause);
  }
}
