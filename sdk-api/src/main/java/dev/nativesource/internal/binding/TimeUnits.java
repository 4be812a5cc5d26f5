package dev.nativesource.internal.binding;

import dev.nativesource.schema.ColumnType;
import java.math.BigInteger;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Dates, timestamps, times and durations are counts of a unit, and compare as nanoseconds. */
public final class TimeUnits {
  public static final long NANOSECONDS_PER_SECOND = 1_000_000_000;
  public static final long NANOSECONDS_PER_DAY = 86_400 * NANOSECONDS_PER_SECOND;

  private TimeUnits() {}

  /** Returns the length of a type's unit, or 1 for a type that does not count time. */
  public static long nanosecondsIn(ColumnType type) {
    return switch (type.kind()) {
      case DATE -> NANOSECONDS_PER_DAY;
      case TIMESTAMP, TIMESTAMP_NTZ, DAY_TIME_INTERVAL -> 1000;
      case ARROW -> nanosecondsIn(type.arrowType());
      default -> 1;
    };
  }

  /** Returns a count of a type's unit, and some nanoseconds more, as nanoseconds. */
  public static BigInteger toNanoseconds(ColumnType type, long count, int extra) {
    return BigInteger.valueOf(count)
        .multiply(BigInteger.valueOf(nanosecondsIn(type)))
        .add(BigInteger.valueOf(extra));
  }

  private static long nanosecondsIn(ArrowType type) {
    return switch (type.getTypeID()) {
      case Timestamp -> nanosecondsIn(((ArrowType.Timestamp) type).getUnit());
      case Time -> nanosecondsIn(((ArrowType.Time) type).getUnit());
      case Duration -> nanosecondsIn(((ArrowType.Duration) type).getUnit());
      default -> 1;
    };
  }

  private static long nanosecondsIn(TimeUnit unit) {
    return switch (unit) {
      case SECOND -> NANOSECONDS_PER_SECOND;
      case MILLISECOND -> 1_000_000;
      case MICROSECOND -> 1000;
      case NANOSECOND -> 1;
    };
  }
}
