package dev.nativesource.cli.output;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.apache.arrow.vector.DurationVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Writes timestamps, times and durations of any unit as ISO 8601, with every digit. */
final class Times {
  private static final Duration DAY = Duration.ofDays(1);

  /** The calendar repeats after 400 years. */
  private static final long SECONDS_IN_400_YEARS = 146_097 * DAY.toSeconds();

  private Times() {}

  static String timestamp(TimeStampVector vector, int row) {
    var type = (ArrowType.Timestamp) vector.getField().getType();
    String text = inUtc(elapsed(vector.get(row), type.getUnit()));
    return type.getTimezone() == null ? text.replace("Z", "") : text;
  }

  static String timeOfDay(ValueVector vector, int row) {
    var type = (ArrowType.Time) vector.getField().getType();
    long count =
        type.getBitWidth() == Integer.SIZE
            ? vector.getDataBuffer().getInt((long) Integer.BYTES * row)
            : vector.getDataBuffer().getLong((long) Long.BYTES * row);
    Duration time = elapsed(count, type.getUnit());
    if (time.isNegative() || time.compareTo(DAY) > 0) {
      throw new IllegalArgumentException(
          "expected a time of day in column %s but found %s after midnight"
              .formatted(vector.getName(), time));
    }
    // Arrow has no end of the day, but SQL databases write one.
    return time.equals(DAY)
        ? "24:00:00"
        : inUtc(time).substring("1970-01-01T".length()).replace("Z", "");
  }

  static String duration(ValueVector vector, int row) {
    long count = DurationVector.get(vector.getDataBuffer(), row);
    return elapsed(count, ((DurationVector) vector).getUnit()).toString();
  }

  private static String inUtc(Duration sinceEpoch) {
    long seconds = sinceEpoch.toSeconds();
    if (seconds >= Instant.MIN.getEpochSecond() && seconds <= Instant.MAX.getEpochSecond()) {
      return Instant.EPOCH.plus(sinceEpoch).toString();
    }
    // Only a count of whole seconds reaches further than an Instant.
    String near = Instant.ofEpochSecond(Math.floorMod(seconds, SECONDS_IN_400_YEARS)).toString();
    long year =
        Long.parseLong(near.substring(0, 4)) + 400 * Math.floorDiv(seconds, SECONDS_IN_400_YEARS);
    return (year > 0 ? "+" : "") + year + near.substring(4);
  }

  private static Duration elapsed(long count, TimeUnit unit) {
    return Duration.of(
        count,
        switch (unit) {
          case SECOND -> ChronoUnit.SECONDS;
          case MILLISECOND -> ChronoUnit.MILLIS;
          case MICROSECOND -> ChronoUnit.MICROS;
          case NANOSECOND -> ChronoUnit.NANOS;
        });
  }
}
