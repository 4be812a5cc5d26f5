package dev.nativesource.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

/** The settings that a library declares reach it through Data Source V2. */
class SettingsTest extends SparkTest {
  private static final String ZONE = "spark.sql.session.timeZone";

  private DataFrameReader parquet() {
    return spark.read().format("native").option("source", "native_parquet");
  }

  private DataFrameWriter<Row> parquet(String query) {
    return spark.sql(query).write().format("native").option("source", "native_parquet");
  }

  private static List<Object> seconds(Dataset<Row> rows) {
    return firstColumn(rows.selectExpr("unix_seconds(at)"));
  }

  @Test
  void readsDirectoriesInTheZoneOfTheSessionThatLoadedThem() {
    String path = directory.toString();
    spark.range(1).write().parquet(path + "/at=1970-01-01 00%3A00%3A00");
    spark.conf().set(ZONE, "America/Los_Angeles");
    Dataset<Row> ours = parquet().load(path);
    Dataset<Row> sparks = spark.read().parquet(path);
    spark.conf().set(ZONE, "Asia/Tokyo");

    assertThat(seconds(ours)).isEqualTo(seconds(sparks)).containsExactly(8 * 3600L);
    assertThat(seconds(parquet().load(path))).containsExactly(-9 * 3600L);
    assertThat(seconds(parquet().option("TIMEZONE", "UTC").load(path))).containsExactly(0L);
  }

  @Test
  void infersWithTheSettingsOfTheLoadAndReadsWithThoseOfTheQuery() {
    String path = directory.toString();
    spark.sql("SELECT 1 AS a").write().mode("append").parquet(path);
    spark.sql("SELECT 2 AS b").write().mode("append").parquet(path);
    spark.conf().set("spark.sql.parquet.mergeSchema", true);
    assertThat(parquet().load(path).columns()).containsExactlyInAnyOrder("a", "b");

    Dataset<Row> upper = parquet().schema("A INT").load(path);
    assertThat(firstColumn(upper.select("A"))).containsExactlyInAnyOrder(1, null);
    spark.conf().set("spark.sql.caseSensitive", true);
    assertThat(firstColumn(upper.select("A"))).containsExactly(null, null);
  }

  @Test
  void writesWithTheSessionsSettings() throws IOException {
    String path = directory.toString();
    String ancient = "SELECT DATE'1000-01-01' AS day";
    spark.conf().set("spark.sql.parquet.datetimeRebaseModeInWrite", "CORRECTED");
    spark.conf().set("spark.sql.parquet.compression.codec", "zstd");
    parquet(ancient).mode("append").save(path);
    try (Stream<Path> files = Files.list(directory);
        var file = FileTest.openParquet(files.findAny().orElseThrow())) {
      assertThat(file.getRowGroups().get(0).getColumns().get(0).getCodec()).hasToString("ZSTD");
    }

    spark.conf().set("spark.sql.parquet.datetimeRebaseModeInWrite", "EXCEPTION");
    assertCondition(ERROR, () -> parquet(ancient).mode("overwrite").save(path))
        .hasMessageContaining("datetimeRebaseModeInWrite");
  }
}
