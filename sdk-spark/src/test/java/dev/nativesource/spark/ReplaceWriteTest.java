package dev.nativesource.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.ChecksumException;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.spark.SparkUpgradeException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which writes of Spark's Parquet go native. {@link RandomWriteTest} compares their files. */
class ReplaceWriteTest extends FileTest {
  private static final String REPLACE = "spark.sql.dataSource.native.replace";

  /** As Delta Lake has one. */
  public static final class Subclass extends ParquetFileFormat {
    private static final long serialVersionUID = 1;
  }

  @BeforeEach
  void replaceParquet() {
    spark.conf().set(REPLACE, "parquet=native_parquet");
  }

  private boolean wentNative(String name) throws IOException {
    try (var file = openParquet(dataFiles(path(name)).get(0))) {
      return file.getFileMetaData().getCreatedBy().contains("native_parquet");
    }
  }

  private Dataset<Row> rows(String... columns) {
    return spark.range(0, 10, 1, 1).selectExpr(columns);
  }

  /** Returns the plan of an insert, and runs it. */
  private String insert(String option) {
    spark.sql(
        "CREATE TABLE t (id long, at timestamp) USING parquet OPTIONS (%s) LOCATION '%s'"
            .formatted(option, path("t")));
    try {
      String insert = "INSERT INTO t SELECT /*+ REPARTITION(1) */ id, now() FROM range(3)";
      String plan = spark.sql("EXPLAIN " + insert).first().getString(0);
      spark.sql(insert);
      return plan;
    } finally {
      spark.sql("DROP TABLE t");
    }
  }

  @Test
  void theDefaultsGoNative() throws IOException {
    assertThat(insert("comment 'x'")).contains("Parquet replaced by native_parquet");
    assertThat(wentNative("t")).isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "parquet.bloom.filter.enabled, true, does not honour 'parquet.bloom.filter.enabled'",
    "parquet.writer.version, v2, does not honour 'parquet.writer.version'",
    "spark.sql.parquet.writeLegacyFormat, true, the layout of Spark 1.4",
    "spark.sql.parquet.int96RebaseModeInWrite, LEGACY, another time zone than UTC"
  })
  void explainSaysWhyAWriteStaysWithSpark(String setting, String value, String reason)
      throws IOException {
    spark.conf().set("spark.sql.session.timeZone", "Europe/Paris");
    spark.conf().set(setting, value);
    assertThat(insert("comment 'x'")).contains("Parquet unreplaced because", reason);
    assertThat(wentNative("t")).isFalse();
  }

  @Test
  @SinceSpark(version = "4.0", feature = "variants")
  void aVariantStaysWithSpark() throws IOException {
    rows("array(parse_json(string(id))) AS v").write().parquet(path("t"));
    assertThat(wentNative("t")).isFalse();
  }

  @Test
  void aSubclassIsLeftAlone() throws IOException {
    rows("id").write().format(Subclass.class.getName()).save(path("t"));
    assertThat(wentNative("t")).isFalse();
  }

  @Test
  void anotherFormatIsNotWrittenAsParquet() {
    spark.conf().set(REPLACE, "json=native_parquet");
    rows("id").write().json(path("t"));
    assertThat(spark.read().text(path("t")).first().getString(0)).isEqualTo("{\"id\":0}");
  }

  @Test
  void theSinkOfAStreamGoesNative() throws Exception {
    rows("id").write().json(path("input"));
    var stream = spark.readStream().schema("id long").json(path("input")).writeStream();
    stream.option("checkpointLocation", path("checkpoint")).trigger(Trigger.AvailableNow());
    stream.format(SPARKS).start(path("t")).awaitTermination();
    assertThat(wentNative("t")).isTrue();
    assertThat(spark.read().parquet(path("t")).count()).isEqualTo(10);
  }

  @Test
  void concurrentWritersKeepEveryRowOfAPartlySortedQuery() throws IOException {
    spark.conf().set("spark.sql.maxConcurrentOutputFileWriters", 10);
    Dataset<Row> rows = rows("id", "int(id % 2) AS a", "int(id % 3) AS b");
    rows.sortWithinPartitions("a").write().partitionBy("a", "b").parquet(path("t"));
    assertThat(wentNative("t")).isTrue();
    assertSameRows(spark.read().parquet(path("t")), rows);
  }

  @Test
  void aNullThatTheSchemaForbidsIsWrittenAsSparkWritesIt() throws Exception {
    // Spark believes a schema's NOT NULL only for the output of a stream.
    rows("nullif(id, 3) AS id").write().json(path("input"));
    var stream = spark.readStream().schema("id long").json(path("input")).writeStream();
    stream.option("checkpointLocation", path("checkpoint")).trigger(Trigger.AvailableNow());
    stream.format(SPARKS).start(path("nulls")).awaitTermination();
    Dataset<Row> rows = spark.read().schema("id long NOT NULL").parquet(path("nulls"));
    assertThat(rows.schema().apply("id").nullable()).isFalse();

    rows.write().parquet(path("t"));
    assertThat(wentNative("t")).isTrue();
    spark.conf().unset(REPLACE);
    rows.write().parquet(path("sparks"));
    assertSameRows(spark.read().parquet(path("t")), spark.read().parquet(path("sparks")));
  }

  @Test
  void anAncientDateGetsTheErrorOfSpark() throws IOException {
    spark.conf().set("spark.sql.parquet.datetimeRebaseModeInWrite", "EXCEPTION");
    Dataset<Row> rows = rows("array(date_from_unix_date(int(-20000 * id))) AS days");
    Throwable thrown = catchThrowable(() -> rows.write().parquet(path("t")));
    awaitTasks();
    assertThat(causes(thrown)).anyMatch(SparkUpgradeException.class::isInstance);
    assertThat(dataFiles(path("t"))).isEmpty();
  }

  @Test
  void filtersFindStringsThatAreNotUtf8() throws IOException {
    rows("string(if(id < 9, X'61FF', X'62C328')) AS s").write().parquet(path("t"));
    assertThat(wentNative("t")).isTrue();
    spark.conf().unset(REPLACE);
    Dataset<Row> written = spark.read().parquet(path("t"));
    assertThat(firstColumn(written.where("s > 'b'").selectExpr("hex(s)")))
        .isEqualTo(List.of("62C328"));
    assertThat(written.where("s < 'b'").count()).isEqualTo(9);
  }

  @Test
  void aDecimalWithMoreDigitsThanItsTypeIsWrittenAsSparkWritesIt() throws IOException {
    writeForeignFile(
        directory.resolve("odd/a.parquet"),
        "required int32 d (DECIMAL(3,1));",
        Map.of(),
        row -> row.append("d", 123_456));
    Dataset<Row> odd = spark.read().parquet(path("odd"));
    odd.write().parquet(path("batches"));
    odd.repartition(1).write().parquet(path("rows"));
    for (String name : List.of("batches", "rows")) {
      assertThat(wentNative(name)).isTrue();
      try (var file = openParquet(dataFiles(path(name)).get(0))) {
        Statistics<?> stored = file.getRowGroups().get(0).getColumns().get(0).getStatistics();
        assertThat((Object) stored.genericGetMax()).isEqualTo(123_456);
      }
    }
  }

  @Test
  void hadoopFindsDamageByItsChecksums() throws IOException {
    spark.range(0, 100_000, 1, 1).selectExpr("xxhash64(id) AS n").write().parquet(path("t"));
    assertThat(wentNative("t")).isTrue();
    spark.conf().unset(REPLACE);
    Dataset<Row> written = spark.read().parquet(path("t"));
    assertThat(written.where("n % 2 < 2").count()).isEqualTo(100_000);

    Path file = dataFiles(path("t")).get(0);
    byte[] bytes = Files.readAllBytes(file);
    bytes[bytes.length / 2] ^= 1;
    Files.write(file, bytes);
    Throwable thrown = catchThrowable(() -> written.where("n % 2 < 2").count());
    assertThat(causes(thrown)).anyMatch(ChecksumException.class::isInstance);
  }
}
