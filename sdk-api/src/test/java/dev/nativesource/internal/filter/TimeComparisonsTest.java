package dev.nativesource.internal.filter;

import static dev.nativesource.predicate.Predicates.column;
import static dev.nativesource.predicate.Predicates.literal;
import static dev.nativesource.predicate.Predicates.not;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.predicate.Expression;
import dev.nativesource.predicate.Operator;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.predicate.PredicateJson;
import dev.nativesource.schema.ColumnType;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Times compare as their counts of nanoseconds do, whatever the unit of their column. */
class TimeComparisonsTest {
  private static final Set<Operator> OPERATORS = EnumSet.range(Operator.EQUAL, Operator.IN);
  private static final BigInteger SECOND = BigInteger.valueOf(1_000_000_000);

  private ColumnType type;
  private List<BigInteger> rows;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "timestamp(0)",
        "timestamp(3, 'Europe/Paris')",
        "timestamp",
        "timestamp(9)",
        "date",
        "timestamp_ntz(0)",
        "timestamp_ntz(3)",
        "timestamp_ntz",
        "timestamp_ntz(9)",
        "time(0)",
        "time(3)",
        "time(6)",
        "time(9)",
        "duration(0)",
        "duration(3)",
        "interval day to second",
        "duration(9)"
      })
  void noTimeIsRounded(String name) {
    type = ColumnType.parse(name);
    long unit = NaiveEvaluator.nanosecondsIn(type);
    long last = name.equals("date") ? Integer.MAX_VALUE : Long.MAX_VALUE;
    List<Long> counts =
        name.startsWith("time(")
            ? Arrays.asList(0L, 1L, 2L, null, Duration.ofDays(1).toNanos() / unit - 1)
            : Arrays.asList(~last, -1L, 0L, null, 1L, last);
    rows =
        counts.stream()
            .map(
                it -> it == null ? null : BigInteger.valueOf(it).multiply(BigInteger.valueOf(unit)))
            .toList();
    List<BigInteger> operands =
        rows.stream()
            .filter(Objects::nonNull)
            .flatMap(
                it -> Stream.of(-unit, -1L, 0L, 1L, unit).map(BigInteger::valueOf).map(it::add))
            .filter(it -> time(it) != null)
            .distinct()
            .toList();
    assertThat(operands).hasSizeGreaterThan(4);
    try (Table table = new Table().add("a", type, counts.toArray())) {
      for (BigInteger operand : operands) {
        for (Operator operator : OPERATORS) {
          Predicate bound = check(table, operator, column("a"), operand).bind(table.schema());
          assertThat(PredicateJson.isPushable(bound, table.schema()))
              .isEqualTo(!(time(operand) instanceof Duration));
          check(table, operator, operand, column("a"));
          check(table, operator, operand, operands.get(2));
        }
        operands.forEach(other -> check(table, Operator.IN, column("a"), operand, other));
      }
    }
  }

  /** Returns the java.time value for the column, or null if there is none. */
  private Object time(BigInteger nanoseconds) {
    BigInteger fraction = nanoseconds.mod(SECOND);
    BigInteger seconds = nanoseconds.subtract(fraction).divide(SECOND);
    if (seconds.bitLength() >= Long.SIZE) {
      return null;
    }
    Duration time = Duration.ofSeconds(seconds.longValue(), fraction.intValue());
    String name = type.toString();
    if (name.startsWith("time(")) {
      return time.isNegative() || time.toDays() > 0 ? null : LocalTime.MIDNIGHT.plus(time);
    }
    if (name.matches("(duration|interval).*")) {
      return time;
    }
    if (seconds.abs().doubleValue() > LocalDateTime.MAX.toEpochSecond(ZoneOffset.UTC)) {
      return null;
    }
    Instant instant = Instant.EPOCH.plus(time);
    return name.matches("date|timestamp_ntz.*")
        ? LocalDateTime.ofInstant(instant, ZoneOffset.UTC)
        : instant;
  }

  /** An operand is the column or a number of nanoseconds. */
  private Predicate check(Table table, Operator operator, Object... operands) {
    List<Expression> times = new ArrayList<>();
    List<Expression> numbers = new ArrayList<>();
    for (Object operand : operands) {
      times.add(operand instanceof BigInteger count ? literal(time(count)) : (Expression) operand);
      numbers.add(operand instanceof BigInteger count ? literal(count) : (Expression) operand);
    }
    Predicate sent = PredicateJson.decode(PredicateJson.encode(Predicate.of(operator, times)));
    Predicate meaning = Predicate.of(operator, numbers);
    assertThat(table.select(sent)).as(sent::toString).isEqualTo(rowsOf(meaning));
    assertThat(table.select(not(sent))).as(sent::toString).isEqualTo(rowsOf(not(meaning)));
    return sent;
  }

  private int[] rowsOf(Predicate overNanoseconds) {
    return IntStream.range(0, rows.size())
        .filter(
            row ->
                NaiveEvaluator.evaluate(overNanoseconds, Map.of("a", literal(rows.get(row))))
                    .equals(literal(true)))
        .toArray();
  }
}
