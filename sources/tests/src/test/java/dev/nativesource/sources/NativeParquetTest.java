package dev.nativesource.sources;

import static dev.nativesource.predicate.Predicates.column;
import static dev.nativesource.sources.Spark.EVERY_TYPE;
import static dev.nativesource.sources.Spark.assertSameTypes;
import static dev.nativesource.sources.Spark.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.predicate.PredicateJson;
import dev.nativesource.scan.Scan;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares native_parquet with Spark's own reader. */
@ExtendWith(Spark.class)
class NativeParquetTest {
  /** Spark's vectorized reader fails on decimals that are stored as byte arrays. */
  private final SparkSession spark =
      Spark.session(Map.of("spark.sql.parquet.enableVectorizedReader", "false"));

  @TempDir Path directory;

  @TestFactory
  @EnabledIf("dev.nativesource.sources.Samples#hasPublicData")
  Stream<DynamicTest> publicFilesReadAsInSpark() throws IOException {
    return Samples.publicFiles("parquet", ".parquet").stream()
        .map(file -> dynamicTest(file.getFileName().toString(), () -> compareWithSpark(file)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"delta_binary_packed", "delta_byte_array"})
  void publicFilesMatchTheirCsv(String name) throws IOException {
    var expected =
        rows(
            spark
                .read()
                .option("header", true)
                .csv(Samples.publicData("parquet/" + name + "_expect.csv").toString()));
    try (var source =
        Samples.open("native_parquet", Samples.publicData("parquet/" + name + ".parquet"))) {
      assertThat(
              Samples.rows(source.scan()).stream()
                  .map(
                      row ->
                          row.stream()
                              .map(value -> (Object) Objects.toString(value, null))
                              .toList())
                  .toList())
          .isEqualTo(expected);
    }
  }

  @Test
  void int96ReachesPastTheRangeOfNanoseconds() throws IOException {
    try (var source =
        Samples.open("native_parquet", Samples.publicData("parquet/int96_from_spark.parquet"))) {
      assertThat(Samples.rows(source.scan()).stream().map(List::getFirst))
          .containsExactly(
              1704141296123456L,
              1704070800000000L,
              253402225200000000L,
              1735599600000000L,
              null,
              9089380393200000000L);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "snappy", "gzip", "zstd", "lz4", "lz4_raw"})
  void everyTypeReadsAsInSpark(String codec) throws IOException {
    spark
        .sql(EVERY_TYPE)
        .write()
        .mode("overwrite")
        .option("compression", codec)
        .parquet(directory.toString());
    compareWithSpark(directory);
  }

  @Test
  void largePagesOfHadoopLz4ReadAsInSpark() throws IOException {
    spark
        .sql("SELECT sha2(CAST(id AS STRING), 512) AS text FROM range(0, 5000, 1, 1)")
        .write()
        .mode("overwrite")
        .option("compression", "lz4")
        .parquet(directory.toString());
    compareWithSpark(directory);
  }

  @Test
  void partitionDirectoriesReadAsInSpark() throws IOException {
    spark
        .sql(
            "SELECT id, CAST(id % 2 AS INT) AS n, IF(id % 3 = 0, NULL, concat('a/b =', id % 3)) AS s, DATE '2020-02-29' AS d FROM range(12)")
        .write()
        .mode("overwrite")
        .partitionBy("n", "s", "d")
        .parquet(directory.toString());
    try (var source = Samples.open("native_parquet", directory)) {
      Dataset<Row> expected = spark.read().parquet(directory.toString());
      assertSameTypes(source.schema(), expected);
      assertThat(Samples.rows(source.scan())).containsExactlyInAnyOrderElementsOf(rows(expected));
      assertThat(Samples.rows(source.scan().where(column("s").isNull())))
          .containsExactlyInAnyOrderElementsOf(rows(expected.where("s IS NULL")));
    }
  }

  @Test
  void filtersOnOtherTypesMatchSpark() throws IOException {
    spark
        .sql(EVERY_TYPE)
        .write()
        .mode("overwrite")
        .option("parquet.page.row.count.limit", 100)
        .option("parquet.block.size", 50_000)
        .parquet(directory.toString());
    Map<String, Predicate> cases =
        Map.of(
            "d9 >= 100.125", column("d9").greaterThanOrEqualTo(new BigDecimal("100.125")),
            "d38 < -250000000000000000000000", column("d38").lessThan(new BigDecimal("-25e22")),
            "day < DATE '1970-01-01'", column("day").lessThan(LocalDate.EPOCH),
            "instant < TIMESTAMP '1969-06-01 00:00:00Z'",
                column("instant").lessThan(Instant.parse("1969-06-01T00:00:00Z")),
            "local > TIMESTAMP_NTZ '1970-01-01 00:00:00'",
                column("local").greaterThan(LocalDate.EPOCH.atStartOfDay()),
            "bytes > X'80'", column("bytes").greaterThan(new byte[] {(byte) 0x80}),
            "nested.b = 'b7'", column("nested", "b").equalTo("b7"),
            "nested.a IS NULL", column("nested", "a").isNull(),
            "f64 > 400", column("f64").greaterThan(400));
    try (var source = Samples.open("native_parquet", directory)) {
      for (var entry : cases.entrySet()) {
        // The rows come from the query, because Spark's reader trusts statistics that leave NaN
        // out.
        var expected = rows(spark.sql(EVERY_TYPE).where(entry.getKey()).select("id", "pairs"));
        assertThat(Samples.rows(source.scan().where(entry.getValue()).select("id", "pairs")))
            .as(entry.getKey())
            .isNotEmpty()
            .isEqualTo(expected);
      }
    }
  }

  /** With a file for each row, every case is decided by statistics. */
  @ParameterizedTest
  @ValueSource(ints = {1, 3, 8})
  void predicateCasesGiveTheirRows(int rowsInEachFile) throws IOException {
    JsonNode file =
        new ObjectMapper().readTree(Samples.publicData("predicate-cases.json").toFile());
    List<Row> table = new ArrayList<>();
    for (JsonNode row : file.get("rows")) {
      Double d = row.get(2).isNull() ? null : Double.valueOf(row.get(2).asText());
      table.add(
          RowFactory.create(
              row.get(0).numberValue(), row.get(1).numberValue(), d, row.get(3).textValue()));
    }
    spark
        .createDataFrame(table, StructType.fromDDL(file.get("schema").asText()))
        .write()
        .mode("overwrite")
        .option("maxRecordsPerFile", rowsInEachFile)
        .parquet(directory.toString());
    assertThat(file.get("cases")).hasSize(28);
    try (var source = Samples.open("native_parquet", directory)) {
      for (JsonNode example : file.get("cases")) {
        Scan scan = source.scan().select("id");
        for (JsonNode predicate : example.get("predicates")) {
          scan = scan.where(PredicateJson.decode(predicate.toString()));
        }
        assertThat(Samples.rows(scan).stream().map(List::getFirst))
            .as(example.get("sql").asText())
            .containsExactlyInAnyOrderElementsOf(
                example.get("rows").valueStream().map(JsonNode::asLong).toList());
      }
    }
  }

  private void compareWithSpark(Path path) throws IOException {
    Dataset<Row> expected = spark.read().parquet(path.toString());
    try (var source = Samples.open("native_parquet", path)) {
      assertSameTypes(source.schema(), expected);
      assertThat(Samples.rows(source.scan())).isEqualTo(rows(expected));
    }
  }
}
