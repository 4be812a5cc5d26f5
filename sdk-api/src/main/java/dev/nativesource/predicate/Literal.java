package dev.nativesource.predicate;

import dev.nativesource.internal.binding.ComparedTypes;
import dev.nativesource.internal.binding.Domain;
import dev.nativesource.internal.binding.TimeUnits;
import dev.nativesource.schema.ColumnType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Objects;
import java.util.UUID;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/**
 * A constant with its type. An immutable value. {@link Predicates#literal} makes one from an
 * ordinary Java value; the factories here take what engines hold.
 */
public final class Literal implements Expression {
  private final ColumnType type;
  private final @Nullable Object value;
  private final int extraNanoseconds;

  private Literal(ColumnType type, @Nullable Object value) {
    this(type, value, 0);
  }

  private Literal(ColumnType type, @Nullable Object value, int extraNanoseconds) {
    this.type = type;
    this.value = value;
    this.extraNanoseconds = extraNanoseconds;
  }

  /**
   * Returns a literal for a value of a column of this type. The literal has exactly that type, with
   * these exceptions: a timestamp's zone becomes UTC, {@code float16} becomes {@code float}, {@code
   * binary(N)} becomes {@code binary}, and an extension type other than UUID becomes its storage.
   *
   * @param value null, or an instance of the class that {@link #value} gives for the type
   * @throws IllegalArgumentException if the type has no literals, or does not hold the value
   */
  public static Literal of(ColumnType type, @Nullable Object value) {
    return checked(ComparedTypes.ofLiterals(type), value);
  }

  private static Literal checked(ColumnType type, @Nullable Object value) {
    Class<?> expected = valueClass(type);
    if (value == null) {
      return new Literal(type, null);
    }
    if (!expected.isInstance(value)) {
      throw new IllegalArgumentException(
          "A literal of type %s needs a %s but found a %s"
              .formatted(type, expected.getSimpleName(), value.getClass().getName()));
    }
    if (value instanceof BigDecimal number) {
      BigDecimal fitted = Casts.fit(number, (ArrowType.Decimal) type.arrowType());
      if (fitted == null) {
        throw new IllegalArgumentException(number + " does not fit in " + type);
      }
      return new Literal(type, fitted);
    }
    if (value instanceof Long count
        && Domain.of(type) == Domain.TIME_OF_DAY
        && (count < 0 || count > TimeUnits.NANOSECONDS_PER_DAY / TimeUnits.nanosecondsIn(type))) {
      throw new IllegalArgumentException(count + " is outside the day of a " + type);
    }
    // Encoding would turn half a surrogate pair into a question mark, which matches other rows.
    if (value instanceof String text
        && text.codePoints().anyMatch(c -> Character.getType(c) == Character.SURROGATE)) {
      throw new IllegalArgumentException(
          "The string " + Sql.string(text) + " has an unpaired surrogate, so it has no UTF-8 form");
    }
    return new Literal(type, value instanceof byte[] bytes ? bytes.clone() : value);
  }

  /** Returns a date from its days since 1970-01-01. */
  public static Literal date(int days) {
    return new Literal(ColumnType.DATE, days);
  }

  /** Returns an instant from its microseconds since 1970-01-01T00:00Z. */
  public static Literal timestamp(long microseconds) {
    return new Literal(ColumnType.TIMESTAMP, microseconds);
  }

  /** Returns a date and time without a zone from its microseconds since 1970-01-01T00:00. */
  public static Literal timestampNtz(long microseconds) {
    return new Literal(ColumnType.TIMESTAMP_NTZ, microseconds);
  }

  public ColumnType type() {
    return type;
  }

  /**
   * Returns null, a boxed primitive, a {@code BigDecimal} with the type's scale, a {@code String},
   * a {@code UUID} or a new {@code byte[]}. Dates and year-month intervals are an {@code Integer}
   * of days or months. Timestamps, times, durations and day-time intervals are a {@code Long} of
   * their type's unit.
   */
  public @Nullable Object value() {
    return value instanceof byte[] bytes ? bytes.clone() : value;
  }

  /**
   * Returns by how much a time is later than its {@link #value}, which is less than its type's
   * unit. In a {@linkplain Predicate#bind bound} comparison of a column with literals, this is 0.
   */
  public int extraNanoseconds() {
    return extraNanoseconds;
  }

  Literal withExtraNanoseconds(int nanoseconds) {
    if (value == null || nanoseconds < 0 || nanoseconds >= TimeUnits.nanosecondsIn(type)) {
      throw new IllegalArgumentException(
          "%s of type %s cannot have %d extra nanoseconds".formatted(this, type, nanoseconds));
    }
    return new Literal(type, value, nanoseconds);
  }

  /** Returns the exact value of a date, timestamp, time or duration that is not null. */
  BigInteger nanoseconds() {
    long count = ((Number) Objects.requireNonNull(value)).longValue();
    return TimeUnits.toNanoseconds(type, count, extraNanoseconds);
  }

  private static Class<?> valueClass(ColumnType type) {
    Domain domain = Domain.of(type);
    if (domain == null) {
      throw new IllegalArgumentException("There are no literals of type " + type);
    }
    return switch (type.kind()) {
      case NULL -> Void.class;
      case BOOLEAN -> Boolean.class;
      case BYTE -> Byte.class;
      case SHORT -> Short.class;
      case INTEGER, DATE, YEAR_MONTH_INTERVAL -> Integer.class;
      case LONG, TIMESTAMP, TIMESTAMP_NTZ, DAY_TIME_INTERVAL -> Long.class;
      case FLOAT -> Float.class;
      case DOUBLE -> Double.class;
      case DECIMAL -> BigDecimal.class;
      case STRING -> String.class;
      case BINARY -> byte[].class;
      case ARROW -> domain == Domain.EXACT ? BigDecimal.class : Long.class;
      case EXTENSION -> UUID.class;
      case CALENDAR_INTERVAL, ARRAY, MAP, STRUCT, UNSUPPORTED -> throw new AssertionError(type);
    };
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Literal that
        && type.equals(that.type)
        && extraNanoseconds == that.extraNanoseconds
        && Objects.deepEquals(value, that.value);
  }

  @Override
  public int hashCode() {
    return 31 * type.hashCode()
        + (value instanceof byte[] bytes ? Arrays.hashCode(bytes) : Objects.hashCode(value));
  }

  @Override
  public String toString() {
    return Sql.literal(this);
  }
}
