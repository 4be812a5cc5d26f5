package dev.nativesource.spark.file;

import dev.nativesource.spark.Errors;
import dev.nativesource.spark.hadoop.HadoopFileIO;
import dev.nativesource.spark.hadoop.Versions;
import dev.nativesource.spark.version.SparkUtils;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/**
 * Tells one content of a file from another, on a file system other than the local one.
 *
 * @param text one of {@link Versions}
 */
record RemoteVersion(long size, String text) implements Serializable {

  /**
   * A store may keep times in seconds, so an old time settles the version and a fresh one does not.
   * S3 refuses a client whose clock is further off than this.
   */
  private static final Duration CLOCK_SKEW = Duration.ofMinutes(15);

  /**
   * Returns the versions that a scan's tasks must see. That is each ETag of the listing, and some
   * version of each file that several tasks may read.
   *
   * @param logged whether the files come from a stream's log, whose times a copy does not keep
   */
  static Map<Path, RemoteVersion> of(
      List<FileStatus> files, long leastSplit, boolean logged, Configuration hadoop) {
    long fresh = System.currentTimeMillis() - CLOCK_SKEW.toMillis();
    Map<Path, RemoteVersion> versions = new HashMap<>();
    List<Path> unsettled = new ArrayList<>();
    for (FileStatus file : files) {
      var listed = new RemoteVersion(file.getLen(), Versions.of(file));
      boolean mayBeSplit = file.getLen() > leastSplit;
      if (Versions.isEtag(listed.text)
          || (mayBeSplit && !logged && file.getModificationTime() < fresh)) {
        versions.put(file.getPath(), listed);
      } else if (mayBeSplit) {
        unsettled.add(file.getPath());
      }
    }
    if (!unsettled.isEmpty()) {
      var store = new HadoopFileIO(hadoop);
      var answers =
          SparkUtils.inParallel(
              "file-versions",
              unsettled,
              file -> current(store, file).map(version -> Map.entry(file, version)));
      answers.stream()
          .flatMap(Optional::stream)
          .forEach(answer -> versions.put(answer.getKey(), answer.getValue()));
    }
    return versions;
  }

  /** Returns nothing for a file that is gone, which opening it reports. */
  private static Optional<RemoteVersion> current(HadoopFileIO store, Path file) {
    try {
      return store.status(file.toString()).map(now -> new RemoteVersion(now.size(), now.version()));
    } catch (IOException e) {
      throw Errors.rethrow(e);
    }
  }
}
