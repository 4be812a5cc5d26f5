package dev.nativesource.internal.binding;

import dev.nativesource.schema.ColumnType;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/** A family of types whose values compare with each other, by Spark's ANSI type coercion. */
public enum Domain {
  /** The null type, which joins any other domain. */
  NULL,
  BOOLEAN,
  /** Integers and decimals, compared without rounding. */
  EXACT,
  /** Numbers of any type, compared as doubles. */
  FLOATING,
  STRING,
  /** Binaries of any or of a fixed size, and UUIDs. */
  BINARY,
  /** Dates and timestamps without a zone. A date stands for its midnight. */
  LOCAL_TIME,
  /** Kept apart from local times, since comparing the two would take a time zone. */
  INSTANT,
  TIME_OF_DAY,
  MONTHS,
  DURATION;

  /** Returns null for a type whose values cannot be compared. */
  public static @Nullable Domain of(ColumnType type) {
    return switch (type.kind()) {
      case NULL -> NULL;
      case BOOLEAN -> BOOLEAN;
      case BYTE, SHORT, INTEGER, LONG, DECIMAL -> EXACT;
      case FLOAT, DOUBLE -> FLOATING;
      case STRING -> type.equals(ColumnType.STRING) ? STRING : null;
      case BINARY -> BINARY;
      case DATE, TIMESTAMP_NTZ -> LOCAL_TIME;
      case TIMESTAMP -> INSTANT;
      case YEAR_MONTH_INTERVAL -> MONTHS;
      case DAY_TIME_INTERVAL -> DURATION;
      case ARROW -> of(type.arrowType());
      case EXTENSION -> of(((ColumnType.Extension) type).storage());
      case CALENDAR_INTERVAL, ARRAY, MAP, STRUCT, UNSUPPORTED -> null;
    };
  }

  private static @Nullable Domain of(ArrowType type) {
    return switch (type.getTypeID()) {
      case Decimal -> EXACT;
      case FloatingPoint -> FLOATING;
      case FixedSizeBinary -> BINARY;
      case Timestamp -> ((ArrowType.Timestamp) type).getTimezone() == null ? LOCAL_TIME : INSTANT;
      case Time -> TIME_OF_DAY;
      case Duration -> DURATION;
      default -> null;
    };
  }

  /** Returns whether the values are counts of one of the {@link TimeUnits}. */
  public boolean isTime() {
    return this == LOCAL_TIME || this == INSTANT || this == TIME_OF_DAY || this == DURATION;
  }

  public boolean isBytes() {
    return this == STRING || this == BINARY;
  }

  /** Returns the domain in which values of both compare, or null if there is none. */
  public @Nullable Domain with(Domain other) {
    if (this == other || other == NULL || (this == FLOATING && other == EXACT)) {
      return this;
    }
    return this == NULL || (this == EXACT && other == FLOATING) ? other : null;
  }
}
