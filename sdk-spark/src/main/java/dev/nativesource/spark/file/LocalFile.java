package dev.nativesource.spark.file;

import static java.util.Objects.requireNonNull;

import dev.nativesource.io.OutputFile;
import dev.nativesource.spark.Errors;
import dev.nativesource.spark.hadoop.HadoopFileIO;
import dev.nativesource.spark.version.SparkUtils;
import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.jspecify.annotations.Nullable;

/**
 * What a library opens by itself for a Hadoop location: the file, or a staging file in Spark's
 * local directory, which closing removes.
 */
public record LocalFile(org.apache.hadoop.fs.Path location, Path path) implements Closeable {
  private static final int PIECE_BYTES = 256 << 10;

  public static boolean isLocal(org.apache.hadoop.fs.Path location) {
    return "file".equalsIgnoreCase(location.toUri().getScheme());
  }

  /** Returns the file at a local location. */
  static Path pathOf(org.apache.hadoop.fs.Path location) {
    return Path.of(location.toUri().getPath());
  }

  /** Returns a location as it is given, and after each symbolic link on the way to its target. */
  static List<org.apache.hadoop.fs.Path> spellings(org.apache.hadoop.fs.Path location)
      throws IOException {
    List<org.apache.hadoop.fs.Path> spellings = new ArrayList<>(List.of(location));
    // Links that form a loop do not exist.
    if (isLocal(location) && Files.exists(pathOf(location))) {
      for (Path path = followLink(pathOf(location)); path != null; path = followLink(path)) {
        spellings.add(locationOf(path));
      }
    }
    return spellings;
  }

  /** Replaces the first link in an absolute path with its target. Returns null if it has none. */
  private static @Nullable Path followLink(Path path) throws IOException {
    Path resolved = requireNonNull(path.getRoot());
    boolean followed = false;
    for (Path name : path) {
      resolved = resolved.resolve(name);
      if (!followed && Files.isSymbolicLink(resolved)) {
        resolved = resolved.resolveSibling(Files.readSymbolicLink(resolved));
        followed = true;
      }
    }
    return followed ? resolved : null;
  }

  static org.apache.hadoop.fs.Path locationOf(Path path) {
    return new org.apache.hadoop.fs.Path("file", null, path.toString());
  }

  private static LocalFile of(org.apache.hadoop.fs.Path location) throws IOException {
    if (isLocal(location)) {
      return new LocalFile(location, pathOf(location));
    }
    // The name stays, for the library's messages and for one that goes by the extension.

    Path directory = Files.createTempDirectory(SparkUtils.localDirectory(), "nativesource-staging");
    return new LocalFile(location, directory.resolve(location.getName()));
  }

  static LocalFile toRead(org.apache.hadoop.fs.Path location, Supplier<Configuration> hadoop)
      throws IOException {
    LocalFile file = of(location);
    if (isLocal(location)) {
      file.checkReadable();
      return file;
    }
    try {
      file.fetch(location.getFileSystem(hadoop.get()));
    } catch (Exception e) {
      file.close();
      throw e;
    }
    return file;
  }

  /** Hadoop's stream verifies whatever checksums the file system keeps. */
  private void fetch(FileSystem system) throws IOException {
    FileStatus before = system.getFileStatus(location);
    try (InputStream in = system.open(location);
        OutputStream out = Files.newOutputStream(path)) {
      in.transferTo(out);
    }
    FileStatus after = system.getFileStatus(location);
    if (before.getLen() != after.getLen()
        || before.getModificationTime() != after.getModificationTime()) {
      throw Errors.rethrow(FileVersion.changed(location));
    }
  }

  /** A library has one way to fail, but Spark tells a missing file from a corrupt one. */
  private void checkReadable() throws IOException {
    if (!Files.isReadable(path)) {
      throw Files.notExists(path) ? missing(location) : new AccessDeniedException(path.toString());
    }
  }

  static FileNotFoundException missing(org.apache.hadoop.fs.Path location) {
    return new FileNotFoundException("File " + location + " does not exist");
  }

  /** Takes whether a local file gets the checksums that Hadoop would keep beside it. */
  static LocalFile toWrite(
      org.apache.hadoop.fs.Path location, Configuration hadoop, boolean withChecksums)
      throws IOException {
    LocalFile file = of(location);
    if (isLocal(location)) {
      // Hadoop makes the directories and the file, so that they get the permissions of its
      // settings. Its readers would hold the checksums of that empty file against the finished one.
      location.getFileSystem(hadoop).create(location).close();
      if (!withChecksums) {
        Files.deleteIfExists(Checksums.of(file.path));
      }
    }
    return file;
  }

  /** Brings a finished file to its location. */
  void publish(Configuration hadoop) throws IOException {
    if (isLocal(location)) {
      Checksums.complete(path);
      return;
    }
    OutputFile upload = new HadoopFileIO(hadoop).create(location.toString());
    try (SeekableByteChannel in = Files.newByteChannel(path)) {
      for (var piece = ByteBuffer.allocate(PIECE_BYTES); in.read(piece.clear()) >= 0; ) {
        upload.write(piece.flip());
      }
      upload.finish();
    } catch (Exception e) {
      try (Closeable discarded = upload::abort) {
        throw e;
      }
    }
  }

  @Override
  public void close() throws IOException {
    if (!isLocal(location)) {
      Files.deleteIfExists(path);
      Files.deleteIfExists(requireNonNull(path.getParent()));
    }
  }

  /** Removes the checksums of a local file that the library has discarded. */
  void dropChecksums() throws IOException {
    if (Files.notExists(path)) {
      Files.deleteIfExists(Checksums.of(path));
    }
  }
}
