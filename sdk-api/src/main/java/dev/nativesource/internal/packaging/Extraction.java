package dev.nativesource.internal.packaging;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.spi.Fault;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.security.DigestOutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/**
 * Puts code on the disk where no other user can change it, and where any number of JVMs may race.
 */
final class Extraction {
  private static final String OWNER_ONLY = "rwx------";
  private static final Duration KEPT_UNUSED = Duration.ofDays(30);

  private Extraction() {}

  static Path directory(Path parent, String name) throws IOException {
    UserPrincipal user = currentUser(Files.createDirectories(parent));
    Path root = parent.resolve("nativesource-" + user.getName().replaceAll("[^\\w.-]", "_"));
    if (parent.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      var ownerOnly = PosixFilePermissions.fromString(OWNER_ONLY);
      Files.createDirectories(root, PosixFilePermissions.asFileAttribute(ownerOnly));
      var found = Files.readAttributes(root, PosixFileAttributes.class, NOFOLLOW_LINKS);
      if (!found.isDirectory()
          || !found.owner().equals(user)
          || !found.permissions().equals(ownerOnly)) {
        throw new IOException(
            root + " is not a directory that only " + user.getName() + " can use");
      }
    }
    Path directory = root.resolve(name);
    if (!Files.exists(directory)) {
      removeUnused(root);
    }
    return Files.setLastModifiedTime(
        Files.createDirectories(directory), FileTime.from(Instant.now()));
  }

  /** Each new build of a package would otherwise add its files for good. */
  private static void removeUnused(Path root) throws IOException {
    Instant oldest = Instant.now().minus(KEPT_UNUSED);
    try (DirectoryStream<Path> packages = Files.newDirectoryStream(root)) {
      for (Path extracted : packages) {
        try {
          if (Files.isDirectory(extracted, NOFOLLOW_LINKS)
              && Files.getLastModifiedTime(extracted).toInstant().isBefore(oldest)) {
            try (DirectoryStream<Path> files = Files.newDirectoryStream(extracted)) {
              for (Path file : files) {
                Files.delete(file);
              }
            }
            Files.delete(extracted);
          }
        } catch (IOException takenByAnotherJvm) {
          // That JVM is removing the directory too, or has begun to use it again.
        }
      }
    }
  }

  /** The owner of a new file, because a container's user often has no name to look up. */
  private static UserPrincipal currentUser(Path directory) throws IOException {
    Path probe = Files.createTempFile(directory, "nativesource", null);
    try {
      return Files.getOwner(probe);
    } finally {
      Files.delete(probe);
    }
  }

  /** Writes the contents of a file, and throws if they must not be used. */
  interface Contents {
    void writeTo(OutputStream out) throws IOException;
  }

  /** The file appears whole or not at all. */
  static void write(Path target, Contents contents) throws IOException {
    Path draft = Files.createTempFile(target.getParent(), ".draft", null);
    try {
      try (var out = new BufferedOutputStream(Files.newOutputStream(draft), 1 << 16)) {
        contents.writeTo(out);
      }
      Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  /** A file that a cleaner or a crash has damaged is replaced. */
  static void extract(ZipFile zip, ZipEntry entry, Manifest manifest, Path target)
      throws IOException {
    if (Files.isRegularFile(target)
        && matches(entry, Files.newInputStream(target), OutputStream.nullOutputStream())) {
      return;
    }
    write(
        target,
        out -> {
          var digesting = new DigestOutputStream(out, Digests.newDigest());
          digesting.on(manifest.isMergeable());
          if (!matches(entry, zip.getInputStream(entry), digesting)) {
            throw new ZipException(
                "its entry " + entry.getName() + " does not have its stated size and checksum");
          }
          if (manifest.isMergeable()) {
            manifest.checkDigest(entry.getName(), Digests.finish(digesting.getMessageDigest()));
          }
        });
  }

  static Fault failure(Object source, IOException cause) {
    return new Fault(
        ErrorCode.INVALID_LIBRARY,
        "cannot extract "
            + source
            + ": "
            + cause
            + ". Choose another directory with the property nativesource.extractionDirectory, or on"
            + " Spark with spark.sql.dataSource.native.extractionDirectory",
        cause);
  }

  /** Copies and closes a stream. It stops soon after the stated size, which a bomb understates. */
  private static boolean matches(ZipEntry entry, InputStream source, OutputStream out)
      throws IOException {
    try (var in = new CheckedInputStream(source, new CRC32())) {
      byte[] buffer = new byte[1 << 16];
      long size = 0;
      for (int count = in.read(buffer);
          count >= 0 && size <= entry.getSize();
          count = in.read(buffer)) {
        out.write(buffer, 0, count);
        size += count;
      }
      return size == entry.getSize() && in.getChecksum().getValue() == entry.getCrc();
    }
  }
}
