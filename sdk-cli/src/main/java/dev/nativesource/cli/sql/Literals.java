package dev.nativesource.cli.sql;

import static dev.nativesource.predicate.Predicates.literal;

import dev.nativesource.predicate.Expression;
import dev.nativesource.predicate.Literal;
import dev.nativesource.schema.ColumnType;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.arrow.memory.util.Float16;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Reads literals as Spark SQL does in a session whose time zone is UTC. */
final class Literals {
  private static final Pattern DATE_TIME =
      Pattern.compile("([+-]?\\d+-\\d+-\\d+)(?:[ T]([\\d:.]+) ?(.+)?)?");

  private Literals() {}

  /** Reads a number with the letters that follow it, if any. */
  static Literal number(String digits, String suffix) {
    try {
      return literal(
          switch (suffix.toUpperCase(Locale.ROOT)) {
            case "" -> unsuffixed(digits);
            case "Y" -> Byte.valueOf(digits);
            case "S" -> Short.valueOf(digits);
            case "L" -> Long.valueOf(digits);
            case "F" -> finite(Float.valueOf(digits));
            case "D" -> finite(Double.valueOf(digits));
            case "BD" -> new BigDecimal(digits);
            default -> throw new NumberFormatException();
          });
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(
          digits + suffix + " is not a number, or is outside the range of its type", e);
    }
  }

  /** Reads a string that follows the name of its type, as in {@code DATE '2024-01-31'}. */
  static Literal typed(String type, String text) {
    try {
      return switch (type.toUpperCase(Locale.ROOT)) {
        case "X" -> literal(HexFormat.of().parseHex(text));
        case "DATE" -> literal(LocalDate.parse(text.strip()));
        case "TIME" -> literal(LocalTime.parse(text.strip()));
        case "UUID" -> uuid(text.strip());
        default -> dateOrTime(text.strip());
      };
    } catch (DateTimeException | IllegalArgumentException e) {
      throw new IllegalArgumentException("%s '%s' is not a valid literal".formatted(type, text), e);
    }
  }

  /** Returns an operand as it is to be compared with another one. */
  static Expression coerce(Operand operand, Operand other) {
    if (!(operand.expression() instanceof Literal literal)) {
      return operand.expression();
    }
    try {
      Literal value = literal.value() instanceof String text ? parse(text, other.type()) : literal;
      return other.type().basic().equals(ColumnType.TIMESTAMP) ? inUtc(value) : value;
    } catch (DateTimeException | IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "cannot compare %s of type %s with %s"
              .formatted(other.expression(), other.type(), literal),
          e);
    }
  }

  private static Literal parse(String text, ColumnType type) {
    if (type.equals(ColumnType.UNSUPPORTED)) {
      return literal(text);
    }
    String value = text.strip();
    return switch (type.arrowType().getTypeID()) {
      case Int, Decimal -> literal(new BigDecimal(value));
      case FloatingPoint ->
          switch (((ArrowType.FloatingPoint) type.arrowType()).getPrecision()) {
            case HALF -> literal(nearestHalf(Float.parseFloat(value)));
            case SINGLE -> literal(Float.valueOf(value));
            case DOUBLE -> literal(Double.valueOf(value));
          };
      case Date, Timestamp -> dateOrTime(value);
      case Time -> literal(LocalTime.parse(value));
      case Interval ->
          type.equals(ColumnType.CALENDAR_INTERVAL) ? literal(text) : literal(Period.parse(value));
      case Duration -> literal(Duration.parse(value));
      case Bool ->
          switch (value.toLowerCase(Locale.ROOT)) {
            case "true" -> literal(true);
            case "false" -> literal(false);
            default -> literal(text);
          };
      default -> literal(text);
    };
  }

  /** A number beyond the type's range stays as it is, so that it does not equal an infinity. */
  private static float nearestHalf(float number) {
    float half = Float16.toFloat(Float16.toFloat16(number));
    return Float.isFinite(half) ? half : number;
  }

  private static Literal uuid(String text) {
    UUID id = UUID.fromString(text);
    // Java also takes 1-2-3-4-5, and drops the digits of a group that is too long.
    if (!id.toString().equalsIgnoreCase(text)) {
      throw new IllegalArgumentException("expected the canonical form of a UUID");
    }
    return literal(id);
  }

  /** Returns a date, a time without a zone or an instant, according to what the text has. */
  private static Literal dateOrTime(String text) {
    Matcher parts = DATE_TIME.matcher(text);
    if (!parts.matches()) {
      throw new DateTimeException("expected ISO 8601");
    }
    LocalDate date = LocalDate.parse(parts.group(1));
    if (parts.group(2) == null) {
      return literal(date);
    }
    LocalDateTime time = date.atTime(LocalTime.parse(parts.group(2)));
    return literal(parts.group(3) == null ? time : time.atZone(ZoneId.of(parts.group(3))));
  }

  private static Literal inUtc(Literal literal) {
    if (literal.type().equals(ColumnType.DATE) && literal.value() instanceof Integer days) {
      return literal(LocalDate.ofEpochDay(days).atStartOfDay(ZoneOffset.UTC));
    }
    if (literal.type().basic().equals(ColumnType.TIMESTAMP_NTZ)
        && literal.value() instanceof Long count) {
      // A time that is too far for microseconds counts seconds.
      var unit =
          literal.type().equals(ColumnType.TIMESTAMP_NTZ) ? ChronoUnit.MICROS : ChronoUnit.SECONDS;
      return literal(Instant.EPOCH.plus(count, unit).plusNanos(literal.extraNanoseconds()));
    }
    return literal;
  }

  private static Number unsuffixed(String digits) {
    if (digits.contains("e") || digits.contains("E")) {
      return finite(Double.valueOf(digits));
    }
    var exact = new BigDecimal(digits);
    if (exact.scale() == 0 && exact.unscaledValue().bitLength() < Integer.SIZE) {
      return exact.intValue();
    }
    return exact;
  }

  private static Number finite(Number number) {
    if (Double.isInfinite(number.doubleValue())) {
      throw new NumberFormatException();
    }
    return number;
  }
}
