package dev.nativesource.flink;

import static dev.nativesource.flink.Cluster.query;
import static dev.nativesource.flink.Samples.ddl;
import static dev.nativesource.flink.Samples.descriptor;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.testlibrary.Script;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PushdownTest {
  private static final String EDGES =
      """
      SELECT i AS id, [true, false, NULL][1 + i % 3] AS b,
        [0, 1, -1, 5, 2147483647, -2147483648, NULL][1 + i % 7]::INT AS n,
        ['0', '-0.0', 'NaN', '5', '0.1', 'Infinity', '-Infinity', '7', NULL][1 + i // 2 % 9]::DOUBLE AS d,
        ['0', '-0.0', 'NaN', '5', '0.1', '-0.5', NULL][1 + i // 3 % 7]::FLOAT AS f,
        [0, 0.1, -0.01, 5, 99999999.99, NULL][1 + i // 5 % 6]::DECIMAL(10,2) AS m,
        ['', 'a', 'a ', 'A', 'ab', 'a%', 'é', '😀', chr(65533), 'a😀', NULL][1 + i % 11] AS s,
        ['1969-12-31', '1970-01-01', '1500-03-01', '2024-02-29', NULL][1 + i % 5]::DATE AS dt,
        ['1969-12-31 23:59:59.999999', '1970-01-01', '2024-03-10 02:30:00', NULL][1 + i // 7 % 4]::TIMESTAMP AS ts,
        ['1970-01-01 00:00:00+00', '1970-01-01 08:00:00+00', NULL][1 + i // 11 % 3]::TIMESTAMPTZ AS tz,
        ['1969-12-31 23:59:59.999999001', '1970-01-01', '1970-01-01 00:00:00.000000001', NULL][1 + i // 13 % 4]::TIMESTAMP_NS AS ns,
        ['00:00:00', '00:00:00.001', '08:30:00.25', '23:59:59.999', NULL][1 + i // 4 % 5]::TIME AS clock
      FROM range(200) r(i)
      """;
  private static final List<String> NUMBERS =
      List.of("0", "5", "-1", "0.1", "-0.5", "5.005", "1e-1", "7e0", "2147483648");
  private static final List<String> TIMES =
      List.of(
          "TIMESTAMP '1969-12-31 23:59:59.999999'",
          "TIMESTAMP '1970-01-01 00:00:00'",
          "TIMESTAMP '1970-01-01 00:00:00.000000001'",
          "TIMESTAMP '2024-03-10 02:30:00'");

  private record Domain(String column, List<String> values) {}

  private static final List<Domain> DOMAINS =
      List.of(
          new Domain("n", NUMBERS),
          new Domain("d", NUMBERS),
          new Domain("f", NUMBERS),
          new Domain("m", NUMBERS),
          new Domain("s", List.of("''", "'a'", "'a%'", "'ab'", "'é'", "'😀'", "'\uFFFD'")),
          new Domain("dt", List.of("DATE '1969-12-31'", "DATE '1500-03-01'", "DATE '2024-02-29'")),
          new Domain("ts", TIMES),
          new Domain("tz", TIMES),
          new Domain("ns", TIMES),
          new Domain(
              "clock",
              List.of(
                  "TIME '00:00:00'",
                  "TIME '00:00:00.001'",
                  "TIME '08:30:00.25'",
                  "TIME '23:59:59'")));

  private static TableEnvironment tables;

  @BeforeAll
  static void createTables(@TempDir Path directory) throws Exception {
    NativeTable table = Samples.parquet(directory.resolve("edges.parquet"), EDGES);
    RowType columns = Samples.columns(table);
    tables = Cluster.tables(Map.of("parallelism.default", "1"));
    tables.createTemporaryTable("standard", descriptor(table, columns).build());
    tables.createTemporaryTable(
        "pushed", descriptor(table, columns).option("scan.filter-pushdown", "true").build());
    tables.createTemporaryTable(
        "plain", descriptor(table, columns).option("scan.filter-pushdown", "false").build());
  }

  private static <T> T pick(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static String filter(Random random, int depth) {
    if (depth > 0 && random.nextInt(3) > 0) {
      return pick(random, List.of("(%s AND %s)", "(%s OR %s)", "NOT (%s OR %s)", "NOT (%s AND %s)"))
          .formatted(filter(random, depth - 1), filter(random, depth - 1));
    }
    Domain domain = pick(random, DOMAINS);
    String column = domain.column();
    String value = pick(random, domain.values());
    String operator = pick(random, List.of(" = ", " <> ", " < ", " <= ", " > ", " >= "));
    String not = pick(random, List.of("", "NOT "));
    return switch (random.nextInt(10)) {
      case 0 -> column + " IS " + not + "NULL";
      case 1 -> "%s %sIN (%s, %s)".formatted(column, not, value, pick(random, domain.values()));
      case 2 -> "s " + not + "LIKE " + pick(random, List.of("'a%'", "'a_%'", "'%a'", "'é%'"));
      case 3 -> not + "b";
      case 4 -> value + operator + column;
      default -> column + operator + value;
    };
  }

  /** Runs all the filters in one job, and returns the ids that each keeps. */
  private static List<List<Long>> kept(String table, List<String> filters) throws Exception {
    String sql =
        IntStream.range(0, filters.size())
            .mapToObj(i -> "SELECT %d, id FROM %s WHERE %s".formatted(i, table, filters.get(i)))
            .collect(joining(" UNION ALL "));
    List<List<Long>> ids =
        Stream.<List<Long>>generate(ArrayList::new).limit(filters.size()).toList();
    for (Row row : query(tables, sql)) {
      ids.get(row.<Integer>getFieldAs(0)).add(row.getFieldAs(1));
    }
    return ids;
  }

  private static void assertSameRows(List<String> filters) throws Exception {
    List<List<Long>> pushed = kept("pushed", filters);
    List<List<Long>> plain = kept("plain", filters);
    for (int i = 0; i < filters.size(); i++) {
      assertThat(pushed.get(i)).as(filters.get(i)).isEqualTo(plain.get(i));
    }
    assertThat(plain.stream().filter(ids -> !ids.isEmpty() && ids.size() < 200))
        .hasSizeGreaterThan(filters.size() / 2);
  }

  @Test
  void randomFiltersKeepTheSameRows() throws Exception {
    var random = new Random(5);
    for (int round = 0; round < Integer.getInteger("rounds", 2); round++) {
      assertSameRows(Stream.generate(() -> filter(random, 2)).limit(25).toList());
    }
  }

  @Test
  void filtersOnWhichFlinkAndTheContractDifferKeepTheSameRows() throws Exception {
    assertSameRows(
        List.of(
            "d > 5",
            "d = d",
            "NOT (d > 5)",
            "(d > 5) IS NOT TRUE",
            "d <> 5",
            "d = 0",
            "d NOT IN (0, 5)",
            "d NOT BETWEEN 1 AND 6",
            "f = 0.1",
            "f <= 0.1",
            "f = CAST(0.1 AS FLOAT)",
            "s < '\uFFFD'",
            "s > '😀'",
            "s > 'é'",
            "s = 'a '",
            "s IN ('a', 'ab', '')",
            "n < 5.005",
            "n NOT IN (1, 5) OR n IS NULL",
            "tz = TIMESTAMP '1970-01-01 00:00:00'",
            "ts < TIMESTAMP '1970-01-01 00:00:00.000000001'",
            "ns > TIMESTAMP '1970-01-01 00:00:00'",
            "ns = TIMESTAMP '1970-01-01 00:00:00.000000001'",
            "ns < TIMESTAMP '9999-12-31 00:00:00'",
            "clock = TIME '08:30:00'",
            "clock > TIME '23:59:59'",
            "dt = DATE '1500-03-01'"));
  }

  @Test
  void trailingSpacesInAListSurviveByDefault() throws Exception {
    String sql = "SELECT s FROM %s WHERE s IN ('a ', 'ab')";
    assertThat(query(tables, sql.formatted("standard"))).containsOnly(Row.of("a "), Row.of("ab"));
    assertThat(query(tables, sql.formatted("pushed")))
        .as("the planner's fault that keeps filters from tables by default")
        .containsOnly(Row.of("a"), Row.of("ab"));
  }

  @Test
  void soDoTheyWhenATableOfNumbersComputesTheString() throws Exception {
    tables.executeSql(ddl("numbers", "id BIGINT", Samples.range(30, 1)));
    assertThat(query(tables, "SELECT id FROM numbers WHERE CAST(id AS STRING) IN ('1 ', '22')"))
        .containsExactly(Row.of(22L));
    assertThat(query(tables, "SELECT id FROM numbers WHERE CAST(id AS STRING) IN ('1 ', '77')"))
        .isEmpty();
  }

  @Test
  void safeFiltersArePushedAndOthersAreNot() {
    for (String safe :
        List.of(
            "b",
            "n IN (1, 5)",
            "d > 5",
            "f < 5",
            "m = 0.1",
            "s = '😀'",
            "s LIKE 'a%'",
            "dt < DATE '1970-01-01'",
            "ts > TIMESTAMP '1970-01-01 00:00:00'",
            "ns > TIMESTAMP '1970-01-01 00:00:00'",
            "clock < TIME '08:30:00.25'",
            "tz IS NULL OR n < 0")) {
      assertThat(tables.explainSql("SELECT id FROM pushed WHERE " + safe))
          .containsPattern("filter=\\[[^\\]]");
    }
    for (String unsafe : List.of("s < '\uFFFD'", "f = 0.1", "n + 1 = 2", "s LIKE 'a_%'")) {
      assertThat(tables.explainSql("SELECT id FROM pushed WHERE " + unsafe)).contains("filter=[]");
    }
  }

  @Test
  void flinkRepeatsOnlyTheFiltersOnFloatingPoint() {
    for (String exact : List.of("n IN (1, 5)", "NOT b", "s LIKE 'a%' OR m > 0.1", "tz IS NULL")) {
      assertThat(tables.explainSql("SELECT id FROM pushed WHERE " + exact))
          .doesNotContain("where=");
    }
    for (String inexact : List.of("d > 5", "f < 5 OR n = 1")) {
      assertThat(tables.explainSql("SELECT id FROM pushed WHERE " + inexact + " LIMIT 1"))
          .contains("where=")
          .doesNotContain("limit=[");
    }
  }

  @Test
  void scansThatShareAFilterOrNeedNoColumnKeepTheSameRows() throws Exception {
    String sql =
        """
        SELECT id FROM %1$s WHERE s = 'a' UNION ALL SELECT n FROM %1$s WHERE s = 'a'
        UNION ALL SELECT 1000 FROM %1$s WHERE n = 5
        """;
    assertThat(query(tables, sql.formatted("pushed")))
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(query(tables, sql.formatted("plain")));
  }

  @Test
  void theLibraryIsOfferedTheFilterTheColumnsAndTheLimit() throws Exception {
    Script script = new Script().option("shape", "int64x16");
    tables.executeSql(
        ddl("wide", "c7 BIGINT, c1 BIGINT, c0 BIGINT", Samples.scripted(script), Samples.PUSHDOWN));

    assertThat(query(tables, "SELECT c7 FROM wide WHERE c1 = 3")).containsExactly(Row.of(9L));
    assertThat(script.ledger().texts("push_predicates"))
        .singleElement()
        .asString()
        .contains("\"name\":[\"c1\"]", "\"value\":3");
    assertThat(script.ledger().texts("prune_columns"))
        .singleElement()
        .asString()
        .contains("c7", "c1")
        .doesNotContain("c0");

    assertThat(query(tables, "SELECT c0 FROM wide LIMIT 2"))
        .containsExactly(Row.of(0L), Row.of(1L));
    assertThat(script.ledger().texts("push_limit")).hasSize(1);
    assertThat(query(tables, "SELECT c0 FROM wide WHERE MOD(c1, 1000) = 0 LIMIT 1"))
        .containsExactly(Row.of(999L));
  }
}
