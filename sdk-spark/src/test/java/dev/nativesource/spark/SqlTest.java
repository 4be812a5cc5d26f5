package dev.nativesource.spark;

import static dev.nativesource.testlibrary.RawArrays.strings;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.testlibrary.Script;
import dev.nativesource.testlibrary.TestLibrary;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SqlTest extends SparkTest {
  private static final String PARQUET = "USING native OPTIONS (source 'native_parquet')";

  @AfterEach
  void dropTable() {
    spark.sql("DROP TABLE IF EXISTS t");
  }

  private static String optionList(Script script) {
    return script.options().entrySet().stream()
        .map(option -> "`" + option.getKey() + "` '" + option.getValue() + "'")
        .collect(joining(", "));
  }

  private List<Object> query(String sql) {
    return firstColumn(spark.sql(sql));
  }

  private List<Object> idsIn(String path) {
    return firstColumn(spark.read().schema("id BIGINT").json(path));
  }

  @Test
  void insertsFromAViewIntoATableAtItsLocation() {
    String location = directory.resolve("a b%41").toString();
    spark.sql("CREATE TABLE t (id BIGINT) USING cpp_jsonl LOCATION '" + location + "'");
    spark.sql("CREATE TEMPORARY VIEW ids USING rust_range OPTIONS (end '2')");

    spark.sql("INSERT INTO t SELECT * FROM ids");
    spark.sql("INSERT INTO t VALUES (7)");
    assertThat(idsIn(location)).containsExactlyInAnyOrder(0L, 1L, 7L);

    spark.sql("INSERT OVERWRITE t VALUES (8)");
    assertThat(idsIn(location)).containsExactly(8L);
  }

  @Test
  void readsATableAtItsLocation() {
    String location = directory.resolve("a b%41").toString();
    spark.range(0, 2, 1, 1).write().parquet(location);

    spark.sql("CREATE TABLE t USING native_parquet LOCATION '" + location + "'");

    assertThat(query("SELECT * FROM t")).containsExactly(0L, 1L);
  }

  @Test
  void keepsAManagedTableInTheWarehouse() {
    spark.sql("CREATE TABLE t USING cpp_jsonl AS SELECT 1L AS id");
    spark.range(2, 3).write().format("cpp_jsonl").mode("append").saveAsTable("t");

    assertThat(idsIn(managedLocation("t"))).containsExactlyInAnyOrder(1L, 2L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"rust_range", "cpp_range"})
  void letsAQueryOverrideTheOptionsOfAManagedTable(String source) {
    spark.sql("CREATE TABLE t USING " + source + " OPTIONS (start '1', END '3')");

    if (Sparks.isAtLeast("4.0")) {
      assertThat(query("SELECT * FROM t WITH (end = '4')")).containsExactly(1L, 2L, 3L);
    }
    assertThat(firstColumn(spark.read().option("Start", 2).table("t"))).containsExactly(2L);
    assertThat(query("SELECT * FROM t")).containsExactly(1L, 2L);
  }

  @Test
  void givesTheSourceOnlyATablesOptionsAndLocation() {
    Script source = ids(1).option("size", "large");
    spark.sql(
        "CREATE TABLE t USING native OPTIONS (source 'test_library', "
            + optionList(source)
            + ") COMMENT 'c' TBLPROPERTIES (team 'x') LOCATION '"
            + directory
            + "'");

    assertThat(query("SELECT * FROM t")).containsExactly(0L);

    Map<String, String> expected = new HashMap<>(source.options());
    expected.put("path", directory.toString());
    assertThat(opens(source, "open_reader").get(0).getBatchReader().getDataSource().getOptionsMap())
        .isEqualTo(expected);
  }

  @Test
  void showsAltersAndDropsATableWhoseOptionsAreRefused() {
    spark.sql("CREATE TABLE t (id BIGINT) USING rust_range OPTIONS (end 'many', secret 'hunter2')");

    assertThat((String) query("SHOW CREATE TABLE t").get(0))
        .contains("USING rust_range", "'end' = 'many'")
        .doesNotContain("hunter2");
    assertCondition(ERROR, () -> query("SELECT * FROM t")).hasMessageContaining("secret");

    spark.sql("ALTER TABLE t UNSET TBLPROPERTIES ('option.secret')");
    spark.sql("ALTER TABLE t SET TBLPROPERTIES ('option.end' = '1')");
    assertThat(query("SELECT * FROM t")).containsExactly(0L);
  }

  @Test
  void readsACachedTableAgainAfterAnInsertOrARefresh() {
    Script script = ids(2);
    spark.sql("CREATE TABLE t USING test_library OPTIONS (" + optionList(script) + ")");
    spark.sql("CACHE TABLE t");

    assertThat(query("SELECT * FROM t")).containsExactly(0L, 1L);
    assertThat(script.ledger().details("read")).hasSize(1);

    spark.sql("INSERT INTO t VALUES (5)");
    query("SELECT * FROM t");
    query("SELECT * FROM t");
    assertThat(script.ledger().details("read")).hasSize(2);

    spark.sql("REFRESH TABLE t");
    query("SELECT * FROM t");
    assertThat(script.ledger().details("read")).hasSize(3);

    assertThat(firstColumn(spark.read().option("partitions", 2).table("t"))).hasSize(4);
  }

  @Test
  void refusesToAlterWhatStoredRowsMean() {
    spark.sql("CREATE TABLE t (id INT NOT NULL, s STRUCT<a: INT, b: INT>) " + PARQUET);
    spark.sql("INSERT INTO t VALUES (1, (2, 3))");

    for (String change :
        List.of(
            "RENAME COLUMN id TO key",
            "RENAME COLUMN s.a TO c",
            "ADD COLUMNS (x INT)",
            "ADD COLUMNS (x BIGINT DEFAULT 1)",
            "ADD COLUMNS (s.x INT)",
            "DROP COLUMN id",
            "DROP COLUMN s.a",
            "REPLACE COLUMNS (key INT)",
            "ALTER COLUMN id TYPE BIGINT",
            "ALTER COLUMN s.a TYPE STRING",
            "ALTER COLUMN s FIRST")) {
      assertCondition(ERROR, () -> spark.sql("ALTER TABLE t " + change))
          .hasMessageContaining("the stored rows would not change");
    }
    if (Sparks.isAtLeast("4.0")) {
      assertRefused(() -> spark.sql("ALTER TABLE t CLUSTER BY (id)"), "clustering");
    }

    spark.sql("ALTER TABLE t ALTER COLUMN id COMMENT 'the key'");
    spark.sql("ALTER TABLE t ALTER COLUMN id DROP NOT NULL");
    assertThatThrownBy(() -> spark.sql("ALTER TABLE t ALTER COLUMN id SET NOT NULL"))
        .hasMessageContaining("nullable");
    spark.sql("ALTER TABLE t ALTER COLUMN id SET DEFAULT 2 + 2");
    spark.sql("ALTER TABLE t RENAME TO renamed");
    // Spark 3.5 fills in a default of such a table only where the statement asks for it.
    String insert = Sparks.since("4.0", "(s) VALUES (", "VALUES (DEFAULT, ");
    spark.sql("INSERT INTO renamed " + insert + "named_struct('a', 5, 'b', 6))");
    spark.sql("ALTER TABLE renamed RENAME TO t");
    assertThat(query("SELECT concat(id, s.a, s.b) FROM t")).containsExactlyInAnyOrder("123", "456");
  }

  @Test
  void refusesADefaultForRowsThatAlreadyExist() {
    String create = "CREATE TABLE t (id INT, x INT DEFAULT 5) " + PARQUET;
    String location = " LOCATION '" + directory + "'";
    assertCondition(ERROR, () -> spark.sql(create + location))
        .hasMessageContaining("DEFAULT of column x");

    spark.sql(create);
    spark.sql("INSERT INTO t " + Sparks.since("4.0", "(id) VALUES (1)", "VALUES (1, DEFAULT)"));
    assertCondition(ERROR, () -> spark.sql("ALTER TABLE t SET" + location))
        .hasMessageContaining("DEFAULT of column x");
    assertThat(query("SELECT x FROM t")).containsExactly(5);
  }

  @Test
  void keepsTheOptionsOfSaveAsTable() {
    for (String mode : List.of("errorifexists", "overwrite")) {
      writer(spark.range(1), ids(mode.length())).mode(mode).saveAsTable("t");
      assertThat(query("SELECT * FROM t")).hasSize(mode.length());
    }
  }

  @Test
  void savesATableWhereItIsReadFrom() {
    var options = Map.of("source", "native_parquet", "path", "relative");
    for (long id = 0; id < 2; id++) {
      spark
          .range(id, id + 1)
          .write()
          .format("native")
          .options(options)
          .mode("overwrite")
          .saveAsTable("t");
      assertThat(query("SELECT * FROM t")).containsExactly(id);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"native_parquet", "cpp_jsonl"})
  void leavesThePartitionsOfAnotherTableAlone(String sink) {
    spark.sql("CREATE TABLE t USING parquet PARTITIONED BY (k) AS SELECT 1L AS id, 2 AS k");
    var write =
        spark.sql("SELECT 3L AS id, 4 AS k").write().format("native").option("source", sink);

    for (String mode : List.of("overwrite", "append")) {
      assertCondition(ERROR, () -> write.mode(mode).save(managedLocation("t")))
          .hasMessageContaining("'k=2'");
    }

    spark.sql("REFRESH TABLE t");
    assertThat(query("SELECT id FROM t")).containsExactly(1L);
  }

  @Test
  void insertsIntoATemporaryView() {
    Script sink = ids(0);
    spark.sql("CREATE TEMPORARY VIEW v USING test_library OPTIONS (" + optionList(sink) + ")");

    spark.sql("INSERT INTO v VALUES (4), (NULL)");

    assertThat(firstColumn(received(sink, StructType.fromDDL("id BIGINT"))))
        .containsExactlyInAnyOrder(4L, null);
  }

  @Test
  void refusesUndeclaredOperationsAtAnalysis() {
    Script readOnly = ids(1).option("capabilities", 1);
    Script appendOnly = new Script().option("capabilities", 3);
    Dataset<Row> row = spark.range(1).toDF();
    spark.sql("CREATE TABLE t USING test_library OPTIONS (" + optionList(readOnly) + ")");

    assertRefused(writer(row, readOnly)::save, "batch write");
    assertRefused(() -> spark.sql("INSERT INTO t VALUES (1)"), "append in batch mode");
    assertRefused(() -> spark.readStream().table("t").writeStream().format("noop").start(), "scan");
    assertRefused(reader(appendOnly)::load, "reading");
    assertRefused(reader(appendOnly).schema("id BIGINT")::load, "batch scan");
    assertRefused(writer(row, appendOnly).mode("overwrite")::save, "truncate");
    assertRefused(writer(row, appendOnly).partitionBy("id")::save, "partitioning");
    assertThatThrownBy(
            spark.readStream().format(TestLibrary.NAME).options(readOnly.options())::load)
        .hasMessageContaining("does not support streamed reading");
    assertThatThrownBy(
            spark
                    .readStream()
                    .format("rate")
                    .load()
                    .writeStream()
                    .format(TestLibrary.NAME)
                    .options(appendOnly.options())
                ::start)
        .hasMessageContaining("does not support streamed writing");
    for (Script script : List.of(readOnly, appendOnly)) {
      assertThat(script.ledger().steps()).isSubsetOf("open_source", "infer_schema", "close");
      script.ledger().assertClean();
    }
  }

  private static void assertRefused(ThrowingCallable action, String operation) {
    assertThatThrownBy(action)
        .isInstanceOf(AnalysisException.class)
        .hasMessageContainingAll("does not support", operation);
  }
}
