package dev.nativesource.spark.vector;

import dev.nativesource.spark.error.NativeSparkException;
import java.time.Duration;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.TimeMicroVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.unsafe.Platform;

/** Times of day in microseconds or nanoseconds. Spark counts nanoseconds at any precision. */
final class TimeView extends View {
  private final long values;
  private final long nanosPerTick;
  private final long ticksPerDay;

  TimeView(String path, DataType type, FieldVector vector) {
    super(path, type, vector);
    values = vector.getDataBuffer().memoryAddress();
    nanosPerTick = vector instanceof TimeMicroVector ? 1_000 : 1;
    ticksPerDay = Duration.ofDays(1).toNanos() / nanosPerTick;
  }

  @Override
  public long getLong(int row) {
    long ticks = Platform.getLong(null, values + 8L * row);
    if ((ticks < 0 || ticks >= ticksPerDay) && !isNullAt(row)) {
      throw NativeSparkException.raise(
          "Spark's times lie before 24:00, but one in column %s is %s from midnight"
              .formatted(path, Duration.ofNanos(ticks).multipliedBy(nanosPerTick)));
    }
    return ticks * nanosPerTick;
  }
}
