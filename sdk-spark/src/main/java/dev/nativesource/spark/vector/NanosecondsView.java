package dev.nativesource.spark.vector;

import org.apache.arrow.vector.FieldVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.unsafe.Platform;

/**
 * Timestamps in nanoseconds. Spark asks one child for the whole microseconds and another for the
 * nanoseconds after them, and this view is both.
 */
final class NanosecondsView extends View {
  private final long values;

  NanosecondsView(String path, DataType type, FieldVector vector) {
    super(path, type, vector);
    values = vector.getDataBuffer().memoryAddress();
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    return this;
  }

  @Override
  public long getLong(int row) {
    return Math.floorDiv(Platform.getLong(null, values + 8L * row), 1_000);
  }

  @Override
  public short getShort(int row) {
    return (short) Math.floorMod(Platform.getLong(null, values + 8L * row), 1_000);
  }
}
