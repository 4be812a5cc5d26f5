package dev.nativesource.schema;

import java.util.List;
import java.util.Objects;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.IntervalUnit;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Says which Arrow types are types of their own, and which basic type is nearest to each. */
final class ArrowTypes {
  static final int MAX_DECIMAL_DIGITS = 76;
  private static final int UINT64_DIGITS = 20;

  private ArrowTypes() {}

  /** Returns the type that holds every value of an Arrow type without children. */
  static ColumnType of(ArrowType given) {
    ArrowType type = given instanceof ArrowType.Decimal decimal ? plain(decimal) : given;
    String format = ArrowFormats.format(type);
    if (format.isEmpty()) {
      return ColumnType.UNSUPPORTED;
    }
    return isKept(type) ? new ColumnType.Arrow(format, List.of()) : basic(type);
  }

  /**
   * Returns whether a type is a {@link ColumnType.Arrow}. A fixed size of 0 is only an encoding,
   * because Arrow's vectors divide by the size.
   */
  static boolean isKept(ArrowType type) {
    return switch (type.getTypeID()) {
      case Time -> true;
      case Timestamp -> {
        var timestamp = (ArrowType.Timestamp) type;
        yield timestamp.getUnit() != TimeUnit.MICROSECOND
            || !List.of("", "UTC").contains(zone(timestamp));
      }
      case Duration -> ((ArrowType.Duration) type).getUnit() != TimeUnit.MICROSECOND;
      case FloatingPoint ->
          ((ArrowType.FloatingPoint) type).getPrecision() == FloatingPointPrecision.HALF;
      case FixedSizeBinary -> ((ArrowType.FixedSizeBinary) type).getByteWidth() > 0;
      case FixedSizeList -> ((ArrowType.FixedSizeList) type).getListSize() > 0;
      case Decimal -> {
        var decimal = (ArrowType.Decimal) type;
        yield decimal.getPrecision() > ColumnType.Decimal.MAX_PRECISION
            && decimal.getPrecision() <= MAX_DECIMAL_DIGITS
            && decimal.equals(plain(decimal));
      }
      default -> false;
    };
  }

  /** Returns the basic form of a type without children. */
  static ColumnType basic(ArrowType type) {
    return switch (type.getTypeID()) {
      case Null -> ColumnType.NULL;
      case Bool -> ColumnType.BOOLEAN;
      case Int -> integer((ArrowType.Int) type);
      case FloatingPoint ->
          ((ArrowType.FloatingPoint) type).getPrecision() == FloatingPointPrecision.DOUBLE
              ? ColumnType.DOUBLE
              : ColumnType.FLOAT;
      case Decimal -> {
        var decimal = (ArrowType.Decimal) type;
        yield decimal.getPrecision() > ColumnType.Decimal.MAX_PRECISION
            ? ColumnType.UNSUPPORTED
            : new ColumnType.Decimal(decimal.getPrecision(), decimal.getScale());
      }
      case Utf8, LargeUtf8, Utf8View -> ColumnType.STRING;
      case Binary, LargeBinary, BinaryView, FixedSizeBinary -> ColumnType.BINARY;
      case Date -> ColumnType.DATE;
      case Timestamp ->
          zone((ArrowType.Timestamp) type).isEmpty()
              ? ColumnType.TIMESTAMP_NTZ
              : ColumnType.TIMESTAMP;
      case Duration -> new ColumnType.DayTimeInterval(0, 3);
      case Interval ->
          ((ArrowType.Interval) type).getUnit() == IntervalUnit.YEAR_MONTH
              ? new ColumnType.YearMonthInterval(0, 1)
              : ColumnType.CALENDAR_INTERVAL;
      default -> ColumnType.UNSUPPORTED;
    };
  }

  /** Returns the empty string for a timestamp without a zone. */
  static String zone(ArrowType.Timestamp type) {
    return Objects.toString(type.getTimezone(), "");
  }

  private static ColumnType integer(ArrowType.Int type) {
    return switch (type.getIsSigned() ? type.getBitWidth() : 2 * type.getBitWidth()) {
      case 8 -> ColumnType.BYTE;
      case 16 -> ColumnType.SHORT;
      case 32 -> ColumnType.INTEGER;
      case 64 -> ColumnType.LONG;
      default -> new ColumnType.Decimal(UINT64_DIGITS, 0);
    };
  }

  /** Returns a decimal for the same values whose scale is from 0 to its precision. */
  private static ArrowType.Decimal plain(ArrowType.Decimal type) {
    int scale = Math.max(0, type.getScale());
    int precision = Math.max(0, type.getPrecision() - type.getScale()) + scale;
    return new ArrowType.Decimal(
        precision, scale, precision > ColumnType.Decimal.MAX_PRECISION ? 256 : 128);
  }
}
