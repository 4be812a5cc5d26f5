package dev.nativesource.spark.row;

import dev.nativesource.schema.ColumnType;
import dev.nativesource.spark.error.NativeSparkException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;

/** Takes times and nanosecond timestamps from Spark's rows, as counts of their Arrow unit. */
@FunctionalInterface
interface Ticks {
  long get(SpecializedGetters row, int ordinal);

  static Ticks of(String path, ColumnType type) {
    if (type.arrowType() instanceof ArrowType.Time time) {
      return time.getUnit() == TimeUnit.NANOSECOND
          ? SpecializedGetters::getLong
          : (row, ordinal) -> microseconds(path, row.getLong(ordinal));
    }
    boolean local = ((ArrowType.Timestamp) type.arrowType()).getTimezone() == null;
    return (row, ordinal) -> Nanoseconds.get(path, local, row, ordinal);
  }

  private static long microseconds(String path, long nanoseconds) {
    if (nanoseconds % 1_000 != 0) {
      throw NativeSparkException.raise(
          "A time in column " + path + " has more digits than its type. Cast it to TIME(9)");
    }
    return nanoseconds / 1_000;
  }

  /** Reaches what Spark 4.3 has and 4.2 lacks, and is loaded only for a column of such a type. */
  final class Nanoseconds {
    private static final MethodHandle LOCAL;
    private static final MethodHandle INSTANT;
    private static final MethodHandle MICROS;
    private static final MethodHandle NANOS;

    static {
      try {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        Class<?> value = lookup.findClass("org.apache.spark.unsafe.types.TimestampNanosVal");
        MethodType getter = MethodType.methodType(value, int.class);
        LOCAL = lookup.findVirtual(SpecializedGetters.class, "getTimestampNTZNanos", getter);
        INSTANT = lookup.findVirtual(SpecializedGetters.class, "getTimestampLTZNanos", getter);
        MICROS = lookup.findGetter(value, "epochMicros", long.class);
        NANOS = lookup.findGetter(value, "nanosWithinMicro", short.class);
      } catch (ReflectiveOperationException e) {
        throw new LinkageError("This Spark has other nanosecond timestamps than 4.3", e);
      }
    }

    private Nanoseconds() {}

    static long get(String path, boolean local, SpecializedGetters row, int ordinal) {
      long micros;
      short nanos;
      try {
        Object value = local ? LOCAL.invoke(row, ordinal) : INSTANT.invoke(row, ordinal);
        micros = (long) MICROS.invoke(value);
        nanos = (short) NANOS.invoke(value);
      } catch (RuntimeException | Error e) {
        throw e;
      } catch (Throwable impossible) {
        throw new AssertionError(impossible);
      }
      long count = micros * 1_000 + nanos;
      if (Math.floorDiv(count, 1_000) != micros) {
        throw NativeSparkException.raise(
            "A timestamp in column %s lies outside the years 1677 to 2262, which Arrow's"
                    .formatted(path)
                + " nanoseconds cover. Cast the column to microseconds");
      }
      return count;
    }
  }
}
