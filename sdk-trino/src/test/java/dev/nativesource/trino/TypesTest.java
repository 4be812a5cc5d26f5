package dev.nativesource.trino;

import static dev.nativesource.schema.Column.optional;
import static dev.nativesource.testlibrary.RawArrays.binaries;
import static dev.nativesource.testlibrary.RawArrays.fixed;
import static dev.nativesource.testlibrary.RawArrays.list;
import static dev.nativesource.testlibrary.RawArrays.longs;
import static dev.nativesource.testlibrary.RawArrays.strings;
import static dev.nativesource.testlibrary.RawArrays.struct;
import static dev.nativesource.testlibrary.Rows.listOf;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.testlibrary.Encoder;
import dev.nativesource.testlibrary.RandomValues;
import dev.nativesource.testlibrary.Rows;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.testlibrary.TestLibrary;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TypesTest {
  private static final ColumnType INTERVAL = new ColumnType.DayTimeInterval(0, 3);

  @TempDir Path directory;

  @Test
  void everyTypeIsReadAndInsertedAsInJava() throws IOException {
    List<Column> columns = new ArrayList<>();
    for (ColumnType type : RandomValues.LEAVES) {
      if (hasAMatch(type)) {
        columns.add(optional("c" + columns.size(), type));
      }
    }
    columns.add(optional("tags", new ColumnType.Array(ColumnType.STRING, true)));
    columns.add(optional("counts", new ColumnType.Map(ColumnType.STRING, ColumnType.LONG, true)));
    columns.add(
        optional("point", new ColumnType.Struct(List.of(optional("x", ColumnType.DOUBLE)))));

    String table = assertSameAsInJava(columns, 300, 1);

    assertThat(Trino.rows("DESCRIBE " + table).stream().map(row -> row.get(1)))
        .containsExactly(
            "unknown",
            "boolean",
            "tinyint",
            "smallint",
            "integer",
            "bigint",
            "real",
            "double",
            "decimal(7,2)",
            "decimal(18,0)",
            "decimal(38,10)",
            "varchar",
            "varbinary",
            "date",
            "timestamp(6) with time zone",
            "timestamp(6)",
            "interval year to month",
            "interval day to second",
            "array(varchar)",
            "map(varchar, bigint)",
            "row(\"x\" double)");
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void soAreRandomNestedTypes(long seed) throws IOException {
    List<Column> columns =
        new RandomValues(new Random(seed))
            .columns(60, 3).stream()
                .filter(column -> !column.children().isEmpty() && isComparable(column))
                .toList();
    assertSameAsInJava(columns, 100, seed);
  }

  @Test
  void soIsABatchOfSeveralPages() throws IOException {
    assertSameAsInJava(
        List.of(
            optional("flag", ColumnType.BOOLEAN),
            optional("tiny", ColumnType.BYTE),
            optional("text", ColumnType.STRING),
            optional("amounts", new ColumnType.Array(new ColumnType.Decimal(7, 2), true))),
        9001,
        4);
  }

  private static boolean hasAMatch(ColumnType type) {
    return type instanceof ColumnType.Text
        ? type.equals(ColumnType.STRING)
        : !type.equals(ColumnType.CALENDAR_INTERVAL);
  }

  private static boolean isComparable(Column column) {
    return hasAMatch(column.type())
        && !column.type().equals(new ColumnType.Struct(List.of()))
        // Trino's test results merge the keys -0.0 and 0.0.
        && !(column.type() instanceof ColumnType.Map map
            && map.key().toString().matches(".*(float|double).*"))
        && column.children().stream().allMatch(TypesTest::isComparable);
  }

  private String assertSameAsInJava(List<Column> columns, int count, long seed) throws IOException {
    var random = new RandomValues(new Random(seed));
    List<List<Object>> rows =
        Stream.generate(() -> columns.stream().map(random::value).toList())
            .limit(count)
            .map(row -> Values.withinTrinosRange(columns, row))
            .toList();
    Script script =
        new Script()
            .declares(columns.toArray(Column[]::new))
            .option("partitions", 2)
            .sends(new Encoder(seed, Encoder.Liberty.values()).batch(columns, rows));
    String table = Trino.table(script);
    try (var source = script.open();
        var allocator = new RootAllocator()) {
      List<List<Object>> inJava = Rows.drain(source.scan().read(allocator));
      assertThat(inJava).hasSize(2 * count);
      assertThat(Values.counted(Trino.rows("SELECT * FROM " + table)))
          .isEqualTo(Values.counted(Values.fromJava(columns, inJava)));

      // A catalog cannot declare the type of NULL.
      List<List<Object>> declared =
          Trino.rows("DESCRIBE " + table).stream()
              .filter(column -> !column.get(1).toString().contains("unknown"))
              .toList();
      List<String> names = declared.stream().map(column -> (String) column.get(0)).toList();
      String sink =
          Trino.jsonlTable(
              directory.resolve("trino"),
              declared.stream().map(c -> c.get(0) + " " + c.get(1)).collect(joining(", ")));
      Trino.rows(
          "INSERT INTO %s SELECT %s FROM %s".formatted(sink, String.join(",", names), table));
      assertThat(TestFiles.lines(directory.resolve("trino")))
          .isEqualTo(
              TestFiles.linesFromJava(source.scan().select(names), directory.resolve("java")));
    }
    Trino.assertNothingLeft(script);
    return table;
  }

  @Test
  void whatLiesUnderANullIsIgnored() {
    Script script =
        new Script()
            .declares(
                optional("text", ColumnType.STRING),
                optional("waits", new ColumnType.Array(INTERVAL, true)),
                optional(
                    "event", new ColumnType.Struct(List.of(optional("at", ColumnType.TIMESTAMP)))))
            .sends(
                struct(
                    strings("a", "hidden", "b").nullsAt(1).named("text"),
                    list(fixed("tDu", 8, 1000, 1, 2, 2000), 0, 1, 3, 4).nullsAt(1).named("waits"),
                    struct(fixed("tsu:UTC", 8, 1, Long.MAX_VALUE, -1).named("at"))
                        .nullsAt(1)
                        .named("event")));
    assertThat(Trino.rows("SELECT * FROM " + Trino.table(script)))
        .containsExactly(
            listOf("a", listOf(1000), listOf(1)),
            listOf(null, null, null),
            listOf("b", listOf(2000), listOf(-1)));
  }

  @Test
  void aValueThatTrinoCannotHoldIsNeverRounded() {
    Script script =
        new Script()
            .declares(optional("wait", INTERVAL), optional("at", ColumnType.TIMESTAMP))
            .sends(
                struct(
                    fixed("tDu", 8, 1500).named("wait"),
                    fixed("tsu:UTC", 8, Long.MAX_VALUE).named("at")));
    String table = Trino.table(script);
    Trino.assertFails("SELECT wait FROM " + table)
        .hasMessage("Column wait has an interval of 1500 microseconds, which Trino cannot hold");
    Trino.assertFails("SELECT \"at\" FROM " + table)
        .hasMessageStartingWith("Column at has a timestamp 9223372036854775807 microseconds");
    Trino.assertNothingLeft(script);
  }

  @ParameterizedTest
  @CsvSource({
    "3, 1000",
    "3, -1000",
    "18, 18446744073709551621",
    "20, 100000000000000000000",
    "38, -100000000000000000000000000000000000000"
  })
  void aDecimalBeyondItsPrecisionIsRefusedUnlessItIsUnderANull(int precision, BigInteger unfit) {
    BigInteger largest = BigInteger.TEN.pow(precision).subtract(BigInteger.ONE);
    List<BigInteger> values = List.of(largest, largest.negate(), unfit);
    String format = "d:" + precision + ",0";
    var type = new ColumnType.Decimal(precision, 0);
    Script script =
        new Script()
            .declares(optional("shown", type), optional("hidden", type))
            .sends(
                struct(
                    fixed(format, 16, values).named("shown"),
                    fixed(format, 16, values).nullsAt(2).named("hidden")));
    String table = Trino.table(script);
    assertThat(Trino.column("SELECT CAST(hidden AS varchar) FROM " + table))
        .containsExactly("" + largest, "-" + largest, null);
    Trino.assertFails("SELECT shown FROM " + table)
        .hasMessageStartingWith("Column shown has a value with more digits than decimal(");
  }

  @Test
  void fullChecksFindWhatTheDefaultOnesDoNotRead() {
    Script script =
        new Script()
            .declares(optional("word", ColumnType.STRING))
            .sends(struct(binaries("u", List.of(new byte[] {-1})).named("word")));
    Map<String, String> properties =
        Trino.properties(TestLibrary.NAME, script.options(), Optional.empty());
    String query = "SELECT count(word) FROM %s.default.t";
    assertThat(Trino.column(query.formatted(Trino.catalog(properties)))).containsExactly(1L);
    properties.put("full-checks", "true");
    Trino.assertFails(query.formatted(Trino.catalog(properties)))
        .hasMessageContainingAll("word", "UTF-8");
  }

  @Test
  void otherTypesAreRefusedByColumnName() {
    Script script =
        new Script()
            .option("capabilities", "1 3")
            .option("prune", true)
            .declares(
                optional("Id", ColumnType.LONG),
                optional("span", new ColumnType.Array(ColumnType.CALENDAR_INTERVAL, true)),
                optional("variant", ColumnType.UNSUPPORTED),
                optional("twin", ColumnType.LONG),
                optional("TWIN", ColumnType.LONG))
            .sends(
                struct(
                    longs(7).named("Id"),
                    list(fixed("tin", 16), 0, 0).named("span"),
                    longs(1).named("twin"),
                    longs(2).named("TWIN")));
    String table = Trino.table(script);
    String span =
        "Column span of table t cannot be used: Trino has no match for its type, array<interval>";

    assertThat(Trino.column("SELECT id FROM " + table + " WHERE id > 1")).containsExactly(7L);
    Trino.assertFails("SELECT * FROM " + table).hasMessage(span);
    Trino.assertFails("INSERT INTO " + table + " (id) VALUES 1").hasMessage(span);
    Trino.assertFails("SELECT id FROM " + table + " WHERE variant IS NULL")
        .hasMessageStartingWith("Column variant of table t cannot be used");
    Trino.assertFails("SELECT twin FROM " + table)
        .hasMessageEndingWith("several columns have that name, ignoring case");
  }
}
