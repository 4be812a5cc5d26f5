package dev.nativesource.trino.block;

import static io.trino.spi.type.DateTimeEncoding.packDateTimeWithZone;
import static io.trino.spi.type.TimeZoneKey.UTC_KEY;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_MILLISECOND;
import static io.trino.spi.type.Timestamps.NANOSECONDS_PER_MICROSECOND;
import static io.trino.spi.type.Timestamps.NANOSECONDS_PER_MILLISECOND;
import static io.trino.spi.type.Timestamps.PICOSECONDS_PER_MICROSECOND;
import static io.trino.spi.type.Timestamps.PICOSECONDS_PER_NANOSECOND;

import io.trino.spi.block.Fixed12Block;
import io.trino.spi.type.LongTimestamp;
import io.trino.spi.type.LongTimestampWithTimeZone;
import io.trino.spi.type.TimeType;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** Converts between Arrow's counts of a unit and Trino's timestamps and times. */
public final class Times {
  private Times() {}

  /** Drops the zone. Trino's 52 bits of milliseconds always fit. */
  public static long toMicroseconds(LongTimestampWithTimeZone instant) {
    return instant.getEpochMillis() * MICROSECONDS_PER_MILLISECOND
        + instant.getPicosOfMilli() / PICOSECONDS_PER_MICROSECOND;
  }

  /** Takes a value of {@code timestamp(9) with time zone}. */
  public static Instant toInstant(LongTimestampWithTimeZone instant) {
    return Instant.ofEpochMilli(instant.getEpochMillis())
        .plusNanos(instant.getPicosOfMilli() / PICOSECONDS_PER_NANOSECOND);
  }

  /** Takes a value of {@code timestamp(9)}, as if it were in UTC. */
  public static Instant toInstant(LongTimestamp timestamp) {
    return Instant.EPOCH
        .plus(timestamp.getEpochMicros(), ChronoUnit.MICROS)
        .plusNanos(timestamp.getPicosOfMicro() / PICOSECONDS_PER_NANOSECOND);
  }

  /** Returns the picoseconds in the last digit of a time, which is Arrow's unit for it. */
  static long picosecondsPerUnit(TimeType type) {
    return Math.powExact(10L, TimeType.MAX_PRECISION - type.getPrecision());
  }

  /**
   * Stores a {@code timestamp(6) with time zone} in UTC.
   *
   * @throws IllegalArgumentException if it is beyond Trino's range
   */
  static void encodeInstantMicroseconds(long count, int[] values, int position) {
    Fixed12Block.encodeFixed12(
        packDateTimeWithZone(Math.floorDiv(count, MICROSECONDS_PER_MILLISECOND), UTC_KEY),
        Math.floorMod(count, MICROSECONDS_PER_MILLISECOND) * PICOSECONDS_PER_MICROSECOND,
        values,
        position);
  }

  /** Stores a {@code timestamp(9) with time zone} in UTC. */
  static void encodeInstantNanoseconds(long count, int[] values, int position) {
    Fixed12Block.encodeFixed12(
        packDateTimeWithZone(Math.floorDiv(count, NANOSECONDS_PER_MILLISECOND), UTC_KEY),
        Math.floorMod(count, NANOSECONDS_PER_MILLISECOND) * PICOSECONDS_PER_NANOSECOND,
        values,
        position);
  }

  /** Stores a {@code timestamp(9)}. */
  static void encodeLocalNanoseconds(long count, int[] values, int position) {
    Fixed12Block.encodeFixed12(
        Math.floorDiv(count, NANOSECONDS_PER_MICROSECOND),
        Math.floorMod(count, NANOSECONDS_PER_MICROSECOND) * PICOSECONDS_PER_NANOSECOND,
        values,
        position);
  }
}
