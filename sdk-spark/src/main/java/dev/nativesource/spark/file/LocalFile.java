package dev.nativesource.spark.file;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.ChecksumFileSystem;
import org.apache.hadoop.fs.FileSystem;
import org.apache.spark.SparkEnv;
import org.apache.spark.util.Utils;

/**
 * What a library opens for a Hadoop location: the file itself, or a staging file in Spark's local
 * directory, which closing removes.
 */
record LocalFile(org.apache.hadoop.fs.Path location, Path path) implements Closeable {
  static boolean isLocal(org.apache.hadoop.fs.Path location) {
    return "file".equalsIgnoreCase(location.toUri().getScheme());
  }

  /** Returns the file at a local location. */
  static Path pathOf(org.apache.hadoop.fs.Path location) {
    return Path.of(location.toUri().getPath());
  }

  private static LocalFile of(org.apache.hadoop.fs.Path location) throws IOException {
    if (isLocal(location)) {
      return new LocalFile(location, pathOf(location));
    }
    // The name stays, for the library's messages and for one that goes by the extension.
    Path parent = Path.of(Utils.getLocalDir(SparkEnv.get().conf()));
    Path directory = Files.createTempDirectory(parent, "nativesource-staging");
    return new LocalFile(location, directory.resolve(location.getName()));
  }

  static LocalFile toRead(org.apache.hadoop.fs.Path location, Supplier<Configuration> hadoop)
      throws IOException {
    LocalFile file = of(location);
    if (isLocal(location)) {
      file.checkReadable();
      return file;
    }
    try (InputStream in = location.getFileSystem(hadoop.get()).open(location);
        OutputStream out = Files.newOutputStream(file.path)) {
      in.transferTo(out);
    } catch (IOException | RuntimeException e) {
      file.close();
      throw e;
    }
    return file;
  }

  /** A library has one way to fail, but Spark tells a missing file from a corrupt one. */
  private void checkReadable() throws IOException {
    if (!Files.isReadable(path)) {
      throw Files.notExists(path)
          ? new FileNotFoundException("File " + location + " does not exist")
          : new AccessDeniedException(path.toString());
    }
  }

  static LocalFile toWrite(org.apache.hadoop.fs.Path location, Configuration hadoop)
      throws IOException {
    LocalFile file = of(location);
    if (isLocal(location)) {
      FileSystem local = location.getFileSystem(hadoop);
      if (local instanceof ChecksumFileSystem checked) {
        // Hadoop's readers would hold the checksums of an earlier file against this one.
        Files.deleteIfExists(pathOf(checked.getChecksumFile(location)));
        local = checked.getRawFileSystem();
      }
      // Hadoop makes the directories and the file, so that they get the permissions of its
      // settings.
      local.create(location).close();
    }
    return file;
  }

  /** Brings a finished file to its location. */
  void publish(Configuration hadoop) throws IOException {
    if (!isLocal(location)) {
      try (OutputStream out = location.getFileSystem(hadoop).create(location)) {
        Files.copy(path, out);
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
}
