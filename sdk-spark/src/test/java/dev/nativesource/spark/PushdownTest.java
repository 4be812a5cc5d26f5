package dev.nativesource.spark;

import static dev.nativesource.testlibrary.RawArrays.ints;
import static dev.nativesource.testlibrary.RawArrays.longs;
import static dev.nativesource.testlibrary.RawArrays.strings;
import static dev.nativesource.testlibrary.RawArrays.struct;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.internal.wire.Messages.PredicateUse;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.testlibrary.Commands;
import dev.nativesource.testlibrary.RawArrays;
import dev.nativesource.testlibrary.Script;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PushdownTest extends SparkTest {
  private static String explain(Dataset<Row> query) {
    return query.queryExecution().simpleString();
  }

  private static List<String> offered(Script source) {
    return calls(source, "push_predicates").stream()
        .flatMap(call -> call.getPushPredicates().getPredicatesJsonList().stream())
        .toList();
  }

  private Dataset<Row> range(String source, int end) {
    return spark.read().format(source).option("end", end).option("partitions", 3).load();
  }

  @Test
  void explainsWhatTheLibraryTook() {
    assertThat(explain(range("rust_range", 10).where("id > 7 AND id <> 9")))
        .contains("ColumnarToRow", "PushedFilters: [id > 7], ReadSchema: struct<id:bigint>");
    assertThat(explain(range("rust_range", 10).limit(4))).contains("PushedLimit: LIMIT 4");
    assertThat(explain(range("rust_range", 10).groupBy().count())).contains("ReadSchema: struct<>");
  }

  @Test
  void explainsNothingThatTheLibraryDeclined() {
    Dataset<Row> rows = reader(ids(3)).load();

    assertThat(explain(rows.where("id > 1"))).contains("PushedFilters: []");
    assertThat(explain(rows.limit(1))).doesNotContain("PushedLimit");
  }

  @Test
  void negotiatesOnceInTheContractsOrder() {
    Script source = new Script().option("shape", "mixed16");
    Dataset<Row> query = reader(source).load().where("c1 < 3").select("c3");

    explain(query);

    assertThat(firstColumn(query)).containsExactly("value-3", "value-4");
    assertThat(source.ledger().steps())
        .containsOnlyOnce("open_reader")
        .containsSequence(
            "open_reader", "push_predicates", "prune_columns", "plan_partitions", "serialize");
    assertThat(calls(source, "prune_columns").get(0).getPruneColumns().getColumnsList())
        .containsExactly("c1", "c3");
  }

  @Test
  void checksAgainWhatTheLibraryClaims() {
    var complete = PredicateUse.PREDICATE_USE_COMPLETE;
    Script source =
        ids(5)
            .declares(Column.required("id", ColumnType.LONG))
            .on("push_predicates", Commands.replyUses(complete))
            .on("push_limit", Commands.replyLimitApplied());
    Dataset<Row> rows = reader(source).load();

    assertThat(firstColumn(rows.where("id > 2").limit(1))).containsExactly(3L);
    assertThat(firstColumn(rows.where("id % 5 = 4").limit(1))).containsExactly(4L);
    assertThat(calls(source, "push_limit")).isEmpty();
    assertThat(firstColumn(rows.limit(2))).containsExactly(0L, 1L);
    assertThat(calls(source, "push_limit")).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"rust_range", "cpp_range"})
  void limitsWithAnOffset(String source) {
    range(source, 10).createOrReplaceTempView("ids");

    assertThat(firstColumn(spark.sql("SELECT * FROM ids LIMIT 3 OFFSET 4")))
        .containsExactly(4L, 5L, 6L);
    assertThat(firstColumn(spark.table("ids").limit(5).offset(3))).containsExactly(3L, 4L);
    assertThat(firstColumn(spark.sql("SELECT * FROM ids ORDER BY id DESC LIMIT 2 OFFSET 1")))
        .containsExactly(8L, 7L);
  }

  @Test
  void readsOneFieldOfAStructThatComesWhole() {
    Script source =
        new Script()
            .option("prune", true)
            .sends(
                struct(
                    longs(0, 1).named("id"),
                    struct(ints(1, 2).named("a"), ints(10, 20).named("b")).named("s")));
    Dataset<Row> rows = reader(source).schema("id BIGINT, s STRUCT<a: INT, b: INT>").load();

    assertThat(firstColumn(rows.where("s.b > 10").select("s.b"))).containsExactly(20);
    assertThat(offered(source)).anyMatch(json -> json.contains("\"name\":[\"s\",\"b\"]"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void keepsDifferentScansOfOneSourceApart(boolean adaptive) {
    spark.conf().set("spark.sql.adaptive.enabled", adaptive);
    Dataset<Row> ids = range("rust_range", 10);
    Dataset<Row> query =
        Stream.of(ids.where("id < 2"), ids.where("id > 7"), range("rust_range", 1).where("id < 2"))
            .map(part -> part.repartition(2))
            .reduce(Dataset::union)
            .orElseThrow();

    assertThat(firstColumn(query)).containsExactlyInAnyOrder(0L, 1L, 8L, 9L, 0L);
  }

  @Test
  void reusesEqualScans() {
    spark.conf().set("spark.sql.adaptive.enabled", false);
    Script source = ids(2);
    Dataset<Row> part = reader(source).load().where("id > 0").repartition(2);

    assertThat(firstColumn(part.union(part))).containsExactly(1L, 1L);
    assertThat(source.ledger().details("read")).hasSize(1);
  }

  @Test
  @SinceSpark(version = "4.0", feature = "collations")
  void offersNoComparisonUnderACollation() {
    Script source = new Script().sends(struct(strings("a", "A", "b").named("s")));
    Dataset<Row> collated = reader(source).schema("s STRING COLLATE UTF8_LCASE").load();
    Dataset<Row> plain = reader(source).schema("s STRING").load();

    assertThat(firstColumn(collated.where("s = 'A'"))).containsExactly("a", "A");
    assertThat(firstColumn(plain.where("s = 'A' COLLATE UTF8_LCASE"))).containsExactly("a", "A");
    assertThat(offered(source)).noneMatch(json -> json.contains("literal"));
  }

  @Test
  void comparesWithANullBinary() {
    Script source = new Script().sends(struct(RawArrays.stringsAs("z", "a", "b").named("x")));

    assertThat(reader(source).schema("x BINARY").load().where("x IN (X'61', NULL)").count())
        .isEqualTo(1);
  }

  @Test
  void offersLiteralsInTheContractsForm() {
    Map<String, String> literals =
        Map.of(
            "b", "\"boolean\",\"value\":true",
            "y = 3Y", "\"tinyint\",\"value\":3",
            "n IN (1.50, 2.00)", "\"decimal(10,2)\",\"value\":\"1.50\"",
            "s LIKE 'é%'", "\"string\",\"value\":\"\\u00e9\"",
            "x = X'FF'", "\"binary\",\"value\":\"/w==\"",
            "d <=> DATE'1969-12-31'", "\"date\",\"value\":-1",
            "t < TIMESTAMP'1969-12-31 23:59:59Z'", "\"timestamp\",\"value\":-1000000",
            "z >= TIMESTAMP_NTZ'1970-01-01 00:00:01'", "\"timestamp_ntz\",\"value\":1000000");
    Script source = new Script().option("partitions", 0);
    String schema =
        "b BOOLEAN, y TINYINT, n DECIMAL(10,2), s STRING, x BINARY, d DATE, t TIMESTAMP,"
            + " z TIMESTAMP_NTZ, f DOUBLE";

    explain(
        reader(source)
            .schema(schema)
            .load()
            .where(String.join(" AND ", literals.keySet()))
            .where("f < double('NaN') AND s < CAST(X'FF' AS STRING)"));

    List<String> comparisons =
        offered(source).stream().filter(json -> json.contains("literal")).toList();
    assertThat(comparisons).hasSameSizeAs(literals.values());
    literals
        .values()
        .forEach(literal -> assertThat(comparisons.toString()).containsIgnoringCase(literal));
  }
}
