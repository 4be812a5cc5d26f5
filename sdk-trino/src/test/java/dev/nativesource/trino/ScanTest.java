package dev.nativesource.trino;

import static dev.nativesource.testlibrary.RawArrays.longs;
import static dev.nativesource.testlibrary.RawArrays.strings;
import static dev.nativesource.testlibrary.RawArrays.struct;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.testlibrary.Commands;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.testlibrary.TestLibrary;
import io.trino.Session;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ScanTest {
  private final Script people =
      new Script()
          .declares(
              Column.optional("id", ColumnType.LONG),
              Column.optional("name", ColumnType.STRING),
              Column.optional("city", ColumnType.STRING))
          .sends(
              struct(
                  longs(1, 2, 3).named("id"),
                  strings("ada", "bob", "cy").named("name"),
                  strings("Rome", "rome", "Oslo").named("city")));

  @Test
  void theLibraryIsOfferedTheFilterAndTheColumns() {
    String table = Trino.table(people);
    assertThat(Trino.column("SELECT upper(name) FROM " + table + " WHERE id >= 2"))
        .containsExactly("BOB", "CY");
    assertThat(people.ledger().texts("push_predicates"))
        .singleElement()
        .asString()
        .contains("\">=\"", "[\"id\"]");
    assertThat(people.ledger().texts("prune_columns"))
        .singleElement()
        .asString()
        .contains("name", "id")
        .doesNotContain("city");
    Trino.assertNothingLeft(people);
  }

  @Test
  void aCollatedColumnIsRefusedUnlessTheCatalogDeclaresIt() {
    Script cities =
        new Script()
            .declares(Column.optional("city", new ColumnType.Text("UTF8_LCASE")))
            .sends(struct(strings("Rome", "rome").named("city")));
    Trino.assertFails("SELECT DISTINCT city FROM " + Trino.table(cities))
        .hasMessageContainingAll("Column city of table t cannot be used", "UTF8_LCASE");
    String declared = Trino.table(TestLibrary.NAME, cities.options(), Optional.of("city varchar"));
    assertThat(Trino.column("SELECT city FROM " + declared + " WHERE city = 'rome'"))
        .containsExactly("rome");
  }

  @Test
  void aLimitStopsTheLibrary() {
    people.stream(people.options().get("stream"), Commands.fail("read past the limit"));
    assertThat(Trino.column("SELECT id FROM " + Trino.table(people) + " LIMIT 2"))
        .containsExactly(1L, 2L);
    Trino.assertNothingLeft(people);
    assertThat(people.ledger().steps()).contains("push_limit");
  }

  @Test
  void aLimitHoldsOverAllSplitsAndKeepsItsPlace() {
    String range =
        Trino.table("rust_range", Map.of("end", "1000000", "partitions", "4"), Optional.empty());
    String filtered = "SELECT id FROM " + range + " WHERE id >= 500 LIMIT 5";
    assertThat(Trino.explain(filtered)).contains(" filter=", " limit=5");
    assertThat(Trino.column(filtered)).hasSize(5).allMatch(id -> (Long) id >= 500);

    String firstTwo = "(SELECT id FROM " + Trino.table(people) + " LIMIT 2)";
    assertThat(Trino.rows("SELECT * FROM " + firstTwo + " WHERE id > 1"))
        .containsExactly(List.of(2L));
  }

  @Test
  void theLibrarysMemoryCountsAgainstTheQuery() {
    Session small = Trino.session("query_max_memory_per_node", "8MB");
    Script narrow = new Script().option("shape", "int64x16").option("batches", 20);
    Script wide = new Script().option("shape", "int64x200");

    assertThat(Trino.rows(small, "SELECT count(c0) FROM " + Trino.table(narrow)))
        .containsExactly(List.of(20L * 8192));
    assertThatThrownBy(() -> Trino.rows(small, "SELECT * FROM " + Trino.table(wide)))
        .hasMessageContaining("exceeded per-node memory limit of 8MB")
        .hasStackTraceContaining("NativePageSource.loadBatch");
    Trino.assertNothingLeft(narrow);
    Trino.assertNothingLeft(wide);
  }

  @Test
  void killingAQueryInterruptsTheLibrary() {
    people.stream("await_interrupt");
    String query = "SELECT * FROM " + Trino.table(people);
    var result = CompletableFuture.runAsync(() -> Trino.rows(query));
    Trino.eventually(() -> assertThat(people.ledger().count("waiting_calls")).isOne());

    Trino.cancel(query);

    assertThatThrownBy(result::join).hasMessageContaining("Query was canceled");
    Trino.assertNothingLeft(people);
    assertThat(people.ledger().count("interrupts_seen")).isOne();
  }

  @Test
  void aFailureInALaterBatchFailsTheQuery() {
    people.stream(people.options().get("stream"), Commands.fail("the disk is gone"));
    Trino.assertFails("SELECT * FROM " + Trino.table(people))
        .hasMessage("Table t: test_library could not read a partition: the disk is gone");
    Trino.assertNothingLeft(people);
  }

  @Test
  void soDoesAPartitionThatCannotBeOpened() {
    people.on("open_partition", Commands.fail("no such part"));
    Trino.assertFails("SELECT * FROM " + Trino.table(people)).hasMessageEndingWith("no such part");
    Trino.assertNothingLeft(people);
  }
}
