package dev.nativesource.predicate;

import static dev.nativesource.predicate.Predicates.column;
import static dev.nativesource.predicate.Predicates.literal;
import static dev.nativesource.predicate.Predicates.not;
import static dev.nativesource.schema.Column.optional;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BindingTest {
  private static final ColumnType MONEY = new ColumnType.Decimal(10, 2);
  private static final SourceSchema SCHEMA =
      SourceSchema.of(
          optional("i", ColumnType.INTEGER),
          optional("f", ColumnType.FLOAT),
          optional("Fare", MONEY),
          optional("wide", new ColumnType.Decimal(38, 18)),
          optional("day", ColumnType.DATE),
          optional("local", ColumnType.TIMESTAMP_NTZ),
          optional("at", ColumnType.TIMESTAMP),
          optional("s", new ColumnType.Struct(List.of(optional("b", ColumnType.BINARY)))),
          optional("name", new ColumnType.Text("UTF8_LCASE")),
          optional("wait", new ColumnType.DayTimeInterval(0, 3)),
          optional("variant", ColumnType.UNSUPPORTED),
          optional("twin", ColumnType.LONG),
          optional("twin", ColumnType.LONG));

  @Test
  void literalsTakeTheTypeOfTheirColumn() {
    assertBinds("i", 10.0, literal(10));
    assertBinds("i", 10L, literal(10));
    assertBinds("i", null, Literal.of(ColumnType.INTEGER, null));
    assertBinds("f", 10, literal(10f));
    assertBinds("f", 10.5, literal(10.5f));
    assertBinds("Fare", 10, Literal.of(MONEY, new BigDecimal("10.00")));
    assertBinds("Fare", 10.1, Literal.of(MONEY, new BigDecimal("10.10")));
    assertBinds("local", LocalDate.of(1970, 1, 2), Literal.timestampNtz(86_400_000_000L));
    assertBinds("local", "1970-01-01 00:00:01", Literal.timestampNtz(1_000_000));
    assertBinds("day", Literal.timestampNtz(-86_400_000_000L), Literal.date(-1));
  }

  @Test
  void literalsKeepTheirTypeWhereTheMeaningNeedsIt() {
    assertBinds("i", 10.5, literal(10.5));
    assertBinds("i", 1L << 31, literal(1L << 31));
    assertBinds("f", 0.1, literal(0.1));
    assertBinds("wide", 10.0, literal(10.0));
  }

  @Test
  void namesAColumnThatCannotBeUsed() {
    assertRefused(
        column("x").isNull(),
        "Unknown column x. The source has i, f, Fare, wide, day, local, at, s, name, wait and 3 more");
    assertRefused(column("fare").isNull(), "did you mean Fare?");
    assertRefused(column("s", "x").isNull(), "Unknown column s.x. s has b");
    assertRefused(column("s.b").isNull(), "give each name of its path separately");
    assertRefused(column("i", "x").isNull(), "i is of type int, not a struct");
    assertRefused(column("twin").isNull(), "Column twin is ambiguous");
    assertRefused(column("variant").isNull(), "Column variant has an unsupported type");
  }

  @Test
  void namesTypesThatCannotBeCompared() {
    assertRefused(
        column("i").in(1, "2"), "Cannot compare column i of type int with '2' of type string");
    assertRefused(column("at").lessThan(LocalDate.EPOCH), "Give an instant, with its zone");
    assertRefused(column("day").lessThan("31/01/2024"), "Give a date, such as '2024-01-31'");
    assertRefused(column("name").equalTo("a"), "column name of type string collate UTF8_LCASE");
    assertRefused(column("s").equalTo(column("s")), "allows only IS NULL and IS NOT NULL");
    assertRefused(column("i").contains(1), "CONTAINS needs strings or binaries but found column i");
    assertRefused(not(column("i")), "NOT needs a boolean but found column i of type int");
  }

  @Test
  void pushesOnlyWhatSparkCouldSend() {
    List<Predicate> pushable =
        bind(
            column("Fare").in(1, 2.5, null),
            column("s", "b").equalTo("x").or(column("s").isNull()));
    List<Predicate> kept =
        bind(
            not(column("f").equalTo(Float.NaN)),
            column("f").in(1, Double.POSITIVE_INFINITY),
            column("wait").lessThan(Duration.ZERO),
            column("name").isNull(),
            column("i").lessThan(10.5),
            column("i").lessThan(column("f")),
            column("s", "b").startsWith("x"),
            column("i").in());
    assertThat(PredicateJson.pushable(pushable, SCHEMA)).isEqualTo(pushable);
    assertThat(kept).noneMatch(predicate -> PredicateJson.isPushable(predicate, SCHEMA));
  }

  private static List<Predicate> bind(Predicate... predicates) {
    return Stream.of(predicates).map(predicate -> predicate.bind(SCHEMA)).toList();
  }

  private static void assertBinds(String name, Object value, Literal expected) {
    assertThat(column(name).lessThan(value).bind(SCHEMA))
        .isEqualTo(column(name).lessThan(expected));
  }

  private static void assertRefused(Predicate predicate, String message) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> predicate.bind(SCHEMA))
        .withMessageContaining(message);
  }
}
