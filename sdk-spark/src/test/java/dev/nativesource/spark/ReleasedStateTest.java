package dev.nativesource.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.testlibrary.Release;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.util.Utils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Today's adapter takes each release's package jar, and what {@link CheckpointRecorder} stored. */
@ParameterizedClass
@MethodSource("dev.nativesource.testlibrary.Release#versions")
class ReleasedStateTest extends SparkTest {
  @Parameter String version;

  @ParameterizedTest
  @ValueSource(strings = {"idle", "pending-committed", "first-pending"})
  void aStreamGoesOnExactlyOnce(String state) throws Exception {
    try (Release release = Release.restore(version)) {
      Path query = release.resolve("spark/" + state);
      for (long end : List.of(300, 400)) {
        // Only the checkpoint knows that the stream began at 10.
        copyIds(spark, 0, end, query);
        assertThat(Release.ids(query.resolve("out"))).isEqualTo(ids(10, end));
      }
    }
  }

  /** The jar's classes extend classes of the adapter. */
  @Test
  void aPackageJarProvidesItsTableAndItsFileFormat() throws Exception {
    try (Release release = Release.restore(version)) {
      // Spark keeps the jar for good, so it must outlive this test.
      Path jar = Utils.createTempDir().toPath().resolve(release.source("lines") + ".jar");
      spark.sql("ADD JAR '" + Files.copy(release.packageFile("jar"), jar) + "'");

      for (String name : List.of("lines", "line_files")) {
        Dataset<Row> rows =
            spark
                .read()
                .format(release.source(name))
                .option("fault", "none")
                .load(release.resolve("packages/rows").toString());
        assertThat(firstColumn(rows)).containsExactlyInAnyOrderElementsOf(ids(0, 12));
        assertThat(rows.queryExecution().executedPlan().toString())
            .contains(name.equals("lines") ? "BatchScan" : "FileScan");
      }
    }
  }

  /** Runs the query whose checkpoint and output are in a directory, until it has caught up. */
  static void copyIds(SparkSession spark, long start, long end, Path query) throws Exception {
    spark
        .readStream()
        .format("rust_range")
        .option("start", start)
        .option("end", end)
        .load()
        .writeStream()
        .format("cpp_jsonl")
        .option("checkpointLocation", query.resolve("checkpoint").toString())
        .trigger(Trigger.AvailableNow())
        .start(query.resolve("out").toString())
        .awaitTermination();
  }

  private static List<Long> ids(long start, long end) {
    return LongStream.range(start, end).boxed().toList();
  }
}
