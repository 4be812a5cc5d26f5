package dev.nativesource.spark.vector;

import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseVariableWidthViewVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Strings and binaries in each of their encodings. A string points into the batch. */
abstract class BytesView extends View {
  BytesView(String path, DataType type, FieldVector vector) {
    super(path, type, vector);
  }

  @Override
  public byte @Nullable [] getBinary(int row) {
    UTF8String bytes = getUTF8String(row);
    return bytes == null ? null : bytes.getBytes();
  }

  @Override
  public final @Nullable UTF8String getUTF8String(int row) {
    return isNullAt(row) ? null : UTF8String.fromAddress(null, address(row), length(row));
  }

  /** The row must not be null. */
  abstract long address(int row);

  /** The row must not be null. */
  abstract int length(int row);

  private static int offset(long offsets, int index) {
    return Platform.getInt(null, offsets + 4L * index);
  }

  static final class Offsets extends BytesView {
    private final long offsets;
    private final long values;

    Offsets(String path, DataType type, FieldVector vector) {
      super(path, type, vector);
      offsets = vector.getOffsetBuffer().memoryAddress();
      values = vector.getDataBuffer().memoryAddress();
    }

    @Override
    long address(int row) {
      return values + offset(offsets, row);
    }

    @Override
    int length(int row) {
      return offset(offsets, row + 1) - offset(offsets, row);
    }
  }

  static final class Dictionary extends BytesView {
    private final ArrowColumn arrow;
    private final long indices;
    private final long offsets;
    private final long values;

    Dictionary(String path, DataType type, FieldVector vector, FieldVector dictionary) {
      super(path, type, vector);
      arrow = new ArrowColumn(vector, dictionary);
      indices = vector.getDataBuffer().memoryAddress();
      offsets = dictionary.getOffsetBuffer().memoryAddress();
      values = dictionary.getDataBuffer().memoryAddress();
    }

    @Override
    ArrowColumn arrow() {
      return arrow;
    }

    @Override
    long address(int row) {
      return values + offset(offsets, index(row));
    }

    @Override
    int length(int row) {
      int index = index(row);
      return offset(offsets, index + 1) - offset(offsets, index);
    }

    private int index(int row) {
      return Platform.getInt(null, indices + 4L * row);
    }
  }

  static final class Views extends BytesView {
    private static final int LONGEST_INLINE = 12;

    private final long views;
    private final long[] buffers;

    Views(String path, DataType type, BaseVariableWidthViewVector vector) {
      super(path, type, vector);
      views = vector.getDataBuffer().memoryAddress();
      buffers = vector.getDataBuffers().stream().mapToLong(ArrowBuf::memoryAddress).toArray();
    }

    @Override
    long address(int row) {
      long view = views + 16L * row;
      return length(row) <= LONGEST_INLINE
          ? view + 4
          : buffers[Platform.getInt(null, view + 8)] + Platform.getInt(null, view + 12);
    }

    @Override
    int length(int row) {
      return Platform.getInt(null, views + 16L * row);
    }
  }
}
