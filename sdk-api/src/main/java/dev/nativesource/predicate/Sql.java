package dev.nativesource.predicate;

import dev.nativesource.internal.binding.Names;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.List;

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
    return switch (literal.type().kind()) {
      case BOOLEAN -> (Boolean) value ? "TRUE" : "FALSE";
      case FLOAT, DOUBLE ->
          Double.isFinite(((Number) value).doubleValue())
              ? value.toString()
              : literal.type() + "('" + value + "')";
      case DECIMAL -> ((BigDecimal) value).toPlainString();
      case STRING -> string((String) value);
      case BINARY -> "X'" + HexFormat.of().withUpperCase().formatHex((byte[]) value) + "'";
      case DATE -> "DATE '" + LocalDate.ofEpochDay((Integer) value) + "'";
      case TIMESTAMP -> "TIMESTAMP '" + dateTime((Long) value) + "Z'";
      case TIMESTAMP_NTZ -> "TIMESTAMP_NTZ '" + dateTime((Long) value) + "'";
      case YEAR_MONTH_INTERVAL -> "INTERVAL '" + value + "' MONTH";
      case DAY_TIME_INTERVAL ->
          "INTERVAL '" + BigDecimal.valueOf((Long) value, 6).toPlainString() + "' SECOND";
      default -> value.toString();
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

  private static String dateTime(long microseconds) {
    Instant instant = Instant.EPOCH.plus(microseconds, ChronoUnit.MICROS);
    return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(
        LocalDateTime.ofInstant(instant, ZoneOffset.UTC));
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
