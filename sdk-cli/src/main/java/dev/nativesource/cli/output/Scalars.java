package dev.nativesource.cli.output;

import static java.util.Objects.requireNonNull;

import dev.nativesource.value.ValueReader;
import java.math.BigDecimal;
import java.util.Base64;
import java.util.function.IntFunction;
import org.apache.arrow.vector.PeriodDuration;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Writes values as text that depends on neither the time zone nor the locale. */
final class Scalars {
  private Scalars() {}

  /** Returns the text of each row that is not null, for a vector that is not nested. */
  static IntFunction<String> text(ValueVector vector) {
    ValueReader values = ValueReader.of(vector);
    ArrowType type = vector.getField().getType();
    if (type instanceof ArrowType.Timestamp timestamp) {
      return row -> Times.timestamp(requireNonNull(values.getElapsed(row)), timestamp);
    }
    if (type instanceof ArrowType.Time) {
      return row -> Times.timeOfDay(requireNonNull(values.getElapsed(row)), vector.getName());
    }
    return row -> text(requireNonNull(values.get(row)));
  }

  private static String text(Object value) {
    if (value instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    }
    if (value instanceof byte[] bytes) {
      return Base64.getEncoder().encodeToString(bytes);
    }
    return value instanceof PeriodDuration it ? it.toISO8601IntervalString() : value.toString();
  }
}
