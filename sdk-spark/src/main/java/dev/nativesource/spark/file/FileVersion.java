package dev.nativesource.spark.file;

import static java.util.Objects.requireNonNull;

import dev.nativesource.spark.error.NativeSparkException;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.spark.sql.execution.datasources.FileStatusWithMetadata;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.util.Utils;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.Tuple2;

/**
 * Tells one content of a local file from another.
 *
 * @param changed when the file's status last changed. No program can set that time, so it shows a
 *     replacement that has the old size and modification time. It counts only on the same host,
 *     because each may have its own copy of the file.
 */
record FileVersion(long size, long modified, long changed, String host) implements Serializable {
  /** Spark carries a file's metadata to each task that reads a part of it. */
  private static final String KEY = "nativesource.version";

  /** Returns nothing for a file that is gone or out of reach, which opening it reports. */
  static Optional<FileVersion> of(Path file) {
    try {
      Map<String, Object> status = Files.readAttributes(file, "unix:size,lastModifiedTime,ctime");
      return Optional.of(
          new FileVersion(
              (Long) requireNonNull(status.get("size")),
              nanoseconds(status, "lastModifiedTime"),
              nanoseconds(status, "ctime"),
              Utils.localHostName()));
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  private static long nanoseconds(Map<String, Object> status, String name) {
    return ((FileTime) requireNonNull(status.get(name))).to(TimeUnit.NANOSECONDS);
  }

  /**
   * Marks a file as a native scan's, with the version that its tasks must see if it has several.
   */
  static FileStatusWithMetadata pin(
      FileStatusWithMetadata file, boolean mayBeSplit, @Nullable RemoteVersion remote) {
    Object version =
        mayBeSplit && LocalFile.isLocal(file.getPath())
            ? of(LocalFile.pathOf(file.getPath())).orElse(null)
            : remote;
    return new FileStatusWithMetadata(
        file.fileStatus(), file.metadata().$plus(new Tuple2<>(KEY, Option.apply(version))));
  }

  static boolean isOfNativeScan(PartitionedFile range) {
    return range.otherConstantMetadataColumnValues().contains(KEY);
  }

  /** Returns the version that the other ranges of the file are read from, if there are any. */
  static Optional<FileVersion> pinned(PartitionedFile range) {
    return pinned(range, FileVersion.class).filter(unused -> range.length() < range.fileSize());
  }

  static <T> Optional<T> pinned(PartitionedFile range, Class<T> kind) {
    return isOfNativeScan(range)
            && range.otherConstantMetadataColumnValues().apply(KEY) instanceof Option<?> pin
            && pin.exists(kind::isInstance)
        ? Optional.of(kind.cast(pin.get()))
        : Optional.empty();
  }

  boolean matches(FileVersion other) {
    return size == other.size
        && modified == other.modified
        && (changed == other.changed || !host.equals(other.host));
  }

  static NativeSparkException changed(org.apache.hadoop.fs.Path location) {
    return new NativeSparkException(
        "Cannot read %s: it changed after Spark had listed it. Run REFRESH TABLE, or load it again"
            .formatted(location));
  }
}
