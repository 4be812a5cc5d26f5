package dev.nativesource.spark.vector;

import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/** A struct with its fields, an array with its elements, or a map with its keys and its values. */
final class NestedView extends View {
  private final View[] children;
  private final long offsets;

  NestedView(String path, DataType type, FieldVector vector, View... children) {
    super(path, type, vector);
    this.children = children;
    offsets = vector instanceof ListVector ? vector.getOffsetBuffer().memoryAddress() : 0;
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    return children[ordinal];
  }

  @Override
  public @Nullable ColumnarArray getArray(int row) {
    return isNullAt(row)
        ? null
        : new ColumnarArray(children[0], offset(row), offset(row + 1) - offset(row));
  }

  @Override
  public @Nullable ColumnarMap getMap(int row) {
    return isNullAt(row)
        ? null
        : new ColumnarMap(children[0], children[1], offset(row), offset(row + 1) - offset(row));
  }

  private int offset(int row) {
    return Platform.getInt(null, offsets + 4L * row);
  }
}
