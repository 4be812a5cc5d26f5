package dev.nativesource.trino;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.trino.Session;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Pushdown never changes a result. The files are tiny, so that their statistics skip many. */
class RandomFilterTest {
  private static final int FILES = 8;
  private static final int FILE_ROWS = 8;
  private static final int FILTERS_IN_QUERY = 15;

  /** A column, with its values in SQL that both DuckDB and Trino take. */
  private record Pool(String name, List<String> values) {
    static Pool of(String name, UnaryOperator<String> literal, String values) {
      return new Pool(name, Stream.of(values.split(";", -1)).map(literal).toList());
    }

    static Pool cast(String name, String type, String values) {
      return of(name, value -> "CAST('" + value + "' AS " + type + ")", values);
    }
  }

  private static final String REALS = "NaN;-0.0;0.0;Infinity;-Infinity;0.1;-5.5;5.0";
  private static final List<Pool> POOLS =
      List.of(
          Pool.cast("flag", "boolean", "true;false"),
          Pool.cast("tiny", "tinyint", "-128;-1;0;127"),
          Pool.cast("small", "smallint", "-32768;0;300"),
          Pool.cast("whole", "integer", "-2147483648;0;1;2;70000"),
          Pool.cast("big", "bigint", "-9223372036854775808;-1;0;9223372036854775807"),
          Pool.cast("single", "real", REALS),
          Pool.cast("wide", "double", REALS),
          Pool.cast("price", "decimal(9,2)", "-9999999.99;-0.01;0;0.01;10.5"),
          Pool.cast(
              "huge", "decimal(38,4)", "-99999999999999999999999.5;-0.0001;0;20000000000000000000"),
          Pool.cast("text", "varchar", ";a;a ;ab;B;é;\uFFFD;😀;😀a"),
          Pool.of("bytes", hex -> "from_hex('" + hex + "')", ";00;7f;80;ff;ff00"),
          Pool.cast("born", "date", "1500-03-01;1969-12-31;1970-01-01;2024-02-29"),
          Pool.cast(
              "wall",
              "timestamp(6)",
              "1900-01-01 00:00:00;1969-12-31 23:59:59.999999;1970-01-01 00:00:00;1970-01-01 00:00:00.000001"),
          Pool.cast(
              "instant",
              "timestamp(6) with time zone",
              "1969-12-31 23:59:59.998001+00:00;1969-12-31 23:59:59.999999+00:00;1969-12-31 16:00:00-08:00;2001-01-01 00:00:00+05:30"),
          Pool.cast(
              "fine",
              "timestamp(9)",
              "1700-01-01 00:00:00;1969-12-31 23:59:59.999999999;1970-01-01 00:00:00;1970-01-01 00:00:00.000000001;2262-01-01 00:00:00.000001"),
          Pool.cast("clock", "time(6)", "00:00:00;00:00:00.000001;08:30:00.25;23:59:59.999999"),
          Pool.cast(
              "tag",
              "uuid",
              "00000000-0000-0000-0000-000000000001;00000000-0000-0000-8000-000000000000;7fffffff-ffff-ffff-ffff-ffffffffffff;80000000-0000-0000-0000-000000000000;ff000000-0000-0000-0000-000000000000"));

  @TempDir static Path files;
  private static String table;

  @BeforeAll
  static void generate() throws SQLException {
    var random = new Random(0);
    String names = POOLS.stream().map(Pool::name).collect(joining(", "));
    for (int file = 0; file < FILES; file++) {
      List<List<String>> choices =
          POOLS.stream()
              .map(pool -> Stream.generate(() -> pick(random, pool.values())).limit(3).toList())
              .toList();
      String rows =
          IntStream.range(file * FILE_ROWS, (file + 1) * FILE_ROWS)
              .mapToObj(
                  id ->
                      choices.stream()
                          .map(
                              values ->
                                  id % FILE_ROWS > 0 && random.nextInt(6) == 0
                                      ? "NULL"
                                      : pick(random, values))
                          .collect(joining(", ", "(" + id + ", ", ")")))
              .collect(joining(", "))
              .replace("timestamp(6) with time zone", "timestamptz")
              .replace("time(6)", "time");
      TestFiles.writeParquet(
          files.resolve(file + ".parquet"), "FROM (VALUES %s) t(id, %s)".formatted(rows, names));
    }
    table = Trino.parquetTable(files);
  }

  @Test
  void theTableHasTheAwkwardValues() {
    assertThat(Trino.column("SELECT wide FROM " + table)).contains(Double.NaN, -0.0, 0.0, null);
    assertThat(Trino.column("SELECT text FROM " + table)).contains("😀", "\uFFFD", "");
    assertThat(Trino.column("SELECT fine FROM " + table)).contains("1969-12-31 23:59:59.999999999");
  }

  @Test
  void everyColumnIsPushed() {
    String filter =
        POOLS.stream()
            .map(pool -> pool.name() + " <= " + pool.values().get(1))
            .collect(joining(" AND "));
    String plan = Trino.explain("SELECT id FROM " + table + " WHERE " + filter);
    // Trino checks floating point again. It needs no other column of a filter.
    assertThat(plan).contains("columns=[id, single, wide] filter=");
  }

  @Test
  void theKnownDifferencesChangeNothing() {
    assertSameWithoutPushdown(
        List.of(
            "wide > 5",
            "single >= 0",
            "wide = 0",
            "wide < 0",
            "wide <> 5",
            "wide = nan()",
            "wide IS NOT NULL",
            "wide IS NOT DISTINCT FROM nan()",
            "text > U&'\\FFFD'",
            "text LIKE 'a%'",
            "whole > 0 AND whole < 1",
            "fine < TIMESTAMP '9999-12-31 00:00:00'",
            "fine > TIMESTAMP '0001-01-01 00:00:00'",
            "fine <> TIMESTAMP '9999-12-31 00:00:00'",
            "fine > TIMESTAMP '1970-01-01 00:00:00.0000000005'",
            "clock > TIME '00:00:00.0000005'",
            "tag >= UUID '80000000-0000-0000-0000-000000000000'"));
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6})
  void randomFiltersChangeNothing(long seed) {
    var random = new Random(seed);
    assertSameWithoutPushdown(
        Stream.generate(() -> filter(random)).limit(FILTERS_IN_QUERY).toList());
  }

  private static void assertSameWithoutPushdown(List<String> filters) {
    String query =
        filters.stream()
            .map(
                filter ->
                    "SELECT '%s', id FROM %s WHERE %s"
                        .formatted(filter.replace("'", "''"), table, filter))
            .collect(joining(" UNION ALL "));
    Session off = Trino.session("allow_pushdown_into_connectors", "false");
    assertThat(Trino.rows(query))
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(Trino.rows(off, query));
  }

  /** Trino pushes conditions on one column, so each side of an AND keeps to one. */
  private static String filter(Random random) {
    return Stream.generate(() -> condition(random, pick(random, POOLS), 2))
        .limit(1 + random.nextInt(2))
        .collect(joining(" AND "));
  }

  private static String condition(Random random, Pool pool, int depth) {
    String a = pick(random, pool.values());
    String b = pick(random, pool.values());
    return switch (random.nextInt(depth == 0 ? 7 : 10)) {
      case 0 -> pool.name() + pick(random, List.of(" IS NULL", " IS NOT NULL"));
      case 1 -> "%s IN (%s, %s)".formatted(pool.name(), a, random.nextInt(5) == 0 ? "NULL" : b);
      case 2 -> "%s BETWEEN %s AND %s".formatted(pool.name(), a, b);
      case 3, 4, 5, 6 ->
          pool.name()
              + pick(
                  random,
                  List.of(" = ", " <> ", " < ", " <= ", " > ", " >= ", " IS DISTINCT FROM "))
              + a;
      case 7 -> "NOT (" + condition(random, pool, depth - 1) + ")";
      default ->
          "(%s OR %s)"
              .formatted(condition(random, pool, depth - 1), condition(random, pool, depth - 1));
    };
  }

  private static <T> T pick(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
