package dev.nativesource.spark.hadoop;

import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.EtagSource;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** The version of a file as text: its ETag where it has one, or else its modification time. */
public final class Versions {
  private static final String ETAG = "etag:";
  private static final String S3A_STATUS = "org.apache.hadoop.fs.s3a.S3AFileStatus";

  private Versions() {}

  public static String of(FileStatus file) {
    return file instanceof EtagSource tagged
            && tagged.getEtag() != null
            && !tagged.getEtag().isEmpty()
        ? ETAG + tagged.getEtag()
        : Long.toString(file.getModificationTime());
  }

  public static boolean isEtag(String version) {
    return version.startsWith(ETAG);
  }

  /** Spark's listings often drop the ETag, so a file that has one may be known by its time. */
  static boolean matches(FileStatus file, long size, String version) {
    String current = of(file);
    boolean onlyTime = isEtag(current) && version.matches("\\d{1,18}");
    // A store may list milliseconds, but HTTP's dates have seconds.
    return file.isFile()
        && file.getLen() == size
        && (onlyTime
            ? file.getModificationTime() / 1000 == Long.parseLong(version) / 1000
            : current.equals(version));
  }

  /**
   * Returns a status with which a file opens without a request, and whose ETag the store holds each
   * read to. Only S3A promises both, and takes the ETag only from a class of its own.
   */
  static Optional<FileStatus> binding(FileSystem system, Path file, long size, String version) {
    if (!isEtag(version) || !detectsChanges(system)) {
      return Optional.empty();
    }
    try {
      Class<?> text = String.class;
      return Optional.of(
          Class.forName(S3A_STATUS, true, system.getClass().getClassLoader())
              .asSubclass(FileStatus.class)
              .getConstructor(long.class, long.class, Path.class, long.class, text, text, text)
              .newInstance(size, 0L, file, 0L, "", version.substring(ETAG.length()), null));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Cannot use this version of hadoop-aws", e);
    }
  }

  private static boolean detectsChanges(FileSystem system) {
    Configuration bucket = system.getConf();
    return system.getClass().getName().equals("org.apache.hadoop.fs.s3a.S3AFileSystem")
        && bucket.getTrimmed("fs.s3a.change.detection.source", "etag").equalsIgnoreCase("etag")
        && bucket.getTrimmed("fs.s3a.change.detection.mode", "server").matches("(?i)server|client");
  }
}
