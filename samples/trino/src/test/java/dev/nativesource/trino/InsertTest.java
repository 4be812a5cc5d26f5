package dev.nativesource.trino;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.testlibrary.Commands;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.trino.catalog.Catalog;
import dev.nativesource.trino.write.Insert;
import dev.nativesource.write.TaskWriter;
import dev.nativesource.write.TaskWriterFactory;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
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
  void allSinksAreCommittedAtOnce() {
    Trino.rows("INSERT INTO " + Trino.table(sink) + " (id) SELECT id FROM " + RANGE);
    Trino.assertNothingLeft(sink);
    assertThat(sink.ledger().count("rows_received")).isEqualTo(200_000);
    assertThat(sink.ledger().steps())
        .containsOnlyOnce("commit")
        .doesNotContain("abort", "abort_data_writer");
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

  /** The server has one node, so this plays the part of two that each number a partition 0. */
  @Test
  void sinksOnSeveralNodesAreRefused() {
    Catalog catalog =
        Catalog.parse(
            Map.of(
                "library-directories",
                Trino.SAMPLES.require("cpp_jsonl").file().getParent().toString(),
                "table.t.source",
                "cpp_jsonl",
                "table.t.option.path",
                directory.toString(),
                "table.t.columns",
                "id bigint"),
            Trino.RUNNER.getPlannerContext().getTypeManager());
    try (Insert insert = Insert.begin(catalog.describe("t"))) {
      var factory = TaskWriterFactory.fromBytes(insert.credentials().factory());
      List<Slice> fragments = new ArrayList<>();
      for (int node = 0; node < 2; node++) {
        try (TaskWriter task = factory.open(0)) {
          fragments.add(Slices.wrappedBuffer(task.commit().toBytes()));
        }
      }
      assertThatThrownBy(() -> insert.finish(fragments))
          .hasMessageStartingWith("Several nodes wrote to table t, so nothing was inserted");
    }
    assertThat(directory).isDirectoryNotContaining("glob:**.{json,jsonl}");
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
