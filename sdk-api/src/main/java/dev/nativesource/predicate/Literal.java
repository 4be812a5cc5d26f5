package dev.nativesource.predicate;

import dev.nativesource.schema.ColumnType;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Objects;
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
   * Returns a literal of exactly this type.
   *
   * @param value null, or an instance of the class that {@link #value} gives for the type
   * @throws IllegalArgumentException if the type has no literals, or does not hold the value
   */
  public static Literal of(ColumnType type, @Nullable Object value) {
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
      BigDecimal fitted = Casts.fit(number, (ColumnType.Decimal) type);
      if (fitted == null) {
        throw new IllegalArgumentException(number + " does not fit in " + type);
      }
      return new Literal(type, fitted);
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
   * Returns null, a boxed primitive, a {@code BigDecimal} with the type's scale, a {@code String}
   * or a new {@code byte[]}. Dates and year-month intervals are an {@code Integer} of days or
   * months. Timestamps and day-time intervals are a {@code Long} of microseconds.
   */
  public @Nullable Object value() {
    return value instanceof byte[] bytes ? bytes.clone() : value;
  }

  /**
   * Returns by how much a time is later than its {@link #value}, from 0 to 999. A predicate states
   * a comparison with such a time in whole microseconds, with the same meaning.
   */
  public int extraNanoseconds() {
    return extraNanoseconds;
  }

  Literal withExtraNanoseconds(int nanoseconds) {
    return new Literal(type, value, nanoseconds);
  }

  private static Class<?> valueClass(ColumnType type) {
    if (type instanceof ColumnType.Text && !type.equals(ColumnType.STRING)) {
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
      case CALENDAR_INTERVAL, ARRAY, MAP, STRUCT, UNSUPPORTED, ARROW, EXTENSION ->
          throw new IllegalArgumentException("There are no literals of type " + type);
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
