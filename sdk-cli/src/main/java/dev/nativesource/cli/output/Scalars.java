package dev.nativesource.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.nativesource.schema.ColumnType;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.Period;
import java.util.Base64;
import java.util.UUID;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.Float2Vector;
import org.apache.arrow.vector.IntervalMonthDayNanoVector;
import org.apache.arrow.vector.IntervalYearVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.VarCharVector;

/** Writes values as text that depends on neither the time zone nor the locale. */
final class Scalars {
  private Scalars() {}

  /** The value must be neither null nor nested. */
  static String text(ColumnType type, ValueVector vector, int row) {
    return switch (vector.getMinorType()) {
      case BIT, TINYINT, SMALLINT, INT, BIGINT, FLOAT4, FLOAT8 -> vector.getObject(row).toString();
      case FLOAT2 -> Float.toString(((Float2Vector) vector).getValueAsFloat(row));
      case DECIMAL, DECIMAL256 -> ((BigDecimal) vector.getObject(row)).toPlainString();
      case VARCHAR -> new String(((VarCharVector) vector).get(row), UTF_8);
      case VARBINARY, FIXEDSIZEBINARY -> bytes(type, (byte[]) vector.getObject(row));
      case DATEDAY -> LocalDate.ofEpochDay(((DateDayVector) vector).get(row)).toString();
      case TIMESEC, TIMEMILLI, TIMEMICRO, TIMENANO -> Times.timeOfDay(vector, row);
      case DURATION -> Times.duration(vector, row);
      case INTERVALYEAR ->
          Period.ofMonths(((IntervalYearVector) vector).get(row)).normalized().toString();
      case INTERVALMONTHDAYNANO ->
          ((IntervalMonthDayNanoVector) vector).getObject(row).toISO8601IntervalString();
      default -> {
        if (vector instanceof TimeStampVector timestamps) {
          yield Times.timestamp(timestamps, row);
        }
        throw new IllegalStateException("expected a scalar but found " + type);
      }
    };
  }

  private static String bytes(ColumnType type, byte[] value) {
    if (!type.equals(ColumnType.UUID)) {
      return Base64.getEncoder().encodeToString(value);
    }
    ByteBuffer halves = ByteBuffer.wrap(value);
    return new UUID(halves.getLong(), halves.getLong()).toString();
  }
}
