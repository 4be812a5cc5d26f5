package dev.nativesource.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.nativesource.schema.ColumnType;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.Period;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.DurationVector;
import org.apache.arrow.vector.IntervalMonthDayNanoVector;
import org.apache.arrow.vector.IntervalYearVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VarCharVector;

/** Writes values as text that depends on neither the time zone nor the locale. */
final class Scalars {
  private Scalars() {}

  /** The value must be neither null nor nested. */
  static String text(ColumnType type, ValueVector vector, int row) {
    return switch (type.kind()) {
      case BOOLEAN, BYTE, SHORT, INTEGER, LONG, FLOAT, DOUBLE -> vector.getObject(row).toString();
      case DECIMAL -> ((DecimalVector) vector).getObject(row).toPlainString();
      case STRING -> new String(((VarCharVector) vector).get(row), UTF_8);
      case BINARY -> Base64.getEncoder().encodeToString(((VarBinaryVector) vector).get(row));
      case DATE -> LocalDate.ofEpochDay(((DateDayVector) vector).get(row)).toString();
      case TIMESTAMP -> instant(vector, row);
      case TIMESTAMP_NTZ -> instant(vector, row).replace("Z", "");
      case YEAR_MONTH_INTERVAL ->
          Period.ofMonths(((IntervalYearVector) vector).get(row)).normalized().toString();
      case DAY_TIME_INTERVAL ->
          Duration.of(DurationVector.get(vector.getDataBuffer(), row), ChronoUnit.MICROS)
              .toString();
      case CALENDAR_INTERVAL ->
          ((IntervalMonthDayNanoVector) vector).getObject(row).toISO8601IntervalString();
      case NULL, ARRAY, MAP, STRUCT, UNSUPPORTED, ARROW, EXTENSION ->
          throw new IllegalStateException("expected a scalar but found " + type);
    };
  }

  private static String instant(ValueVector vector, int row) {
    return Instant.EPOCH.plus(((TimeStampVector) vector).get(row), ChronoUnit.MICROS).toString();
  }
}
