package dev.nativesource.trino;

import static dev.nativesource.schema.Column.optional;
import static dev.nativesource.testlibrary.RawArrays.fixed;
import static dev.nativesource.testlibrary.RawArrays.longs;
import static dev.nativesource.testlibrary.RawArrays.struct;
import static dev.nativesource.testlibrary.Rows.listOf;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.schema.ColumnType;
import dev.nativesource.testlibrary.Rows;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.testlibrary.TestLibrary;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.function.LongFunction;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The types beyond the basic ones. */
class ArrowTypesTest {
  /** A Trino type, the range of its counts, and the text of a count. */
  private record Counted(String type, long lowest, long highest, LongFunction<String> text) {
    static Counted time(int digits) {
      long unit = Math.powExact(10L, 9 - digits);
      return new Counted(
          "time(" + digits + ")",
          0,
          LocalTime.MAX.toNanoOfDay() / unit,
          count -> LocalTime.ofNanoOfDay(count * unit).toString());
    }

    static Counted timestamp(String type, String zone) {
      return new Counted(
          type,
          Long.MIN_VALUE,
          Long.MAX_VALUE,
          count -> Instant.EPOCH.plusNanos(count).toString().replace("T", " ").replace("Z", zone));
    }
  }

  private static final List<Counted> COUNTED =
      List.of(
          Counted.timestamp("timestamp(9)", ""),
          Counted.timestamp("timestamp(9) with time zone", " UTC"),
          Counted.time(3),
          Counted.time(6),
          Counted.time(9));

  @TempDir Path directory;

  private static String table(String source, Path path, Optional<String> columns) {
    return Trino.table(source, Map.of("path", path.toString()), columns);
  }

  private static List<Object> types(String table) {
    return Trino.rows("DESCRIBE " + table).stream().map(row -> row.get(1)).toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"native_parquet", "native_arrow"})
  void randomValuesAreInsertedAndReadWhole(String source) throws IOException {
    var random = new Random(source.length());
    List<String> types = new ArrayList<>(COUNTED.stream().map(Counted::type).toList());
    types.addAll(List.of("uuid", "array(row(\"tag\" uuid, \"fine\" timestamp(9)))"));
    List<List<Object>> inJava = new ArrayList<>();
    List<String> inSql = new ArrayList<>();
    for (int row = 0; row < 20; row++) {
      List<Object> values = new ArrayList<>();
      List<String> literals = new ArrayList<>();
      for (Counted column : COUNTED) {
        Long count =
            switch (row) {
              case 0 -> (Long) column.lowest();
              case 1 -> (Long) column.highest();
              default ->
                  random.nextInt(4) == 0
                      ? null
                      : random.nextLong(column.lowest(), column.highest());
            };
        values.add(count);
        literals.add(cast(count == null ? null : column.text().apply(count), column.type()));
      }
      String tag = new UUID(random.nextLong(), random.nextLong()).toString();
      values.add(tag.replace("-", ""));
      literals.add(cast(tag, "uuid"));
      values.add(listOf(null, listOf(values.getLast(), values.getFirst())));
      literals.add("ARRAY[NULL, ROW(%s, %s)]".formatted(literals.getLast(), literals.getFirst()));
      inJava.add(values);
      inSql.add("(" + String.join(", ", literals) + ")");
    }
    String rows = "VALUES " + String.join(", ", inSql);
    String columns =
        types.stream().map(t -> "c" + types.indexOf(t) + " " + t).collect(joining(", "));
    Path path = directory.resolve("table");

    Trino.rows("INSERT INTO " + table(source, path, Optional.of(columns)) + " " + rows);

    try (var written = Trino.open(source, path);
        var allocator = new RootAllocator()) {
      assertThat(Rows.drain(written.scan().read(allocator))).isEqualTo(inJava);
    }
    String inferred = table(source, path, Optional.empty());
    assertThat(types(inferred)).isEqualTo(types);
    assertThat(Trino.rows("SELECT * FROM " + inferred)).isEqualTo(Trino.rows(rows));
    String last = "TIMESTAMP '2262-04-11 23:47:16.854775806 UTC'";
    assertThat(Trino.column("SELECT count(*) FROM " + inferred + " WHERE c1 > " + last))
        .containsExactly(1L);
  }

  private static String cast(String text, String type) {
    return "CAST(%s AS %s)".formatted(text == null ? "NULL" : "'" + text + "'", type);
  }

  @Test
  void theOtherTypesTakeTheirBasicForm() throws SQLException {
    TestFiles.writeParquet(
        directory.resolve("first.parquet"),
        """
        SELECT '9999-12-31 00:00:00.001'::TIMESTAMP_MS AS coarse, '{"b": 1, "a": 2}'::JSON AS doc,
          '123e4567-e89b-12d3-a456-426614174000'::UUID AS tag, TIME '08:30:00.25' AS clock
        """);
    String table = Trino.parquetTable(directory);
    assertThat(types(table)).containsExactly("timestamp(6)", "varchar", "uuid", "time(6)");

    Trino.rows("INSERT INTO " + table + " SELECT * FROM " + table);

    List<Object> row =
        List.of(
            "9999-12-31 00:00:00.001000",
            "{\"b\": 1, \"a\": 2}",
            "123e4567-e89b-12d3-a456-426614174000",
            "08:30:00.250000");
    assertThat(Trino.rows("SELECT CAST(coarse AS varchar), doc, tag, clock FROM " + table))
        .containsExactly(row, row);
  }

  @Test
  void aColumnFailsOnlyTheQueriesThatUseIt() {
    Script script =
        new Script()
            .declares(
                optional("id", ColumnType.LONG),
                optional("wait", ColumnType.parse("duration(9)")),
                optional("late", ColumnType.parse("time(0)")),
                optional("early", ColumnType.parse("time(0)")),
                optional("vast", ColumnType.parse("decimal(50,2)")))
            .sends(
                struct(
                    longs(7).named("id"),
                    fixed("tDn", 8, 1).named("wait"),
                    fixed("tts", 4, 86_400).named("late"),
                    fixed("tts", 4, 61).named("early"),
                    fixed("d:50,2,256", 32, 1).named("vast")));
    String table = Trino.table(script);
    assertThat(Trino.rows("SELECT id, early FROM " + table))
        .containsExactly(List.of(7L, "00:01:01"));
    Trino.assertFails("SELECT wait FROM " + table).hasMessageContainingAll("wait", "exactly");
    Trino.assertFails("SELECT late FROM " + table)
        .hasMessage("Column late has a time 86400 seconds from midnight, which Trino cannot hold");
    Trino.assertFails("SELECT vast FROM " + table)
        .hasMessageEndingWith("Trino has no match for its type, decimal(50,2)");
    Trino.assertNothingLeft(script);
  }

  @Test
  void aTimestampBeyondNanosecondsIsNotInserted() {
    String table =
        table("native_parquet", directory.resolve("t"), Optional.of("fine timestamp(9)"));
    Trino.assertFails("INSERT INTO " + table + " VALUES TIMESTAMP '2262-04-11 23:47:16.854775808'")
        .hasMessageStartingWith("Column fine cannot hold 2262-04-11T23:47:16.854775808");
  }

  @Test
  void aLibraryWithOnlyBasicTypesLosesNoDigit() {
    Script script =
        new Script()
            .option("capabilities", "1 3")
            .on("write", "discard")
            .sends(struct(fixed("tsu:", 8, -1).named("fine")));
    String table =
        Trino.table(TestLibrary.NAME, script.options(), Optional.of("fine timestamp(9)"));
    assertThat(
            Trino.column(
                "SELECT fine FROM "
                    + table
                    + " WHERE fine < TIMESTAMP '1969-12-31 23:59:59.999999001'"))
        .containsExactly("1969-12-31 23:59:59.999999000");
    Trino.rows("INSERT INTO " + table + " VALUES TIMESTAMP '1970-01-01 00:00:00.000001'");
    Trino.assertFails("INSERT INTO " + table + " VALUES TIMESTAMP '1970-01-01 00:00:00.000000001'")
        .hasMessageContainingAll("fine", "exactly");
    Trino.assertNothingLeft(script);
    assertThat(script.ledger().count("rows_received")).isOne();
  }
}
