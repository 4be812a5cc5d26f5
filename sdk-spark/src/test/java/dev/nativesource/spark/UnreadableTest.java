package dev.nativesource.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.testlibrary.RawArrays;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.testlibrary.TestLibrary;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.parquet.example.data.Group;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.Trigger;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A column that Spark cannot represent fails the queries that use it, and no others. */
class UnreadableTest extends FileTest {
  private static final String TIME_ENABLED = "spark.sql.timeType.enabled";

  @BeforeEach
  void writeTimes() throws IOException {
    spark.conf().set(TIME_ENABLED, false);
    writeForeignFile(
        Files.createDirectory(directory.resolve("times")).resolve("one.parquet"),
        """
        optional int64 t (TIME(MICROS, false));
        optional int64 id;
        optional group s { optional int64 t (TIME(MICROS, false)); optional int64 a; }
        optional group stops (LIST) {
          repeated group list {
            optional group element { optional int64 t (TIME(MICROS, false)); optional int64 a; }
          }
        }
        """,
        Map.of(),
        row -> {
          row.append("t", 5L).append("id", 1L).addGroup("s").append("t", 6L).append("a", 2L);
          Group stop = row.addGroup("stops").addGroup("list").addGroup("element");
          stop.append("t", 7L).append("a", 3L);
          return row;
        });
  }

  private static void assertRefused(String column, ThrowingCallable query) {
    assertCondition(ERROR, query)
        .hasMessageContainingAll(
            "column " + column + ", because Spark cannot represent its type: time(6)",
            "Select only the other columns")
        .matches(
            failure -> failure.getMessage().contains(TIME_ENABLED) == Sparks.isAtLeast("4.1"),
            "names the setting only if this Spark has it");
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2})
  void onlyAQueryThatUsesItFails(String route) {
    Dataset<Row> rows = route(route).load(path("times"));

    assertThat(rows.columns()).containsExactly("t", "id", "s", "stops");
    assertThat(rows.count()).isOne();
    assertThat(ids(rows.where("id > 0").drop("t", "s", "stops"))).containsExactly(1L);
    assertRefused("t", rows::collect);
    assertRefused("t", rows.selectExpr("count(t)")::collect);
    assertRefused("t", rows.selectExpr("t.*")::collect);
    assertRefused("t", rows.where("t IS NULL").select("id")::collect);
    assertRefused("t", rows.where("t IS NOT NULL")::count);
    assertRefused("t", rows.selectExpr("struct(id, t)")::collect);
    assertRefused("s.t", rows.select("s")::collect);
    assertRefused("s.t", rows.select("s.t")::collect);
    assertRefused("stops.t", rows.select("stops.t")::collect);
    assertRefused("t", () -> rows.write().parquet(path("copy")));
    assertThatThrownBy(() -> rows.where("t > '08:00'")).hasMessageContainingAll("t >", "time(6)");
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2})
  void theOtherFieldsOfAStructAreRead(String route) {
    Dataset<Row> rows = route(route).load(path("times"));

    assertThat(rows.selectExpr("s.a", "stops.a[0]").first().mkString(" ")).isEqualTo("2 3");
    assertThat(firstColumn(rows.where("s.a = 2 AND id = 1").select("id"))).containsExactly(1L);
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2})
  void aCacheTakesOnlyTheOtherColumns(String route) {
    Dataset<Row> rows = route(route).load(path("times"));

    assertRefused("t", rows::cache);
    Dataset<Row> cached = rows.select("id").cache();
    assertThat(plan(rows.select("id"))).contains("InMemoryTableScan");
    assertThat(firstColumn(cached)).containsExactly(1L);
    cached.unpersist();
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2 + " OPTIONS (source 'native_parquet')"})
  void aTableKeepsItAndTakesNoRows(String using) throws IOException {
    spark.sql("CREATE TABLE times USING %s LOCATION '%s'".formatted(using, path("times")));
    try {
      assertThat(firstColumn(spark.sql("SELECT count(*) FROM times"))).containsExactly(1L);
      assertThat(firstColumn(spark.sql("SELECT id FROM times"))).containsExactly(1L);
      assertRefused("t", spark.sql("SELECT * FROM times")::collect);
      assertRefused("t", () -> spark.sql("INSERT INTO times VALUES (NULL, 2, NULL, NULL)"));
      assertRefused("t", () -> spark.sql("INSERT OVERWRITE times VALUES (NULL, 2, NULL, NULL)"));
      assertThat(layout(path("times"))).containsExactly("", "one.parquet");
    } finally {
      spark.sql("DROP TABLE times");
    }
  }

  private List<Object> drain(Dataset<Row> stream) throws Exception {
    List<Object> values = new CopyOnWriteArrayList<>();
    stream
        .writeStream()
        .option("checkpointLocation", Files.createTempDirectory(directory, "state").toString())
        .trigger(Trigger.AvailableNow())
        .foreachBatch(
            (VoidFunction2<Dataset<Row>, Long>) (rows, id) -> values.addAll(firstColumn(rows)))
        .start()
        .awaitTermination();
    return values;
  }

  @Test
  void aStreamOfFilesSkipsIt() throws Exception {
    Dataset<Row> stream =
        spark
            .readStream()
            .format(OURS)
            .schema(ours().load(path("times")).schema())
            .load(path("times"));

    assertThat(drain(stream.select("id"))).containsExactly(1L);
    assertRefused("t", () -> drain(stream));
  }

  @Test
  void aNativeStreamSkipsATypeThatTheLibraryCannotServe() throws Exception {
    Script source =
        capable()
            .declares(Column.optional("v", ColumnType.UNSUPPORTED), ID)
            .sends(RawArrays.struct(RawArrays.range(0, 3).named("id")));
    Dataset<Row> stream =
        spark.readStream().format(TestLibrary.NAME).options(source.options()).load();

    assertThat(drain(stream.where("id > 0").select("id"))).containsExactly(1L, 2L);
    assertThat(drain(stream.selectExpr("7"))).containsExactly(7, 7, 7);
    for (Dataset<Row> using : List.of(stream, stream.where("v IS NULL").select("id"))) {
      assertCondition(ERROR, () -> drain(using))
          .hasMessageContainingAll("cannot read column v", "Select only the other columns");
    }
    assertClean(source);
  }
}
