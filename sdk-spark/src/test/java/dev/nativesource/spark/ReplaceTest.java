package dev.nativesource.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.ExplainMode;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which scans the setting gives to a library, and what the plan says of the others. */
class ReplaceTest extends ReplacingTest {
  /** As Delta's format is. */
  public static final class Subclass extends ParquetFileFormat {
    private static final long serialVersionUID = 1;
  }

  @AfterEach
  void dropTable() {
    spark.sql("DROP TABLE IF EXISTS replaced");
  }

  private String writeIds() {
    spark.range(0, 10, 1, 1).write().parquet(path("ids"));
    return path("ids");
  }

  private String explain(Supplier<Dataset<Row>> query, String mode) {
    return replaced(() -> query.get().queryExecution().explainString(ExplainMode.fromString(mode)));
  }

  private void assertLeft(String reason, Supplier<Dataset<Row>> query) {
    assertThat(assertAsSpark(query)).contains(UNREPLACED).doesNotContain(REPLACED);
    assertThat(takeRanges().all()).isZero();
    for (String mode : List.of("simple", "formatted")) {
      assertThat(explain(query, mode)).containsPattern("UnreplacedScan\\sbecause .*" + reason);
    }
  }

  @Test
  void isOffByDefaultAndInOtherSessions() {
    String ids = writeIds();
    assertThat(plan(spark.read().parquet(ids))).doesNotContain("eplacedScan");

    spark.conf().set(REPLACE, " PARQUET = native_parquet, ");

    assertThat(plan(spark.read().parquet(ids))).contains(REPLACED);
    assertThat(plan(spark.newSession().read().parquet(ids))).doesNotContain("eplacedScan");
    assertThat(plan(spark.read().text(ids))).doesNotContain("eplacedScan");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "parquet | Expected NAME=SOURCE",
        "parquet= | Expected NAME=SOURCE",
        "parquet=a=b | but found parquet=a=b",
        "parqet=native_parquet | names parqet, but Spark has no such file format",
        "jdbc=native_parquet | names jdbc, but Spark has no such file format",
        "parquet=native_parquet,Parquet=other | names parquet twice",
        "parquet=no_such_source | no_such_source could not be found"
      })
  void refusesABadSettingUntilItIsCorrected(String value, String message) throws IOException {
    writeForeignFile(
        directory.resolve("a.parquet"),
        "required int64 id;",
        Map.of(),
        row -> row.append("id", 7L));
    Dataset<Row> rows = spark.read().schema("id BIGINT").parquet(directory.toString());
    spark.conf().set(REPLACE, value);

    assertThatThrownBy(() -> ids(rows)).hasMessageContaining(message);

    spark.sql("SET " + REPLACE + "=" + entry);
    assertThat(ids(rows)).containsExactly(7L);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "spark.sql.adaptive.enabled=true",
        "spark.sql.adaptive.enabled=false",
        "spark.sql.columnVector.offheap.enabled=true",
        "spark.sql.parquet.enableVectorizedReader=false",
        "spark.sql.codegen.maxFields=3"
      })
  void givesRowsOrBatchesAsSparkWould(String setting) {
    sample(300).selectExpr("*", "id % 2 AS half").write().partitionBy("half").parquet(path("all"));
    spark.sql("SET " + setting);
    Supplier<Dataset<Row>> query = () -> spark.read().parquet(path("all")).sort("id");

    String batched = plan(query.get()).replaceFirst("(?s).*(Batched: \\w+).*", "$1");

    assertThat(assertNative(query)).contains(batched);
    assertThat(explain(query, "formatted")).contains("ReplacedScan\nby native_parquet");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void keepsPruningAndReuse(boolean adaptive) {
    spark.conf().set("spark.sql.adaptive.enabled", adaptive);
    spark
        .range(0, 40, 1, 1)
        .selectExpr("id", "id % 4 AS part")
        .write()
        .partitionBy("part")
        .saveAsTable("replaced");
    spark.range(0, 4, 1, 1).selectExpr("id", "id * 2 AS twice").write().parquet(path("parts"));
    spark.sql("CREATE TEMP VIEW parts AS SELECT * FROM parquet.`" + path("parts") + "`");

    String pruned = "SELECT t.id FROM replaced t JOIN parts p ON part = p.id WHERE twice = 2";
    assertThat(assertAsSpark(() -> spark.sql(pruned))).contains("SubqueryBroadcast");
    assertThat(takeRanges()).as("one partition, and the parts once").isEqualTo(new Ranges(2, 0));

    String exchanges = "SELECT /*+ MERGE(a) */ a.id FROM replaced a JOIN replaced b ON a.id = b.id";
    assertThat(assertAsSpark(() -> spark.sql(exchanges))).contains("ReusedExchange");
    assertThat(takeRanges()).isEqualTo(new Ranges(4, 0));

    String subqueries =
        "SELECT id + (SELECT max(id) FROM parts) FROM replaced WHERE id > (SELECT max(id) FROM parts)";
    assertThat(assertAsSpark(() -> spark.sql(subqueries))).contains("ReusedSubquery");
    assertThat(takeRanges()).isEqualTo(new Ranges(5, 0));
  }

  @Test
  void keepsBuckets() {
    spark.range(0, 40, 1, 1).write().bucketBy(4, "id").saveAsTable("replaced");

    assertThat(assertNative(() -> spark.table("replaced").groupBy("id").count()))
        .doesNotContain("Exchange");
    assertThat(assertNative(() -> spark.table("replaced").where("id = 7").distinct()))
        .contains("1 out of 4");
  }

  @Test
  void fillsACacheThatOtherSessionsUse() {
    String ids = writeIds();
    Dataset<Row> cached = replaced(() -> spark.read().parquet(ids).cache());
    try {
      assertThat(ids(cached)).hasSize(10);
      assertThat(takeRanges()).isEqualTo(new Ranges(1, 0));
      assertThat(plan(spark.newSession().read().parquet(ids))).contains("InMemoryTableScan");
    } finally {
      cached.unpersist();
    }
  }

  @Test
  void readsAStream() throws Exception {
    String ids = writeIds();
    spark.conf().set(REPLACE, entry);
    StreamingQuery query =
        spark
            .readStream()
            .schema("id BIGINT")
            .parquet(ids)
            .writeStream()
            .format("memory")
            .queryName("streamed")
            .start();

    query.processAllAvailable();

    assertThat(ids(spark.table("streamed"))).hasSize(10);
    assertThat(takeRanges()).isEqualTo(new Ranges(1, 0));
    await(() -> query.recentProgress().length > 0);
    assertThat(query.recentProgress()[0].numInputRows()).isEqualTo(10);
  }

  @Test
  void tellsWhereARowIsFrom() {
    spark.range(0, 900, 1, 2).write().option("parquet.block.size", 1).parquet(path(ODD_NAME));
    spark.conf().set("spark.sql.files.maxPartitionBytes", 2000);

    assertNative(
        () ->
            spark
                .read()
                .parquet(path(ODD_NAME))
                .selectExpr(
                    "id",
                    "_metadata.file_path",
                    "_metadata.file_block_start",
                    "input_file_name()",
                    "spark_partition_id()"));
  }

  @Test
  void passesOnFiltersOfNestedFields() {
    spark
        .range(0, 900, 1, 1)
        .selectExpr("named_struct('a', id, 'b', string(id)) AS s")
        .write()
        .option("parquet.block.size", 1)
        .parquet(path("nested"));

    String plan =
        assertNative(() -> spark.read().parquet(path("nested")).where("s.a = 5").select("s.a"));

    assertThat(plan).contains("struct<s:struct<a:bigint>>");
    assertThat(takeMetric("row groups skipped")).isEqualTo(8);
  }

  @Test
  void readsRemoteFiles() {
    writeIds();
    assertNative(() -> spark.read().options(remoteFileSystem()).parquet("viewfs://test/data/ids"));
  }

  @Test
  void readsWhatTheNativeFormatWouldRefuseOrRetype() throws IOException {
    writeFile("table/zip=02134/a.parquet", "1L AS id");
    Files.createDirectories(directory.resolve("table/_delta_log"));
    Files.writeString(directory.resolve("table/_delta_log/00000000000000000000.json"), "{}");

    assertNative(() -> spark.read().parquet(path("table")));
  }

  @Test
  void passesOverTheOptionsThatSparkPassesOver() {
    String ids = writeIds();
    assertNative(() -> spark.read().option("caseSensitive", true).schema("ID BIGINT").parquet(ids));
  }

  @Test
  void padsCharacters() {
    spark.sql("CREATE TABLE replaced (c CHAR(4), v VARCHAR(4)) USING parquet");
    spark.sql("INSERT INTO replaced VALUES ('a', 'b'), ('c', 'd')");

    assertNative(() -> spark.table("replaced").where("c = 'a'"));
  }

  @Test
  @SinceSpark(version = "4.0", feature = "collations and variants")
  void comparesByCollationAndLeavesVariants() {
    spark
        .sql("SELECT 'A' COLLATE UTF8_LCASE AS name, parse_json('{\"a\": 1}') AS v")
        .write()
        .parquet(path("newer"));
    Supplier<Dataset<Row>> rows = () -> spark.read().parquet(path("newer"));

    assertNative(() -> rows.get().where("name = 'a'").selectExpr("length(name)"));
    assertLeft("'v'", () -> rows.get().selectExpr("to_json(v)"));
    assertLeft("'v'", () -> rows.get().selectExpr("variant_get(v, '$.a', 'int')"));
  }

  @Test
  void leavesWhatCouldDifferAndSaysWhy() {
    String ids = writeIds();
    Supplier<Dataset<Row>> rows = () -> spark.read().parquet(ids);

    assertLeft("_metadata.row_index", () -> rows.get().select("_metadata.row_index"));
    assertLeft(
        "ignoreCorruptFiles", () -> spark.read().option("ignoreCorruptFiles", true).parquet(ids));
    String setting = "spark.sql.parquet.fieldId.read.enabled";
    assertLeft("(?i)" + setting, () -> spark.read().option(setting, true).parquet(ids));

    spark.sql("CREATE TABLE replaced (id BIGINT) USING parquet LOCATION '" + ids + "'");
    spark.sql("ALTER TABLE replaced ADD COLUMN fare INT DEFAULT 7");
    assertLeft("fare has a DEFAULT", () -> spark.table("replaced"));
    assertNative(() -> spark.table("replaced").select("id"));

    spark.conf().set("spark.sql.sources.useV1SourceList", "");
    assertLeft("useV1SourceList lacks parquet", rows);
    spark.conf().set("spark.sql.parquet.enableVectorizedReader", false);
    assertLeft("useV1SourceList lacks parquet", () -> rows.get().repartition(2));
  }

  @Test
  void heedsASettingThatChangesAfterThePlanIsMade() {
    spark.conf().set("spark.sql.codegen.wholeStage", false);
    Dataset<Row> rows = spark.read().parquet(writeIds());
    assertThat(replaced(() -> plan(rows))).contains(REPLACED);

    spark.conf().set("spark.sql.files.ignoreCorruptFiles", true);

    assertThat(firstColumn(rows)).doesNotHaveDuplicates().hasSize(10);
    assertThat(takeRanges().all()).isZero();
  }

  @Test
  void leavesASubclassAlone() {
    String ids = writeIds();
    assertThat(assertAsSpark(() -> spark.read().format(Subclass.class.getName()).load(ids)))
        .doesNotContain("eplacedScan");
  }

  @Test
  void leavesAFormatThatTheLibraryDoesNotStandInFor() {
    spark.range(0, 3, 1, 1).write().json(path("json"));
    Supplier<Dataset<Row>> rows = () -> spark.read().schema("id BIGINT").json(path("json"));

    entry = "json=native_parquet";
    assertLeft("json", rows);
    entry = "json=native_arrow";
    assertLeft("native_arrow does not declare that it can stand in", rows);
  }
}
