package dev.nativesource.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A query that overwrites what it reads gets the right rows, or is refused with nothing lost. */
class OverwriteTest extends FileTest {
  private String path;

  @BeforeEach
  void writeOldRows() {
    path = path(ODD_NAME);
    spark.range(0, 2, 1, 1).write().parquet(path);
  }

  private Dataset<Row> read(String route, String... locations) {
    return route(route).load(locations);
  }

  private static void overwrite(Dataset<?> rows, String route, String location) {
    rows.write().format(route).options(options(route)).mode("overwrite").save(location);
  }

  private void assertRefused(ThrowingCallable write) {
    assertThatThrownBy(write).hasMessageContaining("UNSUPPORTED_OVERWRITE");
    assertThat(ids(spark.read().parquet(path))).containsExactly(0L, 1L);
  }

  @ParameterizedTest
  @CsvSource({
    OURS + "," + OURS,
    OURS + "," + SPARKS,
    SPARKS + "," + OURS,
    V2 + "," + OURS,
    V2 + "," + SPARKS
  })
  void aWriterThatDeletesFirstIsRefused(String reader, String writer) {
    assertRefused(() -> overwrite(read(reader, path).selectExpr("id + 10 AS id"), writer, path));
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, SPARKS, V2})
  void theV2WriterReplacesTheRowsWhenItCommits(String reader) {
    overwrite(read(reader, path).selectExpr("id + 10 AS id"), V2, path);

    assertThat(ids(spark.read().parquet(path))).containsExactly(10L, 11L);
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2})
  void noOtherWayToNameTheFilesGetsPast(String reader) throws IOException {
    String link = Files.createSymbolicLink(directory.resolve("link"), Path.of(path)).toString();
    String file = dataFiles(path).get(0).toString();
    spark.range(1).write().parquet(path("other"));

    for (Dataset<Row> rows :
        List.of(
            read(reader, link),
            read(reader, file),
            read(reader, path("100*") + "/*.parquet"),
            read(reader, path("other"), path))) {
      assertRefused(() -> overwrite(rows, OURS, path));
    }
    assertRefused(() -> overwrite(read(reader, path), OURS, directory.toString()));
    read(reader, path).createOrReplaceTempView("old");
    assertRefused(() -> overwrite(spark.sql("SELECT (SELECT max(id) FROM old) id"), OURS, path));
    assertRefused(
        () -> spark.sql("INSERT OVERWRITE DIRECTORY '" + path + "' USING json FROM old SELECT *"));
  }

  @Test
  void sparksV2ReaderCountsToo() {
    spark.conf().set("spark.sql.sources.useV1SourceList", "");

    assertRefused(() -> overwrite(read(SPARKS, path), OURS, path));
  }

  @Test
  void aTableIsNotEmptiedUnderItsReader() {
    spark.sql("CREATE TABLE kept USING " + OURS + " AS SELECT 5L AS id");
    Dataset<Row> byLocation = read(V2, managedLocation("kept"));

    assertRefused(() -> spark.sql("INSERT OVERWRITE kept SELECT * FROM kept"));
    assertRefused(() -> byLocation.write().mode("overwrite").insertInto("kept"));
    assertThat(ids(spark.table("kept"))).containsExactly(5L);
  }

  @Test
  @SinceSpark(version = "4.1", feature = "a plan for saveAsTable before it drops the table")
  void aTableIsNotDroppedUnderItsReader() {
    spark.sql("CREATE TABLE saved USING " + OURS + " AS SELECT 5L AS id");
    Dataset<Row> byLocation = read(V2, managedLocation("saved"));

    assertRefused(() -> byLocation.write().format(OURS).mode("overwrite").saveAsTable("saved"));
    assertThat(ids(spark.table("saved"))).containsExactly(5L);
  }

  /** Spark 4.2 drops the table before it analyses the insert. */
  @Test
  @SinceSpark(version = "4.1", feature = "a plan for saveAsTable before it drops the table")
  void anExternalTableStaysInTheCatalog() {
    spark.sql("CREATE TABLE outer_rows USING %s LOCATION '%s'".formatted(OURS, path));
    var write = read(V2, path).write().format(OURS).option("path", path).mode("overwrite");

    assertRefused(() -> write.saveAsTable("outer_rows"));
    assertThat(ids(spark.table("outer_rows"))).containsExactly(0L, 1L);
  }

  @Test
  void aV2WriterDropsNoTableUnderItsReader() {
    spark.sql("CREATE TABLE staying (id BIGINT) USING native OPTIONS (source 'native_parquet')");
    spark.sql("INSERT INTO staying VALUES (5)");
    String replace = "REPLACE TABLE staying USING native OPTIONS (source 'native_parquet') AS ";

    assertRefused(() -> spark.sql(replace + "SELECT * FROM staying"));
    Dataset<Row> byLocation = read(SPARKS, managedLocation("staying"));
    assertRefused(() -> byLocation.write().format(V2).mode("overwrite").saveAsTable("staying"));
    assertThat(ids(spark.table("staying"))).containsExactly(5L);
    spark.sql(replace + "SELECT 6L AS id");
    assertThat(ids(spark.table("staying"))).containsExactly(6L);
  }

  @Test
  void aPartitionOutsideItsTableCounts() {
    String outside = path("outside");
    spark.range(7, 8).write().parquet(outside);
    spark.sql("CREATE TABLE spread (id BIGINT, p INT) USING %s PARTITIONED BY (p)".formatted(OURS));
    spark.sql("ALTER TABLE spread ADD PARTITION (p = 1) LOCATION '" + outside + "'");
    read(OURS, outside).createOrReplaceTempView("outside");

    assertRefused(() -> overwrite(spark.table("spread"), OURS, outside));
    assertRefused(() -> spark.sql("INSERT OVERWRITE spread PARTITION (p = 1) TABLE outside"));
    assertRefused(() -> spark.sql("INSERT OVERWRITE spread SELECT id, 2 FROM outside"));
    spark.sql("INSERT OVERWRITE spread PARTITION (p = 2) TABLE outside");
    assertThat(ids(spark.table("spread"))).containsExactly(7L, 7L);
  }

  @Test
  void aDirectoryOfLinksToTheFilesCounts() throws IOException {
    Path links = Files.createDirectories(directory.resolve("links/p=1"));
    Files.createSymbolicLink(links.resolve("latest.parquet"), dataFiles(path).get(0));
    spark.sql("CREATE TABLE linked USING %s LOCATION '%s'".formatted(OURS, path("links")));
    spark.sql("MSCK REPAIR TABLE linked");

    for (Dataset<Row> rows :
        List.of(read(OURS, path("links")), read(V2, path("links")), spark.table("linked"))) {
      assertRefused(() -> overwrite(rows, OURS, path));
    }
  }

  @Test
  void aLinkOnTheWayToTheFilesCounts() throws IOException {
    Path between = Files.createDirectory(directory.resolve("between"));
    Files.createSymbolicLink(between.resolve("link"), Path.of("..", ODD_NAME));
    Files.createSymbolicLink(directory.resolve("first"), Path.of("between/link"));

    assertRefused(() -> overwrite(read(OURS, path("first")), OURS, between.toString()));
  }

  @ParameterizedTest
  @CsvSource({OURS + "," + SPARKS, V2 + "," + SPARKS, SPARKS + "," + OURS})
  void anRddHidesNoInput(String reader, String writer) {
    Dataset<Row> rows = read(reader, path);
    Dataset<Row> again = spark.createDataFrame(rows.javaRDD().repartition(2), rows.schema());
    Dataset<Long> objects = spark.createDataset(rows.as(Encoders.LONG()).rdd(), Encoders.LONG());

    assertRefused(() -> overwrite(again, writer, path));
    assertRefused(() -> overwrite(objects, writer, path));
    assertRefused(() -> overwrite(rows.localCheckpoint(/* eager= */ false), writer, path));
    overwrite(again, writer, path("other"));
    overwrite(again.localCheckpoint(), writer, path);
    assertThat(ids(spark.read().parquet(path))).containsExactly(0L, 1L);
  }

  @Test
  void anRddOfHadoopsFilesCounts() {
    var context = JavaSparkContext.fromSparkContext(spark.sparkContext());

    for (JavaRDD<String> texts :
        List.of(context.textFile(path), context.wholeTextFiles(path).keys())) {
      assertRefused(
          () -> overwrite(spark.createDataset(texts.rdd(), Encoders.STRING()), OURS, path));
    }
  }

  @Test
  void whatLeavesTheInputAloneIsAllowed() {
    spark.sql("CREATE TABLE parts (id BIGINT, p INT) USING %s PARTITIONED BY (p)".formatted(OURS));
    spark.sql("INSERT INTO parts VALUES (1, 1), (2, 2)");
    String root = managedLocation("parts");
    read(OURS, root + "/p=1").createOrReplaceTempView("first");

    spark.sql("INSERT OVERWRITE parts PARTITION (p = 2) SELECT * FROM first");
    assertThat(ids(spark.table("parts"))).containsExactly(1L, 1L);
    assertRefused(() -> overwrite(read(OURS, root).drop("p"), OURS, root + "/p=2"));

    for (int run = 0; run < 2; run++) {
      overwrite(read(OURS, path), OURS, path + "2");
    }
    overwrite(read(OURS, path).selectExpr("id + 10 AS id").localCheckpoint(), OURS, path);
    assertThat(ids(read(OURS, path))).containsExactly(10L, 11L);
  }

  @Test
  void aWriteThatCannotStartDeletesNothing() {
    assertCondition(
            ERROR,
            () ->
                spark
                    .range(1)
                    .write()
                    .format(OURS)
                    .option("compression", "squash")
                    .mode("overwrite")
                    .save(path))
        .hasMessageContaining("'compression' must be one of");
    assertThat(ids(spark.read().parquet(path))).containsExactly(0L, 1L);
  }

  @Test
  @SinceSpark(version = "4.2", feature = "geometries")
  void aTypeThatCannotBeWrittenDeletesNothing() {
    Dataset<Row> mixed = spark.range(1).selectExpr("CAST(NULL AS GEOMETRY(ANY)) AS shape");
    assertThatThrownBy(() -> overwrite(mixed, OURS, path))
        .hasMessageContainingAll("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE", "native_parquet");
    assertThat(ids(spark.read().parquet(path))).containsExactly(0L, 1L);
  }
}
