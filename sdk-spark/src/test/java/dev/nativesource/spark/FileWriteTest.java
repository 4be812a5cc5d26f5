package dev.nativesource.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.udf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.function.BiConsumer;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkContext$;
import org.apache.spark.TaskContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.util.QueryExecutionListener;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Writes with native_parquet as a file format, and compares with Spark's writer. */
class FileWriteTest extends FileTest {
  private static final String HAND_OVER = "NativeWriteFiles";

  /** Spark 3.5 has no hook for a write of batches, so there they become rows. */
  private static void assertHandsOver(Observed write) {
    if (Sparks.isAtLeast("4.0")) {
      assertThat(write.plan()).contains(HAND_OVER);
    } else {
      assertThat(write.plan()).contains("ColumnarToRow").doesNotContain(HAND_OVER);
    }
  }

  /** What Spark's listeners saw of some writes. */
  private record Observed(String plan, long rows, long bytes, int writingTasks) {}

  private Observed observe(Runnable writes) throws TimeoutException {
    List<String> plans = new CopyOnWriteArrayList<>();
    List<long[]> outputs = new CopyOnWriteArrayList<>();
    var queries =
        new QueryExecutionListener() {
          @Override
          public void onSuccess(String action, QueryExecution query, long nanoseconds) {
            plans.add(query.executedPlan().toString());
          }

          @Override
          public void onFailure(String action, QueryExecution query, Exception failure) {}
        };
    var tasks =
        new SparkListener() {
          @Override
          public void onTaskEnd(SparkListenerTaskEnd end) {
            var output = end.taskMetrics().outputMetrics();
            if (output.bytesWritten() > 0) {
              outputs.add(new long[] {output.recordsWritten(), output.bytesWritten()});
            }
          }
        };
    SparkContext context = spark.sparkContext();
    awaitListeners();
    spark.listenerManager().register(queries);
    context.addSparkListener(tasks);
    try {
      writes.run();
      awaitTasks();
      awaitListeners();
    } finally {
      context.removeSparkListener(tasks);
      spark.listenerManager().unregister(queries);
    }
    return new Observed(
        String.join("\n", plans),
        outputs.stream().mapToLong(output -> output[0]).sum(),
        outputs.stream().mapToLong(output -> output[1]).sum(),
        outputs.size());
  }

  /** Does the same writes with each format, and expects the same files with the same rows. */
  private Observed assertLikeSpark(BiConsumer<String, String> writes) throws Exception {
    Path parent = Files.createTempDirectory(directory, ODD_NAME);
    String ours = parent.resolve("ours").toString();
    String sparks = parent.resolve("sparks").toString();
    writes.accept(SPARKS, sparks);
    awaitTasks();
    Observed observed = observe(() -> writes.accept(OURS, ours));

    assertThat(layout(ours)).isEqualTo(layout(sparks));
    assertThat(spark.read().parquet(ours).schema())
        .isEqualTo(spark.read().parquet(sparks).schema());
    assertThat(texts(spark.read().parquet(ours))).isEqualTo(texts(spark.read().parquet(sparks)));
    return observed;
  }

  private String input(Dataset<?> rows) {
    rows.write().parquet(path("input"));
    return path("input");
  }

  @Test
  void writesRowsAndCountsThem() throws Exception {
    Observed observed =
        assertLikeSpark((format, path) -> sample(600).write().format(format).save(path));

    assertThat(observed.plan()).doesNotContain(HAND_OVER);
    assertThat(observed.rows()).isEqualTo(600);
    assertThat(observed.bytes())
        .isEqualTo(
            dataFiles(directory.toString()).stream()
                .filter(file -> file.getParent().endsWith("ours"))
                .mapToLong(file -> file.toFile().length())
                .sum());
  }

  @Test
  void cutsManyAndLargeRowsIntoBatches() throws Exception {
    Dataset<Row> rows =
        spark
            .range(0, 20_000, 1, 1)
            .selectExpr("id", "repeat('x', if(id % 2000 = 7, 700000, int(id % 9))) AS text");

    assertLikeSpark((format, path) -> rows.write().format(format).save(path));
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, SPARKS, "native"})
  void handsOverTheBatchesOfAnyReader(String reader) throws Exception {
    String input = input(sample(600));
    Dataset<Row> rows =
        spark
            .read()
            .format(reader)
            .options(reader.equals("native") ? Map.of("source", OURS) : Map.of())
            .load(input);
    Dataset<Row> renamed =
        rows.selectExpr("c14 AS s", "c7 AS few", "c7", "c8 AS many", "c13 AS m", "id AS key");

    for (Dataset<Row> query : List.of(rows, renamed)) {
      Observed observed =
          assertLikeSpark((format, path) -> query.write().format(format).save(path));
      assertHandsOver(observed);
      assertThat(observed.plan().contains("ColumnarToRow")).isNotEqualTo(Sparks.isAtLeast("4.0"));
      assertThat(observed.rows()).isEqualTo(600);
    }
  }

  @Test
  void handsOverOnceUnderAdaptiveExecution() throws Exception {
    spark.range(8).selectExpr("id", "id % 2 AS p").write().partitionBy("p").parquet(path("t"));
    ours().load(path("t")).createOrReplaceTempView("t");
    Dataset<Row> rows = spark.sql("SELECT * FROM t WHERE p = (SELECT max(p) FROM t)");

    Observed observed = assertLikeSpark((format, path) -> rows.write().format(format).save(path));

    assertHandsOver(observed);
    assertThat(observed.plan()).contains("isFinalPlan=true");
    assertThat(observed.rows()).isEqualTo(4);
    assertThat(observed.writingTasks()).isEqualTo(rows.rdd().getNumPartitions());
  }

  @Test
  void keepsToMaxRecordsPerFileOnEitherRoute() throws Exception {
    Dataset<Row> batches = ours().load(input(sample(500).coalesce(1)));

    for (Dataset<Row> rows : List.of(batches, batches.where("id >= 0"))) {
      assertLikeSpark(
          (format, path) -> {
            rows.write().format(format).option("maxRecordsPerFile", 250).save(path);
            assertThat(
                    spark
                        .read()
                        .parquet(path)
                        .groupBy("_metadata.file_name")
                        .count()
                        .collectAsList())
                .extracting(row -> row.getLong(1))
                .containsExactly(250L, 250L);
          });
    }
  }

  @Test
  void anEmptyResultLeavesItsSchema() throws Exception {
    Path nothing = Files.createDirectory(directory.resolve("nothing"));
    Dataset<Row> noFiles = ours().schema(sample(0).schema()).load(nothing.toString());

    assertHandsOver(assertLikeSpark((format, path) -> noFiles.write().format(format).save(path)));
    assertLikeSpark(
        (format, path) -> {
          sample(0).write().format(format).save(path);
          assertThat(ours().load(path).schema().sql()).isEqualTo(noFiles.schema().sql());
        });
  }

  @Test
  void hasSparksSaveModes() throws Exception {
    assertLikeSpark(
        (format, path) -> {
          spark.range(0, 2).write().format(format).save(path);
          assertThatThrownBy(() -> spark.range(1).write().format(format).save(path))
              .hasMessageContaining("PATH_ALREADY_EXISTS");
          spark.range(2, 4).write().format(format).mode("overwrite").save(path);
          spark.range(4, 6).write().format(format).mode("ignore").save(path);
          spark.range(6, 8).write().format(format).mode("append").save(path);
          assertThat(ids(ours().load(path))).containsExactly(2L, 3L, 6L, 7L);
        });
  }

  @Test
  void overwritesOnlyThePartitionsThatItWrites() throws Exception {
    // A file's name has its task's number, and Spark deals files of equal size out in any order.
    spark.conf().set("spark.sql.files.minPartitionNum", 1);
    Dataset<Row> rows = spark.range(0, 30, 1, 1).selectExpr("id", "concat('é %', id % 3) AS p");

    assertLikeSpark(
        (format, path) -> {
          rows.write().format(format).partitionBy("p").save(path);
          ours()
              .load(path)
              .where("id = 4")
              .write()
              .format(format)
              .partitionBy("p")
              .mode("overwrite")
              .option("partitionOverwriteMode", "dynamic")
              .save(path);
          assertThat(ours().load(path).count()).isEqualTo(21);
        });
  }

  @Test
  void keepsManyFilesOpenAtOnce() throws Exception {
    spark.conf().set("spark.sql.maxConcurrentOutputFileWriters", 10);
    Dataset<Row> rows = spark.range(0, 3000, 1, 1).selectExpr("id", "string(id) s", "id % 12 p");

    assertLikeSpark((format, path) -> rows.write().format(format).partitionBy("p").save(path));
  }

  @Test
  void writesBucketsThatSpareAShuffle() throws Exception {
    assertLikeSpark(
        (format, path) ->
            spark
                .range(20)
                .write()
                .format(format)
                .bucketBy(2, "id")
                .sortBy("id")
                .option("path", path)
                .saveAsTable("buckets_" + format));
    Dataset<Row> table = spark.table("buckets_" + OURS);

    assertThat(plan(table.groupBy("id").count())).doesNotContain("Exchange");
    assertThat(ids(table.where("id = 7"))).containsExactly(7L);
  }

  @Test
  void anInsertUsesTheTablesNamesAndIsVisibleAtOnce() throws Exception {
    spark.sql(
        "CREATE TABLE named (id BIGINT, s STRUCT<x: BIGINT, y: ARRAY<STRUCT<z: STRING>>>) USING "
            + OURS);
    String nested = "named_struct('%s', id, '%s', array(named_struct('%s', 'v'))) AS %s";
    Dataset<Row> cached = spark.table("named").cache();
    assertThat(cached.count()).isZero();
    String input =
        input(spark.range(2).selectExpr("id AS k", nested.formatted("a", "b", "c", "other")));
    ours().load(input).createOrReplaceTempView("input");

    spark.sql("INSERT INTO named SELECT k, other FROM input");

    Dataset<Row> expected = spark.range(2).selectExpr("id", nested.formatted("x", "y", "z", "s"));
    assertSameRows(cached, expected);
    assertSameRows(spark.read().parquet(managedLocation("named")), expected);
    cached.unpersist();
  }

  @Test
  void anInsertOfBatchesUsesTheTablesNamesAndUpdatesItsStatistics() throws Exception {
    spark.conf().set("spark.sql.statistics.size.autoUpdate.enabled", true);
    spark.sql("CREATE TABLE flat (key BIGINT, word STRING) USING " + OURS);
    ours().load(input(sample(40))).createOrReplaceTempView("input");

    Observed observed = observe(() -> spark.sql("INSERT INTO flat SELECT id, c7 FROM input"));

    assertHandsOver(observed);
    assertSameRows(
        spark.read().parquet(managedLocation("flat")), sample(40).selectExpr("id key", "c7 word"));
    Dataset<Row> statistics = spark.sql("DESC EXTENDED flat").where("col_name = 'Statistics'");
    assertThat(statistics.head().getString(1)).startsWith(observed.bytes() + " bytes");
  }

  @Test
  void writesToAnotherFileSystem() throws Exception {
    Dataset<Row> batches = ours().load(input(spark.range(10)));

    assertLikeSpark(
        (format, path) ->
            batches
                .write()
                .format(format)
                .options(remoteFileSystem())
                .save("viewfs://test/data/" + directory.relativize(Path.of(path))));
    assertThat(stagingFiles()).isEmpty();
  }

  @Test
  @SinceSpark(version = "4.2", feature = "settings as options of a write")
  void takesASettingAsAnOptionWhereSparksWriterDoes() throws Exception {
    Dataset<Row> rows = spark.sql("SELECT timestamp_micros(1001) AS time");

    assertLikeSpark(
        (format, path) -> {
          rows.write()
              .format(format)
              .option("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MILLIS")
              .save(path);
          assertThat(firstColumn(spark.read().parquet(path).selectExpr("unix_micros(time)")))
              .containsExactly(1000L);
        });
  }

  @Test
  void givesFilesThePermissionsOfHadoopsSettings() throws IOException {
    List<Object> permissions = new ArrayList<>();
    for (String format : List.of(OURS, SPARKS)) {
      spark
          .range(0, 1, 1, 1)
          .write()
          .format(format)
          .option("fs.permissions.umask-mode", "077")
          .option("fs.file.impl.disable.cache", true)
          .save(path(format));
      permissions.add(Files.getPosixFilePermissions(dataFiles(path(format)).get(0)));
    }

    assertThat(permissions.get(0)).isEqualTo(permissions.get(1));
  }

  @Test
  void writesWhereHadoopKeepsNoChecksums() throws Exception {
    Map<String, String> raw =
        Map.of(
            "fs.file.impl",
            RawLocalFileSystem.class.getName(),
            "fs.file.impl.disable.cache",
            "true");
    Dataset<Row> rows = spark.read().format("native").option("source", OURS).load(input(sample(9)));

    assertLikeSpark(
        (format, path) -> {
          rows.write().format(format).options(raw).save(path);
          rows.write().format(format).options(raw).mode("overwrite").save(path);
        });
  }

  @Test
  void aFailedWriteLeavesWhatSparksLeaves() throws Exception {
    Dataset<Row> failingRows =
        spark.range(0, 20_000, 1, 1).selectExpr("if(id < 19000, id, raise_error('no luck')) AS id");
    String input = input(spark.range(0, 100, 1, 1));
    Files.writeString(Path.of(input, "broken.parquet"), "This is not Parquet");
    spark.conf().set("spark.sql.files.minPartitionNum", 1);
    Dataset<Row> failingBatches = ours().schema("id BIGINT").load(input);

    assertLikeSpark(
        (format, path) -> {
          spark.range(2).write().format(format).save(path);
          assertThatThrownBy(() -> failingRows.write().format(format).mode("append").save(path))
              .hasMessageContainingAll(
                  Sparks.since("4.0", "USER_RAISED_EXCEPTION", "TASK_WRITE_FAILED"), "no luck");
          assertThatThrownBy(() -> failingBatches.write().format(format).mode("append").save(path))
              .hasMessageContainingAll(READ_FAILED, "broken.parquet");
        });
  }

  @Test
  void aTaskThatIsTriedAgainWritesItsRowsOnce() throws Exception {
    UDF1<Long, Long> failOnce =
        id -> {
          if (id == 9000 && TaskContext.get().attemptNumber() == 0) {
            throw new IllegalStateException("the first attempt");
          }
          return id;
        };
    Dataset<Row> rows =
        spark
            .range(0, 10_000, 1, 1)
            .select(udf(failOnce, DataTypes.LongType).apply(col("id")).as("id"));

    assertLikeSpark((format, path) -> rows.write().format(format).save(path));
  }

  @Test
  void aKilledWriteLeavesWhatSparksLeaves() throws Exception {
    UDF1<Long, Long> cancelMidway =
        id -> {
          if (id == 9000) {
            SparkContext$.MODULE$.getActive().get().cancelAllJobs();
            await(TaskContext.get()::isInterrupted);
          }
          return id;
        };
    Dataset<Row> rows =
        spark
            .range(0, 10_000, 1, 1)
            .select(udf(cancelMidway, DataTypes.LongType).apply(col("id")).as("id"));

    assertLikeSpark(
        (format, path) -> {
          spark.range(2).write().format(format).save(path);
          assertThatThrownBy(() -> rows.write().format(format).mode("append").save(path))
              .hasMessageContaining("cancelled");
        });
  }

  @Test
  void aStringThatIsNotUtf8FailsByItsColumnOnEitherRoute() throws IOException {
    Dataset<Row> rows = spark.sql("SELECT CAST(X'FF' AS STRING) AS word");

    for (Dataset<Row> route : List.of(rows, spark.read().parquet(input(rows)))) {
      assertCondition(ERROR, () -> route.write().format(OURS).mode("append").save(path("out")))
          .hasMessageContainingAll("word", "UTF-8");
    }
    assertThat(dataFiles(path("out"))).isEmpty();
  }
}
