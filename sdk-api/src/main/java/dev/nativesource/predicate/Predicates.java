package dev.nativesource.predicate;

import static java.util.Objects.requireNonNull;

import dev.nativesource.schema.ColumnType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.Period;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/**
 * Where filters start. Import its methods statically:
 *
 * <pre>{@code
 * column("fare").greaterThan(10.0).and(not(column("pickup", "zone").in("EWR", "JFK")))
 * }</pre>
 */
public final class Predicates {
  private static final ColumnType DAY_TO_SECOND = new ColumnType.DayTimeInterval(0, 3);
  private static final ColumnType YEAR_TO_MONTH = new ColumnType.YearMonthInterval(0, 1);
  private static final ColumnType TIME_OF_DAY = ColumnType.parse("time(9)");
  private static final int MAX_DIGITS = 76;

  /** For each type of microseconds, the type of seconds that reaches as far as java.time does. */
  private static final Map<ColumnType, ColumnType> IN_SECONDS =
      Map.of(
          ColumnType.TIMESTAMP,
          ColumnType.parse("timestamp(0)"),
          ColumnType.TIMESTAMP_NTZ,
          ColumnType.parse("timestamp_ntz(0)"),
          DAY_TO_SECOND,
          ColumnType.parse("duration(0)"));

  private Predicates() {}

  /** Returns a column by its exact name, or a field inside it by one more name for each struct. */
  public static ColumnReference column(String name, String... fields) {
    List<String> path = new ArrayList<>(List.of(name));
    path.addAll(List.of(fields));
    return new ColumnReference(path);
  }

  /**
   * Returns the literal for null, a {@code Boolean}, {@code Byte}, {@code Short}, {@code Integer},
   * {@code Long}, {@code Float}, {@code Double}, {@code BigDecimal}, {@code BigInteger}, {@code
   * String}, {@code byte[]}, {@code UUID}, {@code LocalDate}, {@code LocalTime}, {@code
   * LocalDateTime}, {@code Instant}, {@code OffsetDateTime}, {@code ZonedDateTime}, {@code
   * Duration} or {@code Period}. A time keeps every nanosecond, and the JVM's time zone plays no
   * part.
   *
   * @throws IllegalArgumentException for another class, or a value outside the range of its type
   */
  public static Literal literal(@Nullable Object value) {
    if (value == null) {
      return Literal.of(ColumnType.NULL, null);
    } else if (value instanceof Boolean) {
      return Literal.of(ColumnType.BOOLEAN, value);
    } else if (value instanceof Byte) {
      return Literal.of(ColumnType.BYTE, value);
    } else if (value instanceof Short) {
      return Literal.of(ColumnType.SHORT, value);
    } else if (value instanceof Integer) {
      return Literal.of(ColumnType.INTEGER, value);
    } else if (value instanceof Long) {
      return Literal.of(ColumnType.LONG, value);
    } else if (value instanceof Float) {
      return Literal.of(ColumnType.FLOAT, value);
    } else if (value instanceof Double) {
      return Literal.of(ColumnType.DOUBLE, value);
    } else if (value instanceof BigDecimal number) {
      return decimal(number);
    } else if (value instanceof BigInteger number) {
      return decimal(new BigDecimal(number));
    } else if (value instanceof String) {
      return Literal.of(ColumnType.STRING, value);
    } else if (value instanceof byte[]) {
      return Literal.of(ColumnType.BINARY, value);
    } else if (value instanceof UUID) {
      return Literal.of(ColumnType.UUID, value);
    }
    try {
      return temporal(value);
    } catch (ArithmeticException e) {
      throw new IllegalArgumentException(value + " is outside the range of its SQL type", e);
    }
  }

  /** Returns the AND of the conditions, which is true if there are none. */
  public static Predicate and(Expression... conditions) {
    return and(List.of(conditions));
  }

  /** Returns the AND of the conditions, which is true if there are none. */
  public static Predicate and(List<? extends Expression> conditions) {
    return Predicate.from(
        conditions.isEmpty() ? literal(true) : Predicate.join(Operator.AND, conditions));
  }

  /** Returns the OR of the conditions, which is false if there are none. */
  public static Predicate or(Expression... conditions) {
    return or(List.of(conditions));
  }

  /** Returns the OR of the conditions, which is false if there are none. */
  public static Predicate or(List<? extends Expression> conditions) {
    return Predicate.from(
        conditions.isEmpty() ? literal(false) : Predicate.join(Operator.OR, conditions));
  }

  /** Returns the opposite of a condition, which is null where the condition is null. */
  public static Predicate not(Expression condition) {
    return Predicate.of(Operator.NOT, condition);
  }

  private static Literal decimal(BigDecimal number) {
    BigDecimal value =
        digits(number) > ColumnType.Decimal.MAX_PRECISION ? number.stripTrailingZeros() : number;
    if (digits(value) > MAX_DIGITS) {
      throw new IllegalArgumentException(
          number + " has more than the " + MAX_DIGITS + " digits of a decimal");
    }
    int precision = (int) digits(value);
    int bits = precision > ColumnType.Decimal.MAX_PRECISION ? 256 : 128;
    return Literal.of(
        ColumnType.of(new ArrowType.Decimal(precision, Math.max(value.scale(), 0), bits)), value);
  }

  private static long digits(BigDecimal number) {
    return Math.max((long) number.precision() - number.scale(), 0) + Math.max(number.scale(), 0);
  }

  private static Literal temporal(Object value) {
    if (value instanceof LocalDate date) {
      return Literal.date(Math.toIntExact(date.toEpochDay()));
    } else if (value instanceof LocalTime time) {
      return Literal.of(TIME_OF_DAY, time.toNanoOfDay());
    } else if (value instanceof LocalDateTime time) {
      Instant inUtc = time.toInstant(ZoneOffset.UTC);
      return time(ColumnType.TIMESTAMP_NTZ, inUtc.getEpochSecond(), inUtc.getNano());
    } else if (value instanceof Instant time) {
      return time(ColumnType.TIMESTAMP, time.getEpochSecond(), time.getNano());
    } else if (value instanceof OffsetDateTime time) {
      return temporal(time.toInstant());
    } else if (value instanceof ZonedDateTime time) {
      return temporal(time.toInstant());
    } else if (value instanceof Duration time) {
      return time(DAY_TO_SECOND, time.getSeconds(), time.getNano());
    } else if (value instanceof Period period) {
      if (!period.withYears(0).withMonths(0).isZero()) {
        throw new IllegalArgumentException(
            "A year-month interval has no days but found " + period + "; use a Duration");
      }
      return Literal.of(YEAR_TO_MONTH, Math.toIntExact(period.toTotalMonths()));
    }
    throw new IllegalArgumentException(
        "A %s cannot be a literal; use a Boolean, a number, a String, a byte[], a UUID or a java.time value"
            .formatted(value.getClass().getTypeName()));
  }

  private static Literal time(ColumnType type, long seconds, int nanoseconds) {
    BigInteger microseconds =
        BigInteger.valueOf(seconds)
            .multiply(BigInteger.valueOf(1_000_000))
            .add(BigInteger.valueOf(nanoseconds / 1000));
    return microseconds.bitLength() < Long.SIZE
        ? Literal.of(type, microseconds.longValue()).withExtraNanoseconds(nanoseconds % 1000)
        : Literal.of(requireNonNull(IN_SECONDS.get(type)), seconds)
            .withExtraNanoseconds(nanoseconds);
  }
}
