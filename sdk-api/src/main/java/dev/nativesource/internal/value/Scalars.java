package dev.nativesource.internal.value;

import static dev.nativesource.internal.binding.TimeUnits.NANOSECONDS_PER_SECOND;
import static java.time.ZoneOffset.UTC;

import dev.nativesource.internal.binding.Names;
import dev.nativesource.internal.binding.TimeUnits;
import dev.nativesource.internal.decode.DecimalConversion;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.spi.Bitmaps;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Period;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.arrow.memory.util.Float16;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.vector.PeriodDuration;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/**
 * The getters of values that are neither null nor nested. Each method returns null unless the class
 * holds the column's type exactly.
 */
final class Scalars {
  private static final int UUID_BYTES = 16;

  /** How many bits of a signed integer each class holds, and how many decimal digits. */
  private record Capacity(int bits, int digits) {}

  private static final Map<Class<?>, Capacity> CAPACITIES =
      Map.of(
          Byte.class, new Capacity(8, 2),
          Short.class, new Capacity(16, 4),
          Integer.class, new Capacity(32, 9),
          Long.class, new Capacity(64, 18),
          Float.class, new Capacity(25, 7),
          Double.class, new Capacity(54, 15));

  /** Makes a value from a count of time. */
  private interface Temporal {
    Object of(long seconds, int nanoseconds);
  }

  private Scalars() {}

  /** Returns the class of a column's values where the caller names none. */
  static Class<?> naturalClass(ColumnType type) {
    ArrowType arrow = type.arrowType();
    return switch (arrow.getTypeID()) {
      case Bool -> Boolean.class;
      case Int ->
          switch (type.kind()) {
            case BYTE -> Byte.class;
            case SHORT -> Short.class;
            case INTEGER -> Integer.class;
            default -> Long.class;
          };
      case FloatingPoint -> type.equals(ColumnType.DOUBLE) ? Double.class : Float.class;
      case Decimal -> BigDecimal.class;
      case Utf8 -> String.class;
      case Binary, FixedSizeBinary -> type.equals(ColumnType.UUID) ? UUID.class : byte[].class;
      case Date -> LocalDate.class;
      case Time -> LocalTime.class;
      case Timestamp ->
          ((ArrowType.Timestamp) arrow).getTimezone() == null ? LocalDateTime.class : Instant.class;
      case Duration -> Duration.class;
      case Interval ->
          type.equals(ColumnType.CALENDAR_INTERVAL) ? PeriodDuration.class : Period.class;
      case List, FixedSizeList -> List.class;
      case Map, Struct -> Map.class;
      default -> Void.class;
    };
  }

  /** Reads a boolean, or a whole number that a boxed class holds. */
  static Getter.@Nullable OfLong ofLong(ColumnType type, Class<?> wanted) {
    if (wanted == Boolean.class && type.equals(ColumnType.BOOLEAN)) {
      return (cells, row) -> Bitmaps.get(cells.values, row) ? 1 : 0;
    }
    Capacity capacity = CAPACITIES.get(wanted);
    if (capacity == null) {
      return null;
    }
    if (type instanceof ColumnType.Decimal decimal) {
      return decimal.scale() == 0 && decimal.precision() <= capacity.digits
          ? wholeDecimal(Math.round(Math.pow(10, decimal.precision())))
          : null;
    }
    return type.arrowType() instanceof ArrowType.Int it && it.getBitWidth() <= capacity.bits
        ? integer(it.getBitWidth())
        : null;
  }

  /** Reads a number as a {@code Float} or a {@code Double}. */
  static Getter.@Nullable OfDouble ofDouble(ColumnType type, Class<?> wanted) {
    if (type.arrowType() instanceof ArrowType.FloatingPoint floats) {
      return switch (floats.getPrecision()) {
        case HALF -> (cells, row) -> Float16.toFloat(MemoryUtil.getShort(cells.values + 2L * row));
        case SINGLE -> (cells, row) -> Float.intBitsToFloat(cells.intAt(row));
        case DOUBLE ->
            wanted == Float.class
                ? null
                : (cells, row) -> Double.longBitsToDouble(cells.longAt(row));
      };
    }
    Getter.OfLong whole = ofLong(type, wanted);
    return whole == null ? null : (cells, row) -> (double) whole.get(cells, row);
  }

  /** Reads a value of any class that is not primitive. */
  static @Nullable Getter of(ColumnType type, Class<?> wanted) {
    if (wanted == Boolean.class || CAPACITIES.containsKey(wanted)) {
      return boxed(type, wanted);
    }
    ArrowType arrow = type.arrowType();
    if (wanted == BigDecimal.class || wanted == BigInteger.class) {
      return exact(arrow, wanted == BigInteger.class);
    }
    if (arrow instanceof ArrowType.FixedSizeBinary fixed) {
      return fixedBytes(fixed.getByteWidth(), wanted);
    }
    if (arrow instanceof ArrowType.Utf8 && wanted.isEnum()) {
      return constant(wanted);
    }
    if (wanted == byte[].class && naturalClass(type) == String.class) {
      return Scalars::bytes;
    }
    if (wanted != naturalClass(type)) {
      return null;
    }
    return switch (arrow.getTypeID()) {
      case Utf8 -> Cells::string;
      case Binary -> Scalars::bytes;
      case Date -> (cells, row) -> cells.dates().get(cells.intAt(row));
      case Time -> temporal(type, (s, n) -> LocalTime.ofSecondOfDay(s).withNano(n));
      case Duration -> elapsed(type);
      case Timestamp ->
          wanted == Instant.class
              ? temporal(type, Instant::ofEpochSecond)
              : temporal(type, (s, n) -> LocalDateTime.ofEpochSecond(s, n, UTC));
      case Interval ->
          wanted == Period.class
              ? (cells, row) -> Period.ofMonths(cells.intAt(row)).normalized()
              : Scalars::calendarInterval;
      default -> null;
    };
  }

  /** Reads a timestamp, a time or a duration as a count of its unit. */
  static Getter.@Nullable OfLong count(ColumnType type) {
    return switch (type.arrowType().getTypeID()) {
      case Time -> integer(((ArrowType.Time) type.arrowType()).getBitWidth());
      case Timestamp, Duration -> integer(Long.SIZE);
      default -> null;
    };
  }

  /** Reads such a count as a {@code Duration}, which holds every one. */
  static @Nullable Getter elapsed(ColumnType type) {
    return temporal(type, Duration::ofSeconds);
  }

  private static @Nullable Getter temporal(ColumnType type, Temporal temporal) {
    Getter.OfLong counts = count(type);
    long unit = TimeUnits.nanosecondsIn(type);
    long perSecond = NANOSECONDS_PER_SECOND / unit;
    if (counts == null) {
      return null;
    }
    return (cells, row) -> {
      long count = counts.get(cells, row);
      try {
        return temporal.of(
            Math.floorDiv(count, perSecond), (int) (Math.floorMod(count, perSecond) * unit));
      } catch (DateTimeException e) {
        throw cells.path.invalid(
            "has the value %d, which is out of range for a %s"
                .formatted(count, naturalClass(type).getSimpleName()));
      }
    };
  }

  private static @Nullable Getter boxed(ColumnType type, Class<?> wanted) {
    if (wanted == Double.class || wanted == Float.class) {
      Getter.OfDouble real = ofDouble(type, wanted);
      if (real == null) {
        return null;
      }
      return wanted == Double.class ? real::get : (cells, row) -> (float) real.get(cells, row);
    }
    Getter.OfLong whole = ofLong(type, wanted);
    if (whole == null) {
      return null;
    } else if (wanted == Boolean.class) {
      return (cells, row) -> whole.get(cells, row) != 0;
    } else if (wanted == Byte.class) {
      return (cells, row) -> (byte) whole.get(cells, row);
    } else if (wanted == Short.class) {
      return (cells, row) -> (short) whole.get(cells, row);
    }
    return wanted == Long.class ? whole::get : (cells, row) -> (int) whole.get(cells, row);
  }

  private static Getter.OfLong integer(int bits) {
    return switch (bits) {
      case Byte.SIZE -> (cells, row) -> MemoryUtil.getByte(cells.values + row);
      case Short.SIZE -> (cells, row) -> MemoryUtil.getShort(cells.values + 2L * row);
      case Integer.SIZE -> Cells::intAt;
      default -> Cells::longAt;
    };
  }

  /** A source may send more digits than its type has, and a narrow integer would lose them. */
  private static Getter.OfLong wholeDecimal(long bound) {
    return (cells, row) -> {
      long low = cells.longAt(2L * row);
      if (cells.longAt(2L * row + 1) != low >> 63 || low >= bound || low <= -bound) {
        throw cells.path.invalid("has a value with more digits than " + cells.path.type());
      }
      return low;
    };
  }

  private static @Nullable Getter exact(ArrowType type, boolean whole) {
    if (type instanceof ArrowType.Int it) {
      Getter.OfLong integer = integer(it.getBitWidth());
      return whole
          ? (cells, row) -> BigInteger.valueOf(integer.get(cells, row))
          : (cells, row) -> BigDecimal.valueOf(integer.get(cells, row));
    }
    if (!(type instanceof ArrowType.Decimal decimal)) {
      return null;
    }
    int scale = decimal.getScale();
    int width = decimal.getBitWidth() / Byte.SIZE;
    if (whole) {
      return scale == 0 ? (cells, row) -> unscaled(cells, row, width) : null;
    }
    return (cells, row) -> {
      if (width == 2 * Long.BYTES) {
        long low = cells.longAt(2L * row);
        if (cells.longAt(2L * row + 1) == low >> 63) {
          return cells.decimals(scale).get(low);
        }
      }
      return new BigDecimal(unscaled(cells, row, width), scale);
    };
  }

  private static BigInteger unscaled(Cells cells, int row, int width) {
    return DecimalConversion.read(cells.values + (long) width * row, width);
  }

  private static byte[] bytes(Cells cells, int row) {
    return cells.bytes(cells.start(row), cells.size(row));
  }

  private static @Nullable Getter fixedBytes(int width, Class<?> wanted) {
    if (wanted == UUID.class && width == UUID_BYTES) {
      return (cells, row) ->
          new UUID(
              Long.reverseBytes(cells.longAt(2L * row)),
              Long.reverseBytes(cells.longAt(2L * row + 1)));
    }
    return wanted == byte[].class ? (cells, row) -> cells.bytes((long) width * row, width) : null;
  }

  private static Getter constant(Class<?> type) {
    Map<String, Object> constants = new HashMap<>();
    for (Object constant : type.getEnumConstants()) {
      constants.put(((Enum<?>) constant).name(), constant);
    }
    return (cells, row) -> {
      String name = cells.string(row);
      Object constant = constants.get(name);
      if (constant == null) {
        throw cells.path.invalid(
            "has the value '%.100s', which is no constant of %s: %.500s"
                .formatted(
                    Names.printable(name),
                    type.getSimpleName(),
                    Arrays.stream(type.getEnumConstants())
                        .map(it -> ((Enum<?>) it).name())
                        .toList()));
      }
      return constant;
    };
  }

  private static PeriodDuration calendarInterval(Cells cells, int row) {
    long monthsAndDays = cells.longAt(2L * row);
    return new PeriodDuration(
        Period.of(0, (int) monthsAndDays, (int) (monthsAndDays >> Integer.SIZE)),
        Duration.ofNanos(cells.longAt(2L * row + 1)));
  }
}
