package dev.nativesource.internal.value;

import static dev.nativesource.internal.binding.TimeUnits.NANOSECONDS_PER_SECOND;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.ZoneOffset.UTC;
import static java.util.Map.entry;
import static java.util.Objects.requireNonNull;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.internal.binding.ComparedTypes;
import dev.nativesource.internal.binding.TimeUnits;
import dev.nativesource.predicate.Literal;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.spi.Fault;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Period;
import java.util.Map;
import java.util.UUID;
import java.util.function.ToLongFunction;
import org.apache.arrow.memory.util.Float16;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.Decimal256Vector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/** The types and the setters of values that are not nested. No setter changes a value. */
final class ScalarSetters {
  private static final Map<Class<?>, ColumnType> DEFAULT_TYPES =
      Map.ofEntries(
          entry(Boolean.class, ColumnType.BOOLEAN),
          entry(Byte.class, ColumnType.BYTE),
          entry(Short.class, ColumnType.SHORT),
          entry(Integer.class, ColumnType.INTEGER),
          entry(Long.class, ColumnType.LONG),
          entry(Float.class, ColumnType.FLOAT),
          entry(Double.class, ColumnType.DOUBLE),
          entry(BigDecimal.class, new ColumnType.Decimal(38, 18)),
          entry(BigInteger.class, new ColumnType.Decimal(38, 0)),
          entry(String.class, ColumnType.STRING),
          entry(byte[].class, ColumnType.BINARY),
          entry(UUID.class, ColumnType.UUID),
          entry(LocalDate.class, ColumnType.DATE),
          entry(LocalTime.class, ColumnType.parse("time(6)")),
          entry(Instant.class, ColumnType.TIMESTAMP),
          entry(LocalDateTime.class, ColumnType.TIMESTAMP_NTZ),
          entry(Duration.class, new ColumnType.DayTimeInterval(0, 3)),
          entry(Period.class, new ColumnType.YearMonthInterval(0, 1)));

  private ScalarSetters() {}

  /** Returns the type that a slot is written as, which its component may have named. */
  static ColumnType typeOf(Slot slot, @Nullable String storedAs) {
    ColumnType usual =
        slot.raw().isEnum() ? ColumnType.STRING : DEFAULT_TYPES.get(slot.type().boxed());
    if (usual == null) {
      throw new Fault(ErrorCode.UNSUPPORTED_TYPE, "there is no column type for " + slot);
    }
    ColumnType type = storedAs == null ? usual : parse(storedAs, slot);
    if (Scalars.naturalClass(ComparedTypes.stored(type)) != Scalars.naturalClass(usual)) {
      throw new Fault(ErrorCode.UNSUPPORTED_TYPE, slot + " cannot be stored as " + type);
    }
    return type;
  }

  private static ColumnType parse(String storedAs, Slot slot) {
    try {
      return ColumnType.parse(storedAs);
    } catch (IllegalArgumentException e) {
      throw new Fault(
          ErrorCode.UNSUPPORTED_TYPE, "the @StoredAs of " + slot + " is wrong: " + e.getMessage());
    }
  }

  /** The setter throws an {@link ArithmeticException} for a value that the type does not hold. */
  static Setter of(ColumnType type, Slot slot) {
    ArrowType arrow = type.arrowType();
    return switch (arrow.getTypeID()) {
      case Bool ->
          (vector, row, value) -> {
            ((BitVector) vector).setSafe(row, (Boolean) value ? 1 : 0);
            return 0;
          };
      case Int -> bits(value -> ((Number) value).longValue());
      case FloatingPoint ->
          switch (((ArrowType.FloatingPoint) arrow).getPrecision()) {
            case HALF -> bits(value -> half((Float) value));
            case SINGLE -> bits(value -> Float.floatToRawIntBits((Float) value));
            case DOUBLE -> bits(value -> Double.doubleToRawLongBits((Double) value));
          };
      case Decimal -> decimal(type);
      case Utf8, Binary ->
          (vector, row, value) -> {
            byte[] bytes = bytes(value, slot);
            ((BaseVariableWidthVector) vector).setSafe(row, bytes);
            return bytes.length;
          };
      case FixedSizeBinary ->
          (vector, row, value) -> {
            byte[] bytes = bytes(value, slot);
            requireExact(bytes.length == ((ArrowType.FixedSizeBinary) arrow).getByteWidth());
            ((FixedSizeBinaryVector) vector).setSafe(row, bytes);
            return 0;
          };
      case Date -> bits(value -> Math.toIntExact(((LocalDate) value).toEpochDay()));
      case Interval -> bits(value -> months((Period) value));
      default -> {
        long unit = TimeUnits.nanosecondsIn(ComparedTypes.stored(type));
        yield bits(value -> count(value, unit));
      }
    };
  }

  /** Stores as many of the low bits as the vector has. */
  private static Setter bits(ToLongFunction<Object> conversion) {
    return (vector, row, value) -> {
      long bits = conversion.applyAsLong(value);
      var fixed = (BaseFixedWidthVector) vector;
      fixed.setIndexDefined(row);
      long at = (long) fixed.getTypeWidth() * row;
      switch (fixed.getTypeWidth()) {
        case Byte.BYTES -> fixed.getDataBuffer().setByte(at, (byte) bits);
        case Short.BYTES -> fixed.getDataBuffer().setShort(at, (short) bits);
        case Integer.BYTES -> fixed.getDataBuffer().setInt(at, (int) bits);
        default -> fixed.getDataBuffer().setLong(at, bits);
      }
      return 0;
    };
  }

  private static Setter decimal(ColumnType type) {
    return (vector, row, value) -> {
      BigDecimal number = value instanceof BigInteger it ? new BigDecimal(it) : (BigDecimal) value;
      try {
        number = (BigDecimal) requireNonNull(Literal.of(type, number).value());
      } catch (IllegalArgumentException inexact) {
        requireExact(false);
      }
      if (vector instanceof DecimalVector narrow) {
        narrow.setSafe(row, number);
      } else {
        ((Decimal256Vector) vector).setSafe(row, number);
      }
      return 0;
    };
  }

  private static byte[] bytes(Object value, Slot slot) {
    if (value instanceof byte[] bytes) {
      return bytes;
    }
    if (value instanceof UUID id) {
      return ByteBuffer.allocate(2 * Long.BYTES)
          .putLong(id.getMostSignificantBits())
          .putLong(id.getLeastSignificantBits())
          .array();
    }
    String text = value instanceof Enum<?> constant ? constant.name() : (String) value;
    byte[] bytes = text.getBytes(UTF_8);
    // Java writes a question mark for half a surrogate pair.
    for (byte unit : bytes) {
      if (unit == '?') {
        if (text.equals(new String(bytes, UTF_8))) {
          break;
        }
        throw new Fault(
            ErrorCode.INVALID_ARGUMENT,
            slot.name() + " has an unpaired surrogate, so it has no UTF-8 form");
      }
    }
    return bytes;
  }

  private static short half(float value) {
    short half = Float16.toFloat16(value);
    requireExact(Float.compare(Float16.toFloat(half), value) == 0);
    return half;
  }

  private static int months(Period period) {
    requireExact(period.withYears(0).withMonths(0).isZero());
    return Math.toIntExact(period.toTotalMonths());
  }

  private static long count(Object value, long unit) {
    if (value instanceof Duration duration) {
      return count(duration.toSeconds(), duration.toNanosPart(), unit);
    }
    if (value instanceof LocalTime time) {
      return count(Duration.ofNanos(time.toNanoOfDay()), unit);
    }
    Instant instant = value instanceof LocalDateTime it ? it.toInstant(UTC) : (Instant) value;
    return count(instant.getEpochSecond(), instant.getNano(), unit);
  }

  private static long count(long seconds, int nanoseconds, long unit) {
    requireExact(nanoseconds % unit == 0);
    long perSecond = NANOSECONDS_PER_SECOND / unit;
    // The whole seconds of the smallest count would overflow on their own.
    int borrowed = seconds < 0 ? 1 : 0;
    return Math.addExact(
        Math.multiplyExact(seconds + borrowed, perSecond),
        nanoseconds / unit - borrowed * perSecond);
  }

  private static void requireExact(boolean exact) {
    if (!exact) {
      throw new ArithmeticException("inexact");
    }
  }
}
