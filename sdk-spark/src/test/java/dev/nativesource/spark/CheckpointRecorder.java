package dev.nativesource.spark;

import static dev.nativesource.spark.ReleasedStateTest.copyIds;

import dev.nativesource.testlibrary.Release;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** Makes a release's Spark checkpoints, for {@code compatibility/record}. */
class CheckpointRecorder extends SparkTest {
  @Test
  void record() throws Exception {
    try (Release release = Release.restore(Release.versionToRecord())) {
      copyIds(spark, 10, 100, release.resolve("spark/idle"));

      // As if the driver had died between the sink's commit and its own.
      Path committed = release.resolve("spark/pending-committed");
      copyIds(spark, 10, 100, committed);
      copyIds(spark, 10, 200, committed);
      forgetCommit(committed, 1);

      // As if it had died before the sink's first commit.
      Path first = release.resolve("spark/first-pending");
      copyIds(spark, 10, 100, first);
      forgetCommit(first, 0);
      Release.remove(first.resolve("out"));

      release.keep("spark");
    }
  }

  private static void forgetCommit(Path query, int batch) throws IOException {
    Path commits = query.resolve("checkpoint/commits");
    Files.delete(commits.resolve("" + batch));
    Files.delete(commits.resolve("." + batch + ".crc"));
  }
}
