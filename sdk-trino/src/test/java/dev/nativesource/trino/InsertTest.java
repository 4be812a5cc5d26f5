package dev.nativesource.trino;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.testlibrary.Commands;
import dev.nativesource.testlibrary.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InsertTest {
  private static final String RANGE =
      Trino.table("rust_range", Map.of("end", "200000", "partitions", "4"), Optional.empty());

  private final Script sink =
      new Script()
          .option("capabilities", "3")
          .on("write", "discard")
          .declares(
              Column.required("id", ColumnType.LONG), Column.optional("nothing", ColumnType.NULL));

  @TempDir Path directory;

  @Test
  void insertsAppendAndFillOmittedColumnsWithNulls() throws IOException {
    String table = Trino.jsonlTable(directory, "id bigint, \"Tags\" array(varchar)");
    Trino.rows("INSERT INTO " + table + " (tags, id) VALUES (ARRAY['a', NULL], 1)");
    Trino.rows("INSERT INTO " + table + " (id) VALUES 2");
    Trino.rows("INSERT INTO " + table + " (id) SELECT id FROM " + RANGE + " WHERE id < 0");
    assertThat(TestFiles.lines(directory))
        .containsExactly("{\"id\":1,\"Tags\":[\"a\",null]}", "{\"id\":2,\"Tags\":null}");
  }

  @Test
  void insertsIntoParquetAreReadBackAndCounted() {
    Map<String, String> options = Map.of("path", directory.resolve("ids").toString());
    String table = Trino.table("native_parquet", options, Optional.of("id bigint"));
    Trino.rows("INSERT INTO " + table + " SELECT id FROM " + RANGE);
    Trino.rows("INSERT INTO " + table + " VALUES -1");
    assertThat(Trino.rows("SELECT count(DISTINCT id), min(id) FROM " + table))
        .containsExactly(List.of(200_001L, -1L));
    assertThat(Trino.rows("SHOW STATS FOR " + table).getLast()).contains(200_001.0);
  }

  @Test
  void theRowsOfAllSplitsAreCommittedAtOnce() {
    Trino.rows("INSERT INTO " + Trino.table(sink) + " (id) SELECT id FROM " + RANGE);
    Trino.assertNothingLeft(sink);
    assertThat(sink.ledger().count("rows_received")).isEqualTo(200_000);
    assertThat(sink.ledger().steps())
        .containsOnlyOnce("open_data_writer", "commit")
        .doesNotContain("abort", "abort_data_writer");
  }

  /** These end on every node, on one, on the coordinator, or in no stage at all. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id % 3 FROM RANGE GROUP BY 1",
        "SELECT a.id FROM RANGE a JOIN RANGE b ON a.id = b.id + 199997",
        "SELECT * FROM (SELECT id FROM RANGE ORDER BY id DESC LIMIT 3)",
        "SELECT count(*) FROM RANGE UNION ALL VALUES 1, 2",
        "SELECT length(schema_name) FROM system.information_schema.schemata",
        "SELECT id FROM RANGE WHERE false"
      })
  void anyPlanReachesTheWriter(String select) throws IOException {
    String query = select.replace("RANGE", RANGE);
    Trino.rows("INSERT INTO " + Trino.jsonlTable(directory, "id bigint") + " " + query);
    assertThat(TestFiles.lines(directory))
        .isEqualTo(Trino.column(query).stream().map(id -> "{\"id\":" + id + "}").sorted().toList());
  }

  @Test
  void aQueryThatFailsLateInsertsNothing() throws IOException {
    // Tasks still clean up after the query has failed, so this test must not delete their files.
    Path kept = Files.createTempDirectory(Path.of("target"), "insert").toAbsolutePath();
    String table = Trino.jsonlTable(kept, "id bigint");
    Trino.rows("INSERT INTO " + table + " VALUES -1");
    Trino.assertFails("INSERT INTO " + table + " SELECT id / (199999 - id) FROM " + RANGE)
        .hasMessage("Division by zero");
    assertThat(TestFiles.lines(kept)).containsExactly("{\"id\":-1}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"open_data_writer", "write", "commit_data_writer", "commit"})
  void aFailureOfTheLibraryAbortsTheWrite(String step) {
    sink.on(step, Commands.fail("the disk is full"));
    Trino.assertFails("INSERT INTO " + Trino.table(sink) + " (id) VALUES 1")
        .hasMessageContaining("the disk is full");
    Trino.assertNothingLeft(sink);
    assertThat(sink.ledger().steps()).containsOnlyOnce("abort");
    assertThat(sink.ledger().steps().contains("commit")).isEqualTo(step.equals("commit"));
  }

  @Test
  void soDoesKillingTheQuery() {
    sink.on("write", "await_interrupt");
    String insert = "INSERT INTO " + Trino.table(sink) + " (id) VALUES 1";
    var result = CompletableFuture.runAsync(() -> Trino.rows(insert));
    Trino.eventually(() -> assertThat(sink.ledger().count("waiting_calls")).isOne());

    Trino.cancel(insert);

    assertThatThrownBy(result::join).hasMessageContaining("Query was canceled");
    Trino.assertNothingLeft(sink);
    assertThat(sink.ledger().count("interrupts_seen")).isOne();
    assertThat(sink.ledger().steps())
        .contains("abort", "abort_data_writer")
        .doesNotContain("commit");
  }

  @Test
  void explainingAnInsertCommitsNothing() {
    assertThat(Trino.explain("INSERT INTO " + Trino.table(sink) + " (id) VALUES 1"))
        .contains("TableWriter");
    Trino.assertNothingLeft(sink);
    assertThat(sink.ledger().steps()).doesNotContain("commit");
  }

  @Test
  void aNullInARequiredColumnIsRefused() {
    Trino.assertFails("INSERT INTO " + Trino.table(sink) + " (id) VALUES 1, NULL")
        .hasMessage("NULL value not allowed for NOT NULL column: id");
    Trino.assertNothingLeft(sink);
  }

  @Test
  void whatASourceDoesNotDeclareIsRefused() {
    Trino.assertFails("INSERT INTO " + RANGE + " VALUES 1")
        .hasMessageContainingAll("rust_range could not", "BATCH_WRITE");
    Trino.assertFails("SELECT * FROM " + Trino.jsonlTable(directory, "id bigint"))
        .hasMessageContainingAll("cpp_jsonl could not scan", "BATCH_READ");
  }
}
