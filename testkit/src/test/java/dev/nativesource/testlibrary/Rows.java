package dev.nativesource.testlibrary;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.Decimal256Vector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.ExtensionTypeVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.IntervalMonthDayNanoVector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.ipc.ArrowReader;

/**
 * Reads vectors as plain values. Every integer, date, time, timestamp and duration is a {@code
 * Long}, as are the bits of a float16. A binary is its hex digits, and a list, struct, map entry or
 * calendar interval is a {@code List}.
 */
public final class Rows {
  private Rows() {}

  /** Returns a list that may hold nulls, with each {@code Integer} as a {@code Long}. */
  public static List<Object> listOf(Object... values) {
    return Arrays.stream(values)
        .map(value -> value instanceof Integer number ? (Object) number.longValue() : value)
        .toList();
  }

  /** Reads all rows, and closes the reader. */
  public static List<List<Object>> drain(ArrowReader reader) {
    try (reader) {
      List<List<Object>> rows = new ArrayList<>();
      while (reader.loadNextBatch()) {
        rows.addAll(of(reader.getVectorSchemaRoot()));
      }
      return rows;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static List<Object> firstColumn(ArrowReader reader) {
    return drain(reader).stream().map(row -> row.get(0)).toList();
  }

  public static List<List<Object>> of(VectorSchemaRoot batch) {
    for (ValueVector vector : batch.getFieldVectors()) {
      assertThat(vector.getValueCount()).as(vector.getName()).isEqualTo(batch.getRowCount());
    }
    return IntStream.range(0, batch.getRowCount())
        .mapToObj(row -> row(batch.getFieldVectors(), row))
        .toList();
  }

  public static List<Object> of(ValueVector vector) {
    return slice(vector, 0, vector.getValueCount());
  }

  private static List<Object> row(List<? extends ValueVector> vectors, int row) {
    return vectors.stream().map(vector -> value(vector, row)).toList();
  }

  private static List<Object> slice(ValueVector vector, int start, int end) {
    assertThat(end).isLessThanOrEqualTo(vector.getValueCount());
    return IntStream.range(start, end).mapToObj(row -> value(vector, row)).toList();
  }

  private static Object value(ValueVector vector, int row) {
    if (vector.isNull(row)) {
      return null;
    }
    if (vector instanceof BitVector
        || vector instanceof Float4Vector
        || vector instanceof Float8Vector
        || vector instanceof DecimalVector
        || vector instanceof Decimal256Vector) {
      return vector.getObject(row);
    } else if (vector instanceof FixedSizeBinaryVector || vector instanceof VarBinaryVector) {
      return HexFormat.of().formatHex((byte[]) vector.getObject(row));
    } else if (vector instanceof ExtensionTypeVector<?> extension) {
      return value(extension.getUnderlyingVector(), row);
    } else if (vector instanceof FixedSizeListVector lists) {
      return slice(
          lists.getDataVector(), row * lists.getListSize(), (row + 1) * lists.getListSize());
    } else if (vector instanceof VarCharVector strings) {
      return new String(strings.get(row), UTF_8);
    } else if (vector instanceof IntervalMonthDayNanoVector intervals) {
      ArrowBuf data = intervals.getDataBuffer();
      long start = 16L * row;
      return listOf(data.getInt(start), data.getInt(start + 4), data.getLong(start + 8));
    } else if (vector instanceof BaseFixedWidthVector integers) {
      return integer(integers, row);
    } else if (vector instanceof ListVector lists) {
      return slice(
          lists.getDataVector(), lists.getElementStartIndex(row), lists.getElementEndIndex(row));
    } else if (vector instanceof StructVector struct) {
      return row(struct.getChildrenFromFields(), row);
    }
    throw new AssertionError("No contract type has the vector " + vector.getClass());
  }

  private static long integer(BaseFixedWidthVector vector, int row) {
    ArrowBuf data = vector.getDataBuffer();
    long start = (long) vector.getTypeWidth() * row;
    return switch (vector.getTypeWidth()) {
      case 1 -> data.getByte(start);
      case 2 -> data.getShort(start);
      case 4 -> data.getInt(start);
      default -> data.getLong(start);
    };
  }
}
