package dev.nativesource.predicate;

import dev.nativesource.internal.binding.Domain;
import dev.nativesource.internal.binding.Names;
import dev.nativesource.internal.binding.TimeUnits;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;

/** Writes expressions as SQL, for people to read in plans and messages. */
final class Sql {
  private static final int BRIEF_LENGTH = 100;

  private Sql() {}

  static String predicate(Predicate predicate) {
    StringBuilder out = new StringBuilder();
    append(predicate, out);
    return out.toString();
  }

  static String literal(Literal literal) {
    Object value = literal.value();
    if (value == null) {
      return "NULL";
    }
    return switch (Objects.requireNonNull(Domain.of(literal.type()))) {
      case BOOLEAN -> (Boolean) value ? "TRUE" : "FALSE";
      case FLOATING ->
          Double.isFinite(((Number) value).doubleValue()) ? value.toString() : cast(literal);
      case EXACT -> value instanceof BigDecimal number ? number.toPlainString() : value.toString();
      case STRING -> string((String) value);
      case BINARY ->
          value instanceof byte[] bytes
              ? "X'" + HexFormat.of().withUpperCase().formatHex(bytes) + "'"
              : "UUID '" + value + "'";
      case LOCAL_TIME ->
          value instanceof Integer days
              ? "DATE '" + LocalDate.ofEpochDay(days) + "'"
              : timestamp("TIMESTAMP_NTZ '%s'", literal);
      case INSTANT -> timestamp("TIMESTAMP '%sZ'", literal);
      case TIME_OF_DAY -> "TIME '" + timeOfDay(literal.nanoseconds().longValueExact()) + "'";
      case MONTHS -> "INTERVAL '" + value + "' MONTH";
      case DURATION -> "INTERVAL '" + seconds(literal).toPlainString() + "' SECOND";
      case NULL -> throw new AssertionError(value);
    };
  }

  static String string(String text) {
    return "'" + Names.printable(text).replace("'", "\\'") + "'";
  }

  /** Returns the start of an expression, for a message. */
  static String brief(Expression expression) {
    String text = expression.toString();
    return text.length() <= BRIEF_LENGTH ? text : text.substring(0, BRIEF_LENGTH) + "...";
  }

  private static String cast(Literal literal) {
    return literal.type() + "('" + literal.value() + "')";
  }

  private static String timestamp(String form, Literal literal) {
    BigInteger second = BigInteger.valueOf(TimeUnits.NANOSECONDS_PER_SECOND);
    BigInteger fraction = literal.nanoseconds().mod(second);
    long seconds = literal.nanoseconds().subtract(fraction).divide(second).longValueExact();
    try {
      var time = LocalDateTime.ofEpochSecond(seconds, fraction.intValue(), ZoneOffset.UTC);
      return form.formatted(DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time));
    } catch (DateTimeException e) {
      // A count of seconds reaches further than the calendar of java.time.
      return cast(literal);
    }
  }

  private static String timeOfDay(long nanoseconds) {
    return nanoseconds == TimeUnits.NANOSECONDS_PER_DAY
        ? "24:00:00"
        : DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.ofNanoOfDay(nanoseconds));
  }

  private static BigDecimal seconds(Literal duration) {
    BigDecimal seconds = new BigDecimal(duration.nanoseconds(), 9).stripTrailingZeros();
    return seconds.setScale(Math.max(seconds.scale(), 6), RoundingMode.UNNECESSARY);
  }

  private static void append(Predicate predicate, StringBuilder out) {
    Operator operator = predicate.operator();
    List<Expression> operands = predicate.operands();
    switch (operator) {
      case NOT -> append(operator, operands, "", out.append("NOT "));
      case IS_NULL -> append(operator, operands, "", out).append(" IS NULL");
      case IS_NOT_NULL -> append(operator, operands, "", out).append(" IS NOT NULL");
      case IN -> {
        append(operator, operands.subList(0, 1), "", out).append(" IN (");
        append(operator, operands.subList(1, operands.size()), ", ", out).append(')');
      }
      case STARTS_WITH, ENDS_WITH, CONTAINS ->
          append(operator, operands, ", ", out.append(operator.symbol()).append('(')).append(')');
      default -> append(operator, operands, " " + operator.symbol() + " ", out);
    }
  }

  private static StringBuilder append(
      Operator parent, List<Expression> operands, String separator, StringBuilder out) {
    for (int i = 0; i < operands.size(); i++) {
      out.append(i == 0 ? "" : separator);
      if (operands.get(i) instanceof Predicate inner) {
        boolean bare = parent.isConnective() && !inner.operator().isConnective();
        append(inner, out.append(bare ? "" : "("));
        out.append(bare ? "" : ")");
      } else {
        out.append(operands.get(i));
      }
    }
    return out;
  }
}
