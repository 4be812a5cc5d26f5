package dev.nativesource.sources.adbc;

import static dev.nativesource.sources.adbc.AdbcTest.quoteText;
import static java.lang.Double.NEGATIVE_INFINITY;
import static java.lang.Double.NaN;
import static java.lang.Double.POSITIVE_INFINITY;
import static java.util.stream.Collectors.joining;

import dev.nativesource.database.Database;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** A table of the values on which databases disagree with the contract, after a unique id. */
final class EdgeTable {
  static final int ROWS = 200;

  /** The sums of a field's values are the same in any order. */
  record Field(String name, String type, List<?> values) {
    Field(String name, String type, Object... values) {
      this(name, type, List.of(values));
    }
  }

  private static final List<String> TEXTS =
      List.of(
          "", "a", "A", "a ", "ab", "B", "é", "É", "\uFFFD", "😀", "a%", "_", "a\\", "'", "10",
          "9");
  private static final BigDecimal HUGE = new BigDecimal("9".repeat(38));

  private EdgeTable() {}

  static List<Field> fields(String driver) {
    boolean sqlite = driver.equals("sqlite");
    boolean postgresql = driver.equals("postgresql");
    List<Double> doubles = new ArrayList<>(List.of(-0.0, 0.0, -1.5, 0.25, 1024.0));
    doubles.addAll(List.of(POSITIVE_INFINITY, NEGATIVE_INFINITY));
    List<Field> fields = new ArrayList<>();
    if (!sqlite) {
      doubles.add(NaN);
      fields.addAll(
          List.of(
              new Field("single", "real", -0f, 0f, 1f, 16_777_216f, Float.NaN),
              new Field(
                  "price",
                  "numeric(10,2)",
                  cents(-9_999_999_999L),
                  cents(0),
                  cents(250),
                  cents(1000)),
              new Field("huge", "numeric(38,0)", HUGE, HUGE.negate(), BigDecimal.ONE),
              new Field("flag", "boolean", true, false),
              new Field("day", "date", LocalDate.of(1969, 12, 31), LocalDate.of(2030, 1, 1)),
              new Field(
                  "moment", "timestamptz", Instant.ofEpochSecond(-1, 999_999_000), Instant.EPOCH)));
    }
    fields.addAll(
        List.of(
            new Field("small", "integer", Integer.MIN_VALUE, -1, 3, Integer.MAX_VALUE),
            new Field("large", "bigint", Long.MIN_VALUE, -1L, 0L, (1L << 53) + 1, Long.MAX_VALUE),
            new Field("wide", "double precision", doubles),
            new Field("vast", "double precision", Double.MAX_VALUE),
            new Field(
                "bytes",
                postgresql ? "bytea" : "blob",
                new byte[0],
                new byte[] {0},
                new byte[] {127, 0},
                new byte[] {-128}),
            new Field("words", "text", TEXTS),
            new Field("blind", postgresql ? "text collate blind" : "text collate nocase", TEXTS)));
    if (postgresql) {
      fields.add(new Field("folded", "citext", TEXTS));
      fields.add(new Field("padded", "char(2)", "a ", "A ", "a\t", "ab"));
    }
    return fields;
  }

  /** Creates the tables {@code edges} and {@code empty}. */
  static void create(Database database, Random random) {
    List<Field> fields = fields(database.driver());
    if (database.driver().equals("postgresql")) {
      database.execute("create extension citext", Database.CREATE_BLIND);
    }
    String columns = fields.stream().map(it -> it.name + " " + it.type).collect(joining(", "));
    String rows =
        IntStream.range(0, ROWS)
            .mapToObj(
                id ->
                    fields.stream()
                        .map(it -> it.values.get(random.nextInt(it.values.size())))
                        .map(it -> random.nextInt(5) == 0 ? "null" : sql(it, database.driver()))
                        .collect(joining(", ", "(" + id + ", ", ")")))
            .collect(joining(", "));
    database.execute(
        "create table edges (id bigint, %s)".formatted(columns),
        "create table empty (id bigint, %s)".formatted(columns),
        "insert into edges values " + rows);
  }

  /** Returns a value as {@code Rows} gives it. */
  static Object plain(Object value) {
    return switch (value) {
      case null -> null;
      case Integer number -> number.longValue();
      case LocalDate day -> day.toEpochDay();
      case Instant moment -> ChronoUnit.MICROS.between(Instant.EPOCH, moment);
      case byte[] bytes -> HexFormat.of().formatHex(bytes);
      default -> value;
    };
  }

  private static String sql(Object value, String driver) {
    return switch (value) {
      case byte[] bytes when driver.equals("postgresql") -> "'\\x" + plain(bytes) + "'";
      case byte[] bytes -> "unhex('" + plain(bytes) + "')";
      case Double number when driver.equals("sqlite") ->
          number.toString().replace("Infinity", "9e999");
      default -> quoteText(value.toString());
    };
  }

  private static BigDecimal cents(long count) {
    return BigDecimal.valueOf(count, 2);
  }
}
