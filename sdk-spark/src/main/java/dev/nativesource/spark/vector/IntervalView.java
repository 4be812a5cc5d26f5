package dev.nativesource.spark.vector;

import dev.nativesource.spark.error.NativeSparkException;
import java.util.stream.IntStream;
import org.apache.arrow.vector.FieldVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.unsafe.Platform;

/** Calendar intervals. Spark asks three children for the months, the days and the microseconds. */
final class IntervalView extends View {
  private final Part[] parts;

  IntervalView(String path, DataType type, FieldVector vector) {
    super(path, type, vector);
    parts =
        IntStream.of(0, 4, 8)
            .mapToObj(offset -> new Part(path, type, vector, offset))
            .toArray(Part[]::new);
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    return parts[ordinal];
  }

  private static final class Part extends View {
    private final long values;

    Part(String path, DataType type, FieldVector vector, int offset) {
      super(path, type, vector);
      values = vector.getDataBuffer().memoryAddress() + offset;
    }

    @Override
    public int getInt(int row) {
      return Platform.getInt(null, values + 16L * row);
    }

    @Override
    public long getLong(int row) {
      long nanoseconds = Platform.getLong(null, values + 16L * row);
      if (nanoseconds % 1_000 != 0) {
        throw NativeSparkException.raise(
            "Spark's intervals hold whole microseconds, but one in column %s has %d nanoseconds"
                .formatted(path, nanoseconds));
      }
      return nanoseconds / 1_000;
    }
  }
}
