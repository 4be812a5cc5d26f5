package dev.nativesource.cli.output;

import java.time.Duration;
import java.time.Instant;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Writes timestamps and times as ISO 8601, with every digit. */
final class Times {
  private static final Duration DAY = Duration.ofDays(1);

  /** The calendar repeats after 400 years. */
  private static final long SECONDS_IN_400_YEARS = 146_097 * DAY.toSeconds();

  private Times() {}

  static String timestamp(Duration sinceEpoch, ArrowType.Timestamp type) {
    String text = inUtc(sinceEpoch);
    return type.getTimezone() == null ? text.replace("Z", "") : text;
  }

  static String timeOfDay(Duration time, String column) {
    if (time.isNegative() || time.compareTo(DAY) > 0) {
      throw new IllegalArgumentException(
          "expected a time of day in column %s but found %s after midnight"
              .formatted(column, time));
    }
    // Arrow has no end of the day, but SQL databases write one.
    return time.equals(DAY)
        ? "24:00:00"
        : inUtc(time).substring("1970-01-01T".length()).replace("Z", "");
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
}
