package dev.nativesource.internal.check.rows;

import dev.nativesource.schema.Column;
import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.Bitmaps;
import dev.nativesource.spi.Layout;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.util.Float16;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * 64-bit hashes of plain values, which are the same in every process. All NaNs are one value, -0.0
 * is not 0.0, and the order of a map's entries does not count.
 */
public final class Hashes {
  private static final long SEED = 0x243F6A8885A308D3L;
  private static final long NULL = 0x13198A2E03707344L;

  private Hashes() {}

  /** Combines the hashes of columns into those of their rows. */
  public static long[] ofRows(List<long[]> columns, int count) {
    long[] rows = new long[count];
    Arrays.fill(rows, SEED);
    for (long[] column : columns) {
      for (int row = 0; row < count; row++) {
        rows[row] = mix(rows[row], column[row]);
      }
    }
    return rows;
  }

  static long[] of(Column column, ArrayData data) {
    Field field = column.toArrow();
    return of(field, Layout.of(field, ""), data);
  }

  private static long[] of(Field field, Layout layout, ArrayData data) {
    List<long[]> children =
        IntStream.range(0, layout.children().size())
            .mapToObj(i -> of(field.getChildren().get(i), layout.children().get(i), data.child(i)))
            .toList();
    boolean isStruct = layout.shape() == Layout.Shape.STRUCT;
    long[] hashes = isStruct ? ofRows(children, data.length()) : new long[data.length()];
    for (int row = 0; row < hashes.length; row++) {
      if (data.isNull(row)) {
        hashes[row] = NULL;
      } else if (!isStruct) {
        hashes[row] = mix(SEED, ofValue(field.getType(), layout, data, children, row));
      }
    }
    return hashes;
  }

  private static long ofValue(
      ArrowType type, Layout layout, ArrayData data, List<long[]> children, int row) {
    int width = layout.width();
    return switch (layout.shape()) {
      case BITS -> Bitmaps.get(data.address(0), row) ? 1 : 0;
      case FIXED_WIDTH -> {
        long start = data.address(0) + (long) row * width;
        yield type instanceof ArrowType.FloatingPoint
            ? ofFloat(start, width)
            : ofBytes(start, start + width);
      }
      case BYTES ->
          ofBytes(data.address(1) + offset(data, row), data.address(1) + offset(data, row + 1));
      case LIST -> ofElements(type, children.get(0), offset(data, row), offset(data, row + 1));
      case FIXED_SIZE_LIST -> ofElements(type, children.get(0), row * width, (row + 1) * width);
      default -> throw new AssertionError(layout.shape());
    };
  }

  private static long ofFloat(long address, int width) {
    return Double.doubleToLongBits(
        switch (width) {
          case Short.BYTES -> Float16.toFloat(MemoryUtil.getShort(address));
          case Float.BYTES -> Float.intBitsToFloat(MemoryUtil.getInt(address));
          default -> Double.longBitsToDouble(MemoryUtil.getLong(address));
        });
  }

  private static long ofElements(ArrowType type, long[] elements, int start, int end) {
    long hash = 0;
    for (int i = start; i < end; i++) {
      hash = type instanceof ArrowType.Map ? hash + elements[i] : mix(hash, elements[i]);
    }
    return hash;
  }

  private static int offset(ArrayData data, long row) {
    return MemoryUtil.getInt(data.address(0) + Integer.BYTES * row);
  }

  private static long ofBytes(long start, long end) {
    long hash = end - start;
    long at = start;
    for (; at + Long.BYTES <= end; at += Long.BYTES) {
      hash = mix(hash, MemoryUtil.getLong(at));
    }
    long tail = 0;
    for (; at < end; at++) {
      tail = tail << Byte.SIZE | Byte.toUnsignedLong(MemoryUtil.getByte(at));
    }
    return mix(hash, tail);
  }

  /** Hashes are added up, so every bit of the input must reach every bit of the result. */
  private static long mix(long hash, long value) {
    long mixed = (hash + 1) * 0x9E3779B97F4A7C15L + value;
    mixed = (mixed ^ (mixed >>> 30)) * 0xBF58476D1CE4E5B9L;
    mixed = (mixed ^ (mixed >>> 27)) * 0x94D049BB133111EBL;
    return mixed ^ (mixed >>> 31);
  }
}
