package dev.nativesource.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WhereTest {
  private static final List<String> ATOMS =
      List.of(
          "ok",
          "NULL",
          "id > 2",
          "ok = false",
          "year IS NULL",
          "ok IS NOT NULL",
          "id IN (1, 3)",
          "year NOT IN (2023)",
          "id BETWEEN 2 AND 3",
          "price NOT BETWEEN 2 AND 3",
          "title LIKE '%s'",
          "title NOT LIKE '%!%%' ESCAPE '!'",
          "contains(title, 't')");

  @TempDir static Path directory;
  private static Path table;

  @BeforeAll
  static void writeTable() throws Exception {
    table =
        ParquetFiles.write(
            directory.resolve("table.parquet"),
            """
            SELECT id, year, big::BIGINT AS big, f::FLOAT AS f, price::DECIMAL(10, 2) AS price,
              s AS "Title", ok, date::DATE AS date, t::TIMESTAMP AS local,
              (t || '+00')::TIMESTAMPTZ AS instant, encode(s) AS bytes,
              {'zone': {'name': s}, 'a.b': id} AS pickup, id * 10 AS "a.b", id AS "x`y z"
            FROM (VALUES
              (1, 2023, 9007199254740992, 0.1, 1.10, 'it''s', true, '2024-01-01', '2024-01-01 00:00:00'),
              (2, 2024, 9007199254740993, 0.5, 2.50, '50%_off', false, '2024-01-02', '2024-01-01 23:30:00.5'),
              (3, 2024, -1, 2.0, 20.00, 'C:\\temp', NULL, '2024-01-03', '2024-01-02 12:00:00'),
              (4, NULL, NULL, NULL, NULL, NULL, true, NULL, NULL)
            ) AS rows(id, year, big, f, price, s, ok, date, t)
            """);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "->",
      quoteCharacter = '~',
      textBlock =
          """
          year = 2024                                   -> 2 3
          2024 == YEAR and id != 2                      -> 3
          year <> 2024                                  -> 1
          year <=> NULL                                 -> 4
          NOT year <=> 2024                             -> 1 4
          id<=2 AND id>=2                               -> 2
          id < 2.5                                      -> 1 2
          big = 9007199254740993                        -> 2
          big = '9007199254740993'                      -> 2
          big = -1L                                     -> 3
          big < 99999999999999999999                    -> 1 2 3
          id IN (1Y, 2s, 3BD)                           -> 1 2 3
          f = 0.1F                                      -> 1
          f = '0.1'                                     -> 1
          f > .4e0                                      -> 2 3
          f < 'NaN'                                     -> 1 2 3
          price = 1.1                                   -> 1
          price > '2.499'                               -> 2 3
          price > id                                    -> 1 2 3
          id = 1 OR id = 2 AND year = 2024              -> 1 2
          (id = 1 OR id = 2) AND year = 2024            -> 2
          id IN (1, 2) AND year = 2024 OR id = 4        -> 2 4
          NOT id IN (1, 2) AND year = 2024              -> 3
          id NOT IN (1, 2) OR id = 1                    -> 1 3 4
          id NOT IN (1, NULL)                           -> ~~
          id BETWEEN 2 AND 3 AND NOT ok                 -> 2
          id NOT BETWEEN 2 AND 3 OR id = 2              -> 1 2 4
          NOT year IS NULL AND ok                       -> 1
          year IS NOT NULL                              -> 1 2 3
          ok                                            -> 1 4
          NOT NOT ok                                    -> 1 4
          ok = false                                    -> 2
          ok = 'TRUE'                                   -> 1 4
          (id > 2) = ok                                 -> 2 4
          TRUE                                          -> 1 2 3 4
          NULL OR id = 1                                -> 1
          title = 'it''s'                               -> 1
          title = 'C:\\temp'                            -> 3
          TITLE LIKE 'it%' OR id = 4                    -> 1 4
          title like '%off'                             -> 2
          title NOT LIKE '%t%'                          -> 2
          title LIKE '%'                                -> 1 2 3
          title LIKE 'it'                               -> ~~
          title LIKE '50\\%\\_%'                        -> 2
          title LIKE '%!%%' ESCAPE '!' AND id > 0       -> 2
          NOT contains(title, '%') AND endsWith(title, 's') -> 1
          bytes = X'69742773'                           -> 1
          date = DATE '2024-01-02'                      -> 2
          date BETWEEN '2024-01-02' AND '2024-12-31'    -> 2 3
          date > '2024-01-02 08:00:00'                  -> 3
          local = TIMESTAMP '2024-01-01 23:30:00.5'     -> 2
          local >= '2024-01-02'                         -> 3
          local IN (DATE '2024-01-01', '2024-01-02T12:00') -> 1 3
          instant = TIMESTAMP '2024-01-01 23:30:00.5'   -> 2
          instant = '2024-01-02T00:30:00.5+01:00'       -> 2
          instant = TIMESTAMP '2024-01-02 13:00:00 Europe/Paris' -> 3
          instant < DATE '2024-01-02'                   -> 1 2
          Pickup.ZONE.name = 'it''s'                    -> 1
          pickup.`a.b` = 2                              -> 2
          `a.b` = 20 OR "a.b" = 30                      -> 2 3
          `x``y z` = 4                                  -> 4
          """)
  void keepsTheRowsThatSqlWould(String sql, String ids) {
    assertThat(ids(table, sql)).isEqualTo(ids);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "->",
      quoteCharacter = '~',
      textBlock =
          """
          ~ ~                           -> the condition is empty
          fare > 1                      -> there is no column fare. The columns are id, year,
          pickup.street = 1             -> there is no field street
          id.part = 1                   -> column id is of type int, so it has no field part
          id                            -> expected a condition but found id of type int
          id + 1 = 2                    -> at: + 1 = 2
          id -1 = 2                     -> -1 = 2
          id = 1; DROP TABLE t          -> at: ; DROP TABLE t
          id = 1 year = 2               -> year = 2
          id >                          -> unsupported or incomplete SQL
          (id = 1                       -> a parenthesis is not closed
          title = 'open                 -> a quote is not closed at: 'open
          pickup[0] = 1                 -> at: [0] = 1
          lower(title) = 'a'            -> lower is not supported
          CAST(id AS int) = 1           -> CAST is not supported
          CASE WHEN ok THEN 1 END = 1   -> CASE WHEN
          title ILIKE 'a%'              -> ILIKE
          title NOT RLIKE 'a'           -> RLIKE
          ok IS TRUE                    -> TRUE
          id IN (SELECT id FROM t)      -> SELECT
          id IN 1                       -> IN needs a list
          (id, year) = (1, 2)           -> a list in parentheses may only follow IN
          id BETWEEN 1 AND 2 = ok       -> a comparison after BETWEEN needs parentheses
          contains(title)               -> CONTAINS needs two arguments
          title LIKE 'a%b'              -> % may stand only at the start and at the end
          title LIKE 'a_'               -> _ is a wildcard
          title LIKE title              -> LIKE needs a string
          id = 300Y                     -> 300Y is not a number, or is outside the range
          id = 0x10                     -> 0x10 is not a number
          id = 'one'                    -> cannot compare id of type int with 'one'
          date = '2024-02-30'           -> cannot compare date of type date with '2024-02-30'
          date = DATE 'soon'            -> DATE 'soon' is not a valid literal
          title = 1                     -> Cannot compare column Title of type string with 1
          local = '2024-01-01T00:00Z'   -> Give a time without a zone
          """)
  void refusesAnythingElseByName(String sql, String message) {
    assertThat(read(table, sql).error()).contains("--where: ", message);
  }

  @Test
  void takesLongConditionsButNotDeepOnes() {
    String values = IntStream.range(3, 20_000).mapToObj(Integer::toString).collect(joining(","));
    assertThat(ids(table, "id IN (" + values + ")")).isEqualTo("3 4");
    assertThat(ids(table, "id = 0 OR ".repeat(5_000) + "id = 2")).isEqualTo("2");
    assertThat(ids(table, "(id > 0 AND ".repeat(50) + "ok" + ")".repeat(50))).isEqualTo("1 4");
    assertThat(read(table, "(".repeat(50) + "id = = 1" + ")".repeat(50)).error())
        .contains("unsupported or incomplete SQL");
    assertThat(read(table, "(".repeat(10_000) + "ok" + ")".repeat(10_000)).error())
        .contains("at most 60 deep");
    assertThat(read(table, "NOT ".repeat(10_000) + "ok").error()).contains("at most 60");
  }

  @Test
  void groupsOperatorsAsDuckDbDoes() throws Exception {
    var random = new Random(7);
    try (Connection duckdb = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duckdb.createStatement()) {
      statement.execute("CREATE TABLE t AS FROM " + ParquetFiles.quote(table.toString()));
      for (int i = 0; i < 200; i++) {
        String sql = condition(random, 3);
        try (ResultSet expected =
            statement.executeQuery(
                "SELECT coalesce(string_agg(id, ' ' ORDER BY id), '') FROM t WHERE " + sql)) {
          assertThat(expected.next()).isTrue();
          assertThat(ids(table, sql)).as(sql).isEqualTo(expected.getString(1));
        }
      }
    }
  }

  private static String condition(Random random, int depth) {
    return switch (depth == 0 ? 0 : random.nextInt(7)) {
      case 0 -> ATOMS.get(random.nextInt(ATOMS.size()));
      case 1 -> "NOT " + condition(random, depth - 1);
      case 2 -> "(" + condition(random, depth - 1) + ")";
      case 3, 4 -> condition(random, depth - 1) + " AND " + condition(random, depth - 1);
      default -> condition(random, depth - 1) + " OR " + condition(random, depth - 1);
    };
  }

  @Test
  void agreesWithSpark() throws Exception {
    Path file = Run.ROOT.resolve("../shared/data/predicate-cases.json");
    assumeTrue(Files.exists(file), "Spark's cases are not beside the repository");
    JsonNode cases = new ObjectMapper().readTree(file.toFile());
    String rows =
        cases
            .get("rows")
            .valueStream()
            .map(row -> row.valueStream().map(WhereTest::sql).collect(joining(",", "(", ")")))
            .collect(joining(","));
    Path parquet =
        ParquetFiles.write(
            directory.resolve("spark.parquet"),
            "SELECT id::INT id, i::INT i, d::DOUBLE d, s FROM (VALUES %s) t(id, i, d, s)"
                .formatted(rows));

    assertThat(cases.get("cases"))
        .hasSize(28)
        .allSatisfy(
            each ->
                assertThat(ids(parquet, each.get("sql").asText()))
                    .as(each.get("sql").asText())
                    .isEqualTo(
                        each.get("rows")
                            .valueStream()
                            .map(JsonNode::asText)
                            .collect(joining(" "))));
  }

  private static String sql(JsonNode value) {
    return value.isNull() ? "NULL" : ParquetFiles.quote(value.asText());
  }

  private static String ids(Path file, String sql) {
    return read(file, sql).lines().stream().skip(2).map(String::strip).collect(joining(" "));
  }

  private static Run read(Path file, String sql) {
    return Run.of("read", "native_parquet", file, "--select", "id", "--where", sql);
  }
}
