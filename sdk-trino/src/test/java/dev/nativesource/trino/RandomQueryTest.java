package dev.nativesource.trino;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.schema.StoredAs;
import dev.nativesource.testlibrary.ReferenceSource;
import io.trino.Session;
import io.trino.execution.Failure;
import io.trino.testing.QueryFailedException;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compares each pushdown, taken and declined, with a Trino that offers the connector nothing. */
class RandomQueryTest {
  record Inner(Short depth, String tag) {}

  record Nest(Integer n, Double x, Inner inner) {}

  record Row(
      long id,
      Integer k,
      Byte tiny,
      Long big,
      Float r,
      Double d,
      @StoredAs("decimal(9,2)") BigDecimal price,
      @StoredAs("decimal(38,0)") BigDecimal huge,
      String s,
      Boolean flag,
      LocalDate day,
      Instant at,
      Nest nest) {}

  private static final Session UNAIDED =
      Session.builder(Trino.session("allow_pushdown_into_connectors", "false"))
          .setSystemProperty("enable_dynamic_filtering", "false")
          .build();

  private static final List<String> EXACT =
      List.of(
          "k",
          "tiny",
          "big",
          "price",
          "huge",
          "s",
          "flag",
          "day",
          "at",
          "nest.n",
          "nest.\"inner\".depth",
          "nest.\"inner\".tag");
  private static final List<String> FLOATING = List.of("r", "d", "nest.x");
  private static final List<String> NUMBERS =
      List.of("k", "tiny", "big", "price", "huge", "r", "d", "nest.n", "nest.\"inner\".depth");
  private static final List<String> FILTERS =
      List.of(
          "true",
          "true",
          "id < 0",
          "id >= 17",
          "k IS NULL",
          "k IN (1, 3) AND s > 'a'",
          "nest.n < 2",
          "nest.\"inner\".tag IS NULL",
          "big < 100 AND huge < 100");

  @TempDir static Path directory;
  private static Path file;
  private static String table;

  private final Random random = new Random(16);

  /** Large values have one sign, since Trino also fails on a running total that overflows. */
  @BeforeAll
  static void write() throws IOException {
    var values = new RandomQueryTest();
    file = directory.resolve("rows.arrow");
    List<Row> rows = IntStream.range(0, 90).mapToObj(values::row).toList();
    ReferenceSource.write(
        file, Row.class, List.of(rows.subList(0, 1), rows.subList(1, 40), rows.subList(40, 90)));
    table = Reference.table(file, "keys", "k");
  }

  private Row row(int id) {
    return new Row(
        id,
        maybe(-1, 1, 2, 3, Integer.MAX_VALUE),
        maybe(Byte.MIN_VALUE, (byte) 1, Byte.MAX_VALUE),
        maybe(0L, 1L, 2L, 3L, 4L, 5L, Long.MAX_VALUE / 3),
        maybe(-0f, 0f, 1.5f, -2f, Float.POSITIVE_INFINITY),
        number(),
        maybe(new BigDecimal("-0.01"), new BigDecimal("1.00"), new BigDecimal("9999999.99")),
        maybe(BigDecimal.ZERO, BigDecimal.ONE, BigDecimal.TWO, BigDecimal.TEN.pow(37)),
        text(),
        maybe(true, false),
        maybe(LocalDate.of(1969, 12, 31), LocalDate.of(2026, 3, 1)),
        maybe(Instant.EPOCH.minusNanos(1000), Instant.EPOCH, Instant.ofEpochSecond(1L << 32)),
        maybe(nest(), nest(), nest()));
  }

  private Nest nest() {
    var inner = new Inner(maybe(Short.MIN_VALUE, (short) 2), text());
    return new Nest(maybe(1, 2, 3), number(), maybe(inner, inner));
  }

  private Double number() {
    return maybe(-0d, 0d, 0.25, -8d, 3d, Double.NaN, Double.NEGATIVE_INFINITY);
  }

  private String text() {
    return maybe("", "a", "A", "a ", "\uFFFD", "\uD83D\uDE00");
  }

  @SafeVarargs
  private <T> T maybe(T... values) {
    int index = random.nextInt(values.length + 1);
    return index < values.length ? values[index] : null;
  }

  private String any(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private String anyColumn() {
    return any(random.nextInt(4) == 0 ? FLOATING : EXACT);
  }

  /** Returns the rows in any order, or the name of the error. */
  private static Object outcome(Session session, String query, String table) {
    try {
      return Values.counted(Trino.rows(session, query.replace("$t", table)));
    } catch (QueryFailedException e) {
      assertThat(e).as(query).hasMessageContaining("overflow");
      return ((Failure) e.getCause()).getFailureInfo().errorCode().getName();
    }
  }

  private static Object assertSameOutcome(String query, String declining) {
    Object expected = outcome(UNAIDED, query, table);
    for (String name : List.of(table, declining)) {
      assertThat(outcome(Trino.RUNNER.getDefaultSession(), query, name))
          .as("%s on %s", query, name)
          .isEqualTo(expected);
    }
    return expected;
  }

  private static String plan(String query) {
    return Trino.explain(query.replace("$t", table));
  }

  @Test
  void aggregates() {
    String declining = Reference.table(file, "off", "aggregates");
    List<Object> outcomes = new ArrayList<>();
    for (int round = 0; round < 18; round++) {
      List<String> keys =
          Stream.generate(() -> any(EXACT))
              .limit((round + round / NUMBERS.size() + 1) % 3)
              .toList();
      List<String> results = new ArrayList<>(keys);
      results.add(any(List.of("count(*)", "count(nest)", "count(" + anyColumn() + ")")));
      results.add(any(List.of("min(", "max(")) + any(EXACT) + ")");
      results.add("sum(" + NUMBERS.get(round % NUMBERS.size()) + ")");
      String query =
          "SELECT %s FROM $t WHERE %s GROUP BY (%s)"
              .formatted(String.join(", ", results), any(FILTERS), String.join(", ", keys));
      outcomes.add(assertSameOutcome(query, declining));
      assertThat(plan(query)).as(query).contains(" groupBy=").doesNotContain("Aggregate[");
    }
    assertThat(outcomes).contains("NUMERIC_VALUE_OUT_OF_RANGE");
  }

  @Test
  void aggregatesThatTrinoComputesDifferentlyStayWithIt() {
    for (String query :
        List.of(
            "SELECT max(d) FROM $t",
            "SELECT min(r) FROM $t WHERE id = " + firstNegativeZero(),
            "SELECT r, count(*) FROM $t WHERE id = " + firstNegativeZero() + " GROUP BY r",
            "SELECT count(*) FROM $t WHERE d > 0",
            "SELECT count(*) FILTER (WHERE flag), count(DISTINCT k) FROM $t",
            "SELECT k, s, count(*) FROM $t GROUP BY ROLLUP (k, s)",
            "SELECT count(*) FROM (SELECT * FROM $t LIMIT 5)")) {
      assertThat(outcome(Trino.RUNNER.getDefaultSession(), query, table))
          .as(query)
          .isEqualTo(outcome(UNAIDED, query, table));
      assertThat(plan(query)).as(query).doesNotContain(" groupBy=");
    }
  }

  private static Object firstNegativeZero() {
    return Trino.column("SELECT min(id) FROM " + table + " WHERE 1 / r = -infinity()").getFirst();
  }

  @Test
  void stepsAboveAnAggregateApplyToItsResult() {
    String declining = Reference.table(file, "off", "filters");
    for (String query :
        List.of(
            "SELECT k, count(*) FROM $t GROUP BY k HAVING count(*) > 14",
            "SELECT k, min(tiny), min(CAST(tiny AS bigint)), sum(k), sum(k) + 1 FROM $t GROUP BY k",
            "SELECT sum(tiny) FROM $t WHERE id > 3 GROUP BY s ORDER BY 1 LIMIT 2",
            "SELECT count(*) FROM (SELECT DISTINCT s, nest.n FROM $t LIMIT 7)",
            "SELECT count(DISTINCT s) FROM $t",
            "SELECT k, sum(r) FROM $t WHERE r IS NULL OR id = 0 GROUP BY k")) {
      assertSameOutcome(query, declining);
    }
  }

  @Test
  void topN() {
    String declining = Reference.table(file, "off", "top_n");
    for (int round = 0; round < 12; round++) {
      List<String> keys =
          Stream.generate(
                  () ->
                      any(random.nextBoolean() ? FLOATING : EXACT)
                          + any(List.of(" ASC", " DESC"))
                          + any(List.of("", "", " NULLS FIRST")))
              .limit(1 + round % 2)
              .toList();
      String query =
          "SELECT id, %s FROM $t WHERE %s ORDER BY %s, id LIMIT %d"
              .formatted(anyColumn(), any(FILTERS), String.join(", ", keys), 1 + random.nextInt(4));
      assertSameOutcome(query, declining);
      boolean nanIsLeast =
          keys.stream()
              .anyMatch(key -> key.endsWith("FIRST") && FLOATING.contains(key.split(" ", 2)[0]));
      assertThat(plan(query).contains(" order=")).as(query).isEqualTo(!nanIsLeast);
    }
  }

  @Test
  void nestedFields() {
    String declining = Reference.table(file, "off", "fields,filters");
    List<String> parts =
        List.of(
            "nest",
            "nest.n",
            "nest.x",
            "nest.\"inner\"",
            "nest.\"inner\".tag",
            "nest.\"inner\".depth + id",
            "transform(ARRAY[1, 2], it -> it + nest.n)");
    List<String> filters =
        List.of(
            "nest.x > 0",
            "nest IS NULL",
            "nest.\"inner\".depth IS NOT NULL",
            "nest.n NOT IN (1, 2) OR nest.n IS NULL",
            "CAST(nest.n AS bigint) IN (2, 5000000000)");
    for (int round = 0; round < 5; round++) {
      String selected = Stream.generate(() -> any(parts)).limit(2).collect(joining(", "));
      assertSameOutcome(
          "SELECT %s FROM $t WHERE %s".formatted(selected, filters.get(round % filters.size())),
          declining);
    }
    assertThat(plan("SELECT nest.\"inner\".tag FROM $t WHERE nest.n = 1"))
        .contains("t columns=[nest.inner.tag] filter={nest.n=");
  }

  @Test
  void dynamicFilters() {
    String declining = Reference.table(file, "off", "runtime_filters,attributes");
    List<String> keys = List.of("price", "k", "at", "s", "d", "d", "r", "nest.n");
    for (int round = 0; round < keys.size(); round++) {
      String query =
          "SELECT a.id, b.id FROM $t a JOIN (SELECT * FROM $t WHERE id %% 30 = %d) b ON a.%s %s b.%2$s"
              .formatted(
                  random.nextInt(30),
                  keys.get(round),
                  List.of("=", "IS NOT DISTINCT FROM", "<", "=").get(round % 4));
      assertSameOutcome(query, declining);
    }
    assertSameOutcome("SELECT id FROM $t WHERE k IN (SELECT big FROM $t)", declining);
    assertSameOutcome("SELECT id FROM $t WHERE k IN (SELECT k FROM $t WHERE id < 0)", declining);
  }
}
