package dev.nativesource.predicate;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.nativesource.internal.binding.Domain;
import dev.nativesource.schema.ColumnType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import org.jspecify.annotations.Nullable;

/** Changes the types of literals without changing what a comparison with them means. */
final class Casts {
  private static final int DATE_LENGTH = "2000-01-01".length();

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
      return null;
    }
    Object narrowed =
        switch (target.kind()) {
          case BYTE, SHORT, INTEGER, LONG -> integer(number, target);
          case DECIMAL -> decimal(number, (ColumnType.Decimal) target);
          case FLOAT -> {
            double wide = number.doubleValue();
            yield Double.compare((float) wide, wide) == 0 ? Float.valueOf((float) wide) : null;
          }
          case DOUBLE -> Double.valueOf(number.doubleValue());
          case DATE ->
              number.longValue() % Domain.MICROSECONDS_PER_DAY == 0
                  ? Integer.valueOf((int) (number.longValue() / Domain.MICROSECONDS_PER_DAY))
                  : null;
          case TIMESTAMP_NTZ ->
              Math.abs(number.longValue()) <= Long.MAX_VALUE / Domain.MICROSECONDS_PER_DAY
                  ? Long.valueOf(number.longValue() * Domain.MICROSECONDS_PER_DAY)
                  : null;
          case YEAR_MONTH_INTERVAL, DAY_TIME_INTERVAL -> number;
          default -> null;
        };
    return narrowed == null ? null : Literal.of(target, narrowed);
  }

  /** Returns a number as the double that Spark would compare. */
  static Literal toDouble(Literal literal) {
    return Literal.of(
        ColumnType.DOUBLE,
        literal.value() instanceof Number number ? Double.valueOf(number.doubleValue()) : null);
  }

  /** Reads a string as the bytes, date or time that it is compared with, or else leaves it. */
  static Literal parse(Literal literal, ColumnType target) {
    if (!(literal.value() instanceof String text)) {
      return literal;
    }
    try {
      return switch (target.kind()) {
        case BINARY -> Predicates.literal(text.getBytes(UTF_8));
        case DATE -> Predicates.literal(LocalDate.parse(text));
        case TIMESTAMP -> Predicates.literal(OffsetDateTime.parse(text.replace(' ', 'T')));
        case TIMESTAMP_NTZ ->
            Predicates.literal(
                text.length() == DATE_LENGTH
                    ? LocalDate.parse(text).atStartOfDay()
                    : LocalDateTime.parse(text.replace(' ', 'T')));
        default -> literal;
      };
    } catch (DateTimeParseException e) {
      // The binder refuses the string, with the column's name and the form that it expects.
      return literal;
    }
  }

  /** Returns the number with the type's scale, or null if the type does not hold it exactly. */
  static @Nullable BigDecimal fit(BigDecimal number, ColumnType.Decimal type) {
    if (number.signum() == 0) {
      return BigDecimal.ZERO.setScale(type.scale(), RoundingMode.UNNECESSARY);
    }
    boolean fits =
        (long) number.precision() - number.scale() <= type.precision() - type.scale()
            && (number.scale() <= type.scale()
                || number.stripTrailingZeros().scale() <= type.scale());
    return fits ? number.setScale(type.scale(), RoundingMode.UNNECESSARY) : null;
  }

  private static @Nullable Object integer(Number number, ColumnType target) {
    BigDecimal whole = decimal(number, new ColumnType.Decimal(19, 0));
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

  private static @Nullable BigDecimal decimal(Number number, ColumnType.Decimal target) {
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
    BigDecimal nearest = new BigDecimal(wide).setScale(target.scale(), RoundingMode.HALF_EVEN);
    boolean alone =
        nearest.doubleValue() == wide
            && nearest.add(nearest.ulp()).doubleValue() != wide
            && nearest.subtract(nearest.ulp()).doubleValue() != wide;
    return alone ? fit(nearest, target) : null;
  }
}
