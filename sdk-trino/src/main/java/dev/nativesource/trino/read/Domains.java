package dev.nativesource.trino.read;

import static io.trino.spi.type.Timestamps.PICOSECONDS_PER_NANOSECOND;

import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.predicate.Literal;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.predicate.Predicates;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.trino.block.Times;
import dev.nativesource.trino.catalog.TableColumn;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.type.Int128;
import io.trino.spi.type.LongTimestamp;
import io.trino.spi.type.LongTimestampWithTimeZone;
import io.trino.spi.type.UuidType;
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

  /** Returns whether {@link #toPredicate} keeps every row that Trino would keep. */
  static boolean canPush(TableColumn column, Domain domain) {
    if (column.refusal().isPresent()) {
      return false;
    }
    ColumnType type = column.column().type();
    boolean comparable =
        switch (type.kind()) {
          case BOOLEAN, BYTE, SHORT, INTEGER, LONG, FLOAT, DOUBLE, DECIMAL, BINARY -> true;
          case DATE, TIMESTAMP, TIMESTAMP_NTZ -> true;
          // These are nanoseconds, times and UUIDs. Both sides order UUIDs by their unsigned bytes.
          case ARROW, EXTENSION -> true;
          // Trino orders strings by their UTF-8 bytes, as the contract does.
          case STRING -> bounds(domain).allMatch(Domains::isUtf8);
          default -> false;
        };
    return comparable
        && ranges(domain).stream().filter(range -> !range.isSingleValue()).count() <= MOST_RANGES;
  }

  /**
   * Returns whether it also keeps no other rows. That is not so for floating point: NaN is in none
   * of Trino's ranges, and above every number in the contract.
   */
  static boolean isExact(TableColumn column, Domain domain) {
    ColumnType type = column.column().type();
    return canPush(column, domain)
        && !type.equals(ColumnType.FLOAT)
        && !type.equals(ColumnType.DOUBLE);
  }

  static Predicate toPredicate(Column column, Domain domain) {
    ColumnReference value = Predicates.column(column.name());
    List<Predicate> alternatives = new ArrayList<>();
    List<Literal> singles = new ArrayList<>();
    for (Range range : ranges(domain)) {
      if (range.isSingleValue()) {
        singles.add(literal(column.type(), range.getSingleValue()));
      } else {
        alternatives.add(within(value, column.type(), range));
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

  private static Predicate within(ColumnReference value, ColumnType type, Range range) {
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

  private static Literal literal(ColumnType type, Object value) {
    return type instanceof ColumnType.Arrow || type instanceof ColumnType.Extension
        ? Predicates.literal(toJava(value))
        : basicLiteral(type, value);
  }

  /** A bound may lie beyond 64 bits of nanoseconds, and the SDK compares Java's values exactly. */
  private static Object toJava(Object value) {
    return switch (value) {
      case LongTimestampWithTimeZone instant -> Times.toInstant(instant);
      case LongTimestamp local -> LocalDateTime.ofInstant(Times.toInstant(local), ZoneOffset.UTC);
      case Long picoseconds -> LocalTime.ofNanoOfDay(picoseconds / PICOSECONDS_PER_NANOSECOND);
      default -> UuidType.trinoUuidToJavaUuid((Slice) value);
    };
  }

  private static Literal basicLiteral(ColumnType type, Object value) {
    Object converted =
        switch (type.kind()) {
          case BYTE -> ((Long) value).byteValue();
          case SHORT -> ((Long) value).shortValue();
          case INTEGER, DATE -> ((Long) value).intValue();
          case FLOAT -> Float.intBitsToFloat(((Long) value).intValue());
          case DECIMAL ->
              new BigDecimal(
                  value instanceof Int128 wide
                      ? wide.toBigInteger()
                      : BigInteger.valueOf((Long) value),
                  ((ColumnType.Decimal) type).scale());
          case STRING -> ((Slice) value).toStringUtf8();
          case BINARY -> ((Slice) value).getBytes();
          case TIMESTAMP -> Times.toMicroseconds((LongTimestampWithTimeZone) value);
          default -> value;
        };
    return Literal.of(type, converted);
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
