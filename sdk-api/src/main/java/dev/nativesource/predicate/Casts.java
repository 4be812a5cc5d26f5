package dev.nativesource.predicate;

import dev.nativesource.internal.binding.ByteStrings;
import dev.nativesource.internal.binding.Domain;
import dev.nativesource.internal.binding.TimeUnits;
import dev.nativesource.schema.ColumnType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Objects;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/** Changes the types of literals without changing what a comparison with them means. */
final class Casts {
  private static final int DATE_LENGTH = "2000-01-01".length();
  private static final Pattern CANONICAL_UUID =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  private Casts() {}

  /**
   * Returns a literal of the target type that every value of that type compares with as it does
   * with this one, or null if there is none. Both types are in one {@link Domain}.
   */
  static @Nullable Literal narrow(Literal literal, ColumnType target) {
    Object value = literal.value();
    if (literal.type().equals(target)) {
      return literal;
    }
    if (value == null) {
      return Literal.of(target, null);
    }
    if (!(value instanceof Number number)) {
      return bytes(value, target);
    }
    Domain domain = Objects.requireNonNull(Domain.of(target));
    if (domain.isTime()) {
      Literal floor = floor(literal, target);
      return floor.nanoseconds().equals(literal.nanoseconds()) ? floor : null;
    }
    Object narrowed =
        switch (target.kind()) {
          case BYTE, SHORT, INTEGER, LONG -> integer(number, target);
          case DECIMAL, ARROW -> decimal(number, (ArrowType.Decimal) target.arrowType());
          case FLOAT -> {
            double wide = number.doubleValue();
            yield Double.compare((float) wide, wide) == 0 ? Float.valueOf((float) wide) : null;
          }
          case DOUBLE -> Double.valueOf(number.doubleValue());
          case YEAR_MONTH_INTERVAL -> number;
          default -> null;
        };
    return narrowed == null ? null : Literal.of(target, narrowed);
  }

  /** Returns the type's last value that is not after a time, or its first if all of them are. */
  static Literal floor(Literal time, ColumnType type) {
    BigInteger nanoseconds = time.nanoseconds();
    BigInteger unit = BigInteger.valueOf(TimeUnits.nanosecondsIn(type));
    BigInteger count = nanoseconds.subtract(nanoseconds.mod(unit)).divide(unit);
    boolean date = type.equals(ColumnType.DATE);
    BigInteger last = BigInteger.valueOf(date ? Integer.MAX_VALUE : Long.MAX_VALUE);
    long held = count.min(last).max(last.not()).longValueExact();
    return date ? Literal.date((int) held) : Literal.of(type, held);
  }

  /** Returns a number as the double that Spark would compare. */
  static Literal toDouble(Literal literal) {
    return Literal.of(
        ColumnType.DOUBLE,
        literal.value() instanceof Number number ? Double.valueOf(number.doubleValue()) : null);
  }

  /** Reads a string as the bytes, UUID or time that it is compared with, or else leaves it. */
  static Literal parse(Literal literal, ColumnType target) {
    Domain domain = Domain.of(target);
    if (!(literal.value() instanceof String text) || domain == null) {
      return literal;
    }
    try {
      Object value =
          switch (domain) {
            case BINARY -> target.equals(ColumnType.UUID) ? uuid(text) : ByteStrings.of(text);
            case INSTANT -> OffsetDateTime.parse(text.replace(' ', 'T'));
            case LOCAL_TIME ->
                target.equals(ColumnType.DATE) || text.length() == DATE_LENGTH
                    ? LocalDate.parse(text)
                    : LocalDateTime.parse(text.replace(' ', 'T'));
            case TIME_OF_DAY -> LocalTime.parse(text);
            default -> null;
          };
      return value == null ? literal : Predicates.literal(value);
    } catch (DateTimeParseException e) {
      // The binder refuses the string, with the column's name and the form that it expects.
      return literal;
    }
  }

  /** Reads the canonical form, or returns null. Java alone would also take {@code 1-2-3-4-5}. */
  static @Nullable UUID uuid(String text) {
    return CANONICAL_UUID.matcher(text).matches() ? UUID.fromString(text) : null;
  }

  /** Returns the number with the type's scale, or null if the type does not hold it exactly. */
  static @Nullable BigDecimal fit(BigDecimal number, ArrowType.Decimal type) {
    int scale = type.getScale();
    if (number.signum() == 0) {
      return BigDecimal.ZERO.setScale(scale, RoundingMode.UNNECESSARY);
    }
    boolean fits =
        (long) number.precision() - number.scale() <= type.getPrecision() - scale
            && (number.scale() <= scale || number.stripTrailingZeros().scale() <= scale);
    return fits ? number.setScale(scale, RoundingMode.UNNECESSARY) : null;
  }

  /** Turns a UUID into its bytes, or sixteen bytes into a UUID. */
  private static @Nullable Literal bytes(Object value, ColumnType target) {
    ByteBuffer bytes = ByteBuffer.wrap(ByteStrings.of(value));
    if (target.equals(ColumnType.BINARY)) {
      return Literal.of(target, bytes.array());
    }
    return bytes.remaining() == 2 * Long.BYTES
        ? Literal.of(target, new UUID(bytes.getLong(), bytes.getLong()))
        : null;
  }

  private static @Nullable Object integer(Number number, ColumnType target) {
    BigDecimal whole = decimal(number, new ArrowType.Decimal(19, 0, 128));
    if (whole == null) {
      return null;
    }
    int bits = whole.unscaledValue().bitLength();
    return switch (target.kind()) {
      case BYTE -> bits < Byte.SIZE ? Byte.valueOf(whole.byteValue()) : null;
      case SHORT -> bits < Short.SIZE ? Short.valueOf(whole.shortValue()) : null;
      case INTEGER -> bits < Integer.SIZE ? Integer.valueOf(whole.intValue()) : null;
      default -> bits < Long.SIZE ? Long.valueOf(whole.longValue()) : null;
    };
  }

  private static @Nullable BigDecimal decimal(Number number, ArrowType.Decimal target) {
    if (!(number instanceof Double || number instanceof Float)) {
      return fit(
          number instanceof BigDecimal exact ? exact : BigDecimal.valueOf(number.longValue()),
          target);
    }
    // Spark compares these as doubles, so exactly one value of the type must round to this one.
    double wide = number.doubleValue();
    if (!Double.isFinite(wide)) {
      return null;
    }
    BigDecimal nearest = new BigDecimal(wide).setScale(target.getScale(), RoundingMode.HALF_EVEN);
    boolean alone =
        nearest.doubleValue() == wide
            && nearest.add(nearest.ulp()).doubleValue() != wide
            && nearest.subtract(nearest.ulp()).doubleValue() != wide;
    return alone ? fit(nearest, target) : null;
  }
}
