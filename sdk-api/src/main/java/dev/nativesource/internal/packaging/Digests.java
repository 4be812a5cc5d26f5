package dev.nativesource.internal.packaging;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.spi.Fault;
import java.io.IOException;
import java.io.InputStream;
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
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The SHA-256 of libraries and packages. A file is read again only when it has changed.
 * Thread-safe.
 */
public final class Digests {
  private static final Map<Stamp, String> KNOWN = new ConcurrentHashMap<>();

  record Stamp(Path file, @Nullable Object key, long size, FileTime modified) {}

  private Digests() {}

  public static String sha256(Path file) {
    return remember(KNOWN, file, Digests::digest);
  }

  static String sha256(byte[] bytes) {
    return HexFormat.of().formatHex(newDigest().digest(bytes));
  }

  /** Copies the rest of a stream, and returns its digest. */
  static String copy(InputStream in, OutputStream out) throws IOException {
    MessageDigest digest = newDigest();
    new DigestInputStream(in, digest).transferTo(out);
    return finish(digest);
  }

  /** Computes something from a file, once for each state of the file. */
  static String remember(Map<Stamp, String> known, Path file, Function<Path, String> compute) {
    try {
      var attributes = Files.readAttributes(file, BasicFileAttributes.class);
      var stamp =
          new Stamp(file, attributes.fileKey(), attributes.size(), attributes.lastModifiedTime());
      return known.computeIfAbsent(stamp, unused -> compute.apply(file));
    } catch (IOException e) {
      throw unreadable(file, e);
    }
  }

  /** Reads a file whatever is known of it. */
  public static String read(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      return copy(in, OutputStream.nullOutputStream());
    }
  }

  private static String digest(Path file) {
    try {
      return read(file);
    } catch (IOException e) {
      throw unreadable(file, e);
    }
  }

  static String finish(MessageDigest digest) {
    return HexFormat.of().formatHex(digest.digest());
  }

  static MessageDigest newDigest() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every Java has SHA-256", e);
    }
  }

  public static Fault unreadable(Path file, Exception cause) {
    return new Fault(ErrorCode.INVALID_LIBRARY, "cannot read " + file + ": " + cause, cause);
  }
}
