package dev.nativesource.trino.block;

import static io.trino.spi.type.DateTimeEncoding.packDateTimeWithZone;
import static io.trino.spi.type.TimeZoneKey.UTC_KEY;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_MILLISECOND;
import static io.trino.spi.type.Timestamps.PICOSECONDS_PER_MICROSECOND;

import io.trino.spi.block.Fixed12Block;
import io.trino.spi.type.LongTimestampWithTimeZone;

/** Converts between microseconds since 1970 and {@code timestamp(6) with time zone}. */
public final class Times {
  private Times() {}

  /** Drops the zone. Trino's 52 bits of milliseconds always fit. */
  public static long toMicroseconds(LongTimestampWithTimeZone instant) {
    return instant.getEpochMillis() * MICROSECONDS_PER_MILLISECOND
        + instant.getPicosOfMilli() / PICOSECONDS_PER_MICROSECOND;
  }

  /**
   * Stores an instant in UTC.
   *
   * @throws IllegalArgumentException if it is beyond Trino's range
   */
  static void encode(long microseconds, int[] values, int position) {
    Fixed12Block.encodeFixed12(
        packDateTimeWithZone(Math.floorDiv(microseconds, MICROSECONDS_PER_MILLISECOND), UTC_KEY),
        Math.floorMod(microseconds, MICROSECONDS_PER_MILLISECOND) * PICOSECONDS_PER_MICROSECOND,
        values,
        position);
  }
}
