package dev.nativesource.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerStageCompleted;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.storage.StorageLevel;
import org.junit.jupiter.api.Test;

/** Reads Spark's files with native_parquet as a file format, and compares with Spark's reader. */
class FileReadTest extends FileTest {
  private String write(String name, Dataset<?> rows) {
    rows.write().mode("append").parquet(path(name));
    return path(name);
  }

  @Test
  void readsSplitAndPartitionedFilesAsBatchesAndAsRows() {
    String path = path(ODD_NAME);
    sample(1500)
        .selectExpr("*", "if(id < 700, NULL, 'a/b %é') AS p", "DATE'2020-01-02' AS q")
        .write()
        .option("parquet.block.size", 8192)
        .partitionBy("p", "q")
        .parquet(path);
    spark.conf().set("spark.sql.files.maxPartitionBytes", 20_000);
    Dataset<Row> expected = spark.read().parquet(path);
    Dataset<Row> batches = ours().load(path);

    assertThat(batches.schema().sql()).isEqualTo(expected.schema().sql());
    assertThat(plan(batches)).contains("FileScan native_parquet", "Batched: true");
    assertThat(batches.rdd().getNumPartitions()).isGreaterThan(3);
    assertSameRows(batches, expected);
    assertThat(batches.where("p IS NULL").count()).isEqualTo(700);

    spark.conf().set("spark.sql.codegen.maxFields", 5);
    assertThat(plan(ours().load(path))).contains("Batched: false");
    assertSameRows(ours().load(path), expected);
    spark.conf().set("spark.sql.codegen.wholeStage", false);
    spark.conf().set("spark.sql.codegen.factoryMode", "NO_CODEGEN");
    assertSameRows(ours().load(path).sort("c7"), expected);
  }

  @Test
  void readsOnlyTheNestedFieldsThatAQueryUses() {
    String path = write("t", sample(40));
    Dataset<Row> pruned = ours().load(path).where("c14.a > 3").select("c14.b.c");

    assertThat(pruned.queryExecution().sparkPlan().collectLeaves().head().schema().catalogString())
        .isEqualTo("struct<c14:struct<a:bigint,b:struct<c:string>>>");
    assertThat(plan(pruned)).contains("FileScan native_parquet");
    assertSameRows(pruned, spark.read().parquet(path).where("c14.a > 3").select("c14.b.c"));
  }

  @Test
  void filtersSkipRowsAndLoseNone() {
    spark.conf().set("spark.sql.parquet.datetimeRebaseModeInWrite", "CORRECTED");
    String path = path("t");
    spark
        .range(0, 4000, 1, 4)
        .selectExpr(
            "id",
            "-id AS `id `",
            "CAST(id AS DECIMAL(10, 2)) AS price",
            "date_add(DATE'1582-10-10', int(id DIV 1000 * 5)) AS day",
            "if(id < 1000, '😀', 'a') AS text")
        .write()
        .parquet(path);
    Dataset<Row> rows = ours().load(path);

    for (String filter : List.of("id = 5", "price < 6 AND price > 4.5", "id IN (5, NULL)")) {
      Dataset<Row> few = rows.where(filter).select("id");
      assertThat(firstColumn(few)).containsExactly(5L);
      SparkPlan scan = few.queryExecution().executedPlan().collectLeaves().head();
      assertThat(scan.metrics().apply("numOutputRows").value()).as(filter).isLessThan(1001);
    }
    assertThat(ids(rows.where("`id ` = -5"))).containsExactly(5L);
    assertThat(ids(rows.where("day = DATE'1582-10-10'"))).hasSize(1000);
    assertThat(ids(rows.where("text < CAST(X'FF' AS STRING)"))).hasSize(4000);
  }

  @Test
  @SinceSpark(version = "4.0", feature = "collations")
  void aFilterUnderACollationLosesNoRows() {
    String path =
        write("t", spark.range(0, 4, 1, 4).selectExpr("id", "if(id < 1, '😀', 'a') AS text"));
    Dataset<Row> caseless = ours().schema("id BIGINT, text STRING COLLATE UTF8_LCASE").load(path);

    assertThat(ids(caseless.where("text = 'A'"))).containsExactly(1L, 2L, 3L);
  }

  @Test
  void aFilterFindsTheDayThatTheZoneOfTheJvmSkipped() {
    String path = write("t", spark.range(1).selectExpr("id", "DATE'2011-12-30' AS day"));
    TimeZone usual = TimeZone.getDefault();
    TimeZone.setDefault(TimeZone.getTimeZone("Pacific/Apia"));
    try {
      assertThat(ids(ours().load(path).where("day = DATE'2011-12-30'"))).containsExactly(0L);
    } finally {
      TimeZone.setDefault(usual);
    }
  }

  @Test
  void knowsTheFileOfEachRow() {
    String path = write(ODD_NAME, spark.range(0, 4, 1, 2));
    String[] columns = {
      "id", "input_file_name()", "_metadata.file_path", "_metadata.file_size", "_metadata.file_name"
    };
    Dataset<Row> expected = spark.read().parquet(path).selectExpr(columns);

    assertSameRows(ours().load(path).selectExpr(columns), expected);
    spark.conf().set("spark.sql.codegen.wholeStage", false);
    assertSameRows(ours().load(path).selectExpr(columns), expected);
  }

  @Test
  void equalScansShareTheirShufflesSubqueriesAndCache() {
    String path = write("t", spark.range(10));
    ours().load(path).createOrReplaceTempView("a");
    ours().load(path).createOrReplaceTempView("b");
    spark.conf().set("spark.sql.adaptive.enabled", false);
    spark.conf().set("spark.sql.autoBroadcastJoinThreshold", -1);

    assertThat(plan(spark.sql("SELECT * FROM a JOIN b USING (id)"))).contains("ReusedExchange");
    assertThat(plan(spark.sql("SELECT * FROM a JOIN parquet.`" + path + "` USING (id)")))
        .doesNotContain("ReusedExchange");
    assertThat(plan(spark.sql("SELECT (SELECT max(id) FROM a), (SELECT max(id) FROM b)")))
        .contains("ReusedSubquery");
    Dataset<Row> cached = ours().load(path).cache();
    assertThat(ours().load(path).storageLevel()).isEqualTo(cached.storageLevel());
    assertThat(spark.read().parquet(path).storageLevel()).isEqualTo(StorageLevel.NONE());
    cached.unpersist();
  }

  @Test
  void showsTheLibrarysMetricsAsAccumulators() throws Exception {
    Dataset<Row> rows = ours().load(write("t", spark.range(0, 30, 1, 3))).where("id = 5");
    Map<String, Object> shown = new ConcurrentHashMap<>();
    var listener =
        new SparkListener() {
          @Override
          public void onStageCompleted(SparkListenerStageCompleted stage) {
            Sparks.list(stage.stageInfo().accumulables().values())
                .forEach(total -> shown.put(total.name().get(), total.value().get()));
          }
        };

    spark.sparkContext().addSparkListener(listener);
    assertThat(ids(rows)).containsExactly(5L);
    awaitListeners();
    spark.sparkContext().removeSparkListener(listener);

    assertThat(shown)
        .containsEntry("native_parquet: row groups read", 1L)
        .containsEntry("native_parquet: row groups skipped", 2L);
  }

  @Test
  void followsTheSessionsSettings() {
    String path = write("t", spark.range(1).toDF("ID"));

    assertThat(firstColumn(ours().schema("id BIGINT").load(path))).containsExactly(0L);
    spark.conf().set("spark.sql.caseSensitive", true);
    assertThat(firstColumn(ours().schema("id BIGINT").load(path))).containsOnlyNulls();
  }

  @Test
  void refusesADefaultThatItWouldNotFillIn() {
    String create =
        "CREATE TABLE defaults (id BIGINT, n INT DEFAULT 7) USING %s LOCATION '%s'"
            .formatted(OURS, write("t", spark.range(1)));
    assertThatThrownBy(() -> spark.sql(create)).hasMessageContaining("DEFAULT");

    spark.conf().set("spark.sql.defaultColumn.allowedProviders", OURS);
    spark.sql(create);
    assertCondition(ERROR, spark.table("defaults")::collect)
        .hasMessageContainingAll("column n", "DEFAULT");
    assertThat(ids(spark.table("defaults"))).containsExactly(0L);
  }

  @Test
  void skipsACorruptFileOnlyWhenAsked() throws IOException {
    String path = write("t", spark.range(0, 3, 1, 1));
    Files.writeString(Path.of(path, "a-broken.parquet"), "This is not Parquet");
    Files.createFile(Path.of(path, "a-blank.parquet"));

    assertCondition(ERROR, () -> ours().load(path)).hasMessageContaining("a-broken.parquet");
    assertThatThrownBy(ours().schema("id BIGINT").load(path)::collect)
        .hasMessageContainingAll(READ_FAILED, "a-broken.parquet");
    assertThat(ids(ours().option("ignoreCorruptFiles", true).load(path))).hasSize(3);
    spark.conf().set("spark.sql.files.ignoreCorruptFiles", true);
    assertThat(ids(ours().load(path))).hasSize(3);
  }

  @Test
  void aSoundFileThatTheLibraryRefusesIsNotSkipped() {
    String path = write("t", spark.sql("SELECT 'word' AS id"));
    Dataset<Row> rows = ours().schema("id BIGINT").option("ignoreCorruptFiles", true).load(path);

    assertCondition(ERROR, rows::collect).hasMessageContainingAll("id", ".parquet");
  }

  @Test
  void skipsAMissingFileOnlyWhenAsked() throws IOException {
    String path = write("t", spark.range(0, 4, 1, 2));
    Dataset<Row> strict = ours().option("ignoreCorruptFiles", true).load(path);
    Dataset<Row> lenient = ours().option("ignoreMissingFiles", true).load(path);
    Files.delete(dataFiles(path).get(0));

    assertThatThrownBy(strict::collect).hasMessageContaining(FILE_IS_GONE);
    assertThat(ids(lenient)).containsExactly(2L, 3L);
  }

  @Test
  void streamsFilesInAndOut() throws Exception {
    for (int run = 0; run < 2; run++) {
      write("in", spark.range(4L * run, 4L * run + 4, 1, 2));
      spark
          .readStream()
          .format(OURS)
          .schema("id BIGINT")
          .option("maxFilesPerTrigger", 2)
          .load(path("in"))
          .writeStream()
          .format(OURS)
          .queryName("copy")
          .option("checkpointLocation", path("checkpoint"))
          .trigger(Trigger.AvailableNow())
          .start(path("out"))
          .awaitTermination();
    }

    assertSameRows(spark.read().parquet(path("out")), spark.range(8).toDF());
    assertSameRows(ours().load(path("out")), spark.range(8).toDF());
  }

  @Test
  void splitsTheFilesOfAnotherFileSystem() throws IOException {
    write(ODD_NAME, spark.range(0, 1000, 1, 1));
    write(ODD_NAME, spark.range(0, 1, 1, 1).selectExpr("'x' AS more"));
    spark.conf().set("spark.sql.files.maxPartitionBytes", 1000);
    Dataset<Row> rows =
        ours()
            .options(remoteFileSystem())
            .option("mergeSchema", true)
            .load("viewfs://test/data/" + ODD_NAME);

    assertThat(rows.rdd().getNumPartitions()).isGreaterThan(2);
    assertSameRows(
        rows.select("id", "more"),
        spark.read().option("mergeSchema", true).parquet(path(ODD_NAME)).select("id", "more"));
    assertThat(rows.limit(1).collectAsList()).hasSize(1);
    assertThat(stagingFiles()).isEmpty();
  }
}
