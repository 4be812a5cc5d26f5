package dev.nativesource.trino.read;

import static io.trino.spi.type.Timestamps.PICOSECONDS_PER_NANOSECOND;

import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.predicate.Literal;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.predicate.Predicates;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.trino.block.Times;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.type.BigintType;
import io.trino.spi.type.BooleanType;
import io.trino.spi.type.DateType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.Int128;
import io.trino.spi.type.IntegerType;
import io.trino.spi.type.LongTimestamp;
import io.trino.spi.type.LongTimestampWithTimeZone;
import io.trino.spi.type.RealType;
import io.trino.spi.type.SmallintType;
import io.trino.spi.type.TimeType;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.TinyintType;
import io.trino.spi.type.Type;
import io.trino.spi.type.UuidType;
import io.trino.spi.type.VarbinaryType;
import io.trino.spi.type.VarcharType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Turns the values that Trino allows in a column into a predicate. */
final class Domains {
  /** Each range costs a pass over a batch, while single values share one hashed IN. */
  private static final int MOST_RANGES = 100;

  private Domains() {}

  /** Returns whether both sides order a type's values alike, apart from NaN. */
  static boolean isComparable(Type type) {
    return switch (type) {
      case BooleanType _, TinyintType _, SmallintType _, IntegerType _, BigintType _ -> true;
      case RealType _, DoubleType _, DecimalType _ -> true;
      case DateType _, TimeType _, TimestampType _, TimestampWithTimeZoneType _ -> true;
      // Both sides order these by their unsigned bytes, which for strings are UTF-8.
      case VarcharType _, VarbinaryType _, UuidType _ -> true;
      default -> false;
    };
  }

  static boolean isFloating(Type type) {
    return type instanceof RealType || type instanceof DoubleType;
  }

  /** Returns whether {@link #toPredicate} keeps every row that Trino would keep. */
  static boolean canPush(Domain domain) {
    return isComparable(domain.getType())
        && (!(domain.getType() instanceof VarcharType) || bounds(domain).allMatch(Domains::isUtf8))
        && ranges(domain).stream().filter(range -> !range.isSingleValue()).count() <= MOST_RANGES;
  }

  /**
   * Returns whether it also keeps no other rows. That is not so for floating point: NaN is in none
   * of Trino's ranges, and above every number in the contract.
   */
  static boolean isExact(Domain domain) {
    return canPush(domain) && !isFloating(domain.getType());
  }

  static Predicate toPredicate(ColumnReference value, Domain domain) {
    List<Predicate> alternatives = new ArrayList<>();
    List<Literal> singles = new ArrayList<>();
    for (Range range : ranges(domain)) {
      if (range.isSingleValue()) {
        singles.add(literal(domain.getType(), range.getSingleValue()));
      } else {
        alternatives.add(within(value, domain.getType(), range));
      }
    }
    if (!singles.isEmpty()) {
      alternatives.add(singles.size() == 1 ? value.equalTo(singles.getFirst()) : value.in(singles));
    }
    if (domain.isNullAllowed()) {
      alternatives.add(value.isNull());
    }
    return Predicates.or(alternatives);
  }

  private static Predicate within(ColumnReference value, Type type, Range range) {
    List<Predicate> ends = new ArrayList<>();
    if (!range.isLowUnbounded()) {
      Literal low = literal(type, range.getLowBoundedValue());
      ends.add(range.isLowInclusive() ? value.greaterThanOrEqualTo(low) : value.greaterThan(low));
    }
    if (!range.isHighUnbounded()) {
      Literal high = literal(type, range.getHighBoundedValue());
      ends.add(range.isHighInclusive() ? value.lessThanOrEqualTo(high) : value.lessThan(high));
    }
    return ends.isEmpty() ? value.isNotNull() : Predicates.and(ends);
  }

  /** A bound may lie beyond 64 bits of nanoseconds, and the SDK compares Java's values exactly. */
  private static Literal literal(Type type, Object value) {
    return switch (type) {
      case BooleanType _ -> Literal.of(ColumnType.BOOLEAN, value);
      case TinyintType _ -> Literal.of(ColumnType.BYTE, ((Long) value).byteValue());
      case SmallintType _ -> Literal.of(ColumnType.SHORT, ((Long) value).shortValue());
      case IntegerType _ -> Literal.of(ColumnType.INTEGER, ((Long) value).intValue());
      case BigintType _ -> Literal.of(ColumnType.LONG, value);
      case RealType _ ->
          Literal.of(ColumnType.FLOAT, Float.intBitsToFloat(((Long) value).intValue()));
      case DoubleType _ -> Literal.of(ColumnType.DOUBLE, value);
      case DecimalType decimal ->
          Literal.of(
              new ColumnType.Decimal(decimal.getPrecision(), decimal.getScale()),
              new BigDecimal(
                  value instanceof Int128 wide
                      ? wide.toBigInteger()
                      : BigInteger.valueOf((Long) value),
                  decimal.getScale()));
      case VarcharType _ -> Literal.of(ColumnType.STRING, ((Slice) value).toStringUtf8());
      case VarbinaryType _ -> Literal.of(ColumnType.BINARY, ((Slice) value).getBytes());
      case UuidType _ -> Predicates.literal(UuidType.trinoUuidToJavaUuid((Slice) value));
      case DateType _ -> Literal.of(ColumnType.DATE, ((Long) value).intValue());
      case TimeType _ ->
          Predicates.literal(LocalTime.ofNanoOfDay((Long) value / PICOSECONDS_PER_NANOSECOND));
      case TimestampType _ ->
          value instanceof LongTimestamp local
              ? Predicates.literal(LocalDateTime.ofInstant(Times.toInstant(local), ZoneOffset.UTC))
              : Literal.of(ColumnType.TIMESTAMP_NTZ, value);
      default -> {
        var instant = (LongTimestampWithTimeZone) value;
        yield type.equals(TimestampWithTimeZoneType.TIMESTAMP_TZ_MICROS)
            ? Literal.of(ColumnType.TIMESTAMP, Times.toMicroseconds(instant))
            : Predicates.literal(Times.toInstant(instant));
      }
    };
  }

  private static List<Range> ranges(Domain domain) {
    return domain.getValues().getRanges().getOrderedRanges();
  }

  private static Stream<Object> bounds(Domain domain) {
    return ranges(domain).stream()
        .flatMap(
            range -> Stream.concat(range.getLowValue().stream(), range.getHighValue().stream()));
  }

  /** A varchar can hold any bytes, and decoding the invalid ones would change the comparison. */
  private static boolean isUtf8(Object value) {
    return Slices.utf8Slice(((Slice) value).toStringUtf8()).equals(value);
  }
}
