package dev.nativesource.internal.check.rows;

import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.Bitmaps;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.util.MemoryUtil;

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
    List<Column> fields = column.children();
    List<long[]> children =
        IntStream.range(0, fields.size()).mapToObj(i -> of(fields.get(i), data.child(i))).toList();
    ColumnType.Kind kind = column.type().kind();
    long[] hashes =
        kind == ColumnType.Kind.STRUCT ? ofRows(children, data.length()) : new long[data.length()];
    for (int row = 0; row < hashes.length; row++) {
      if (data.isNull(row)) {
        hashes[row] = NULL;
      } else if (kind != ColumnType.Kind.STRUCT) {
        hashes[row] = mix(SEED, ofValue(kind, data, children, row));
      }
    }
    return hashes;
  }

  private static long ofValue(
      ColumnType.Kind kind, ArrayData data, List<long[]> children, long row) {
    long values = data.address(0);
    return switch (kind) {
      case BOOLEAN -> Bitmaps.get(values, row) ? 1 : 0;
      case BYTE -> MemoryUtil.getByte(values + row);
      case SHORT -> MemoryUtil.getShort(values + 2 * row);
      case INTEGER, DATE, YEAR_MONTH_INTERVAL -> intAt(values, row);
      case LONG, TIMESTAMP, TIMESTAMP_NTZ, DAY_TIME_INTERVAL ->
          MemoryUtil.getLong(values + 8 * row);
      case FLOAT -> Float.floatToIntBits(Float.intBitsToFloat(intAt(values, row)));
      case DOUBLE ->
          Double.doubleToLongBits(Double.longBitsToDouble(MemoryUtil.getLong(values + 8 * row)));
      case DECIMAL, CALENDAR_INTERVAL -> ofBytes(values + 16 * row, values + 16 * (row + 1));
      case STRING, BINARY ->
          ofBytes(data.address(1) + intAt(values, row), data.address(1) + intAt(values, row + 1));
      case ARRAY, MAP -> {
        long hash = 0;
        for (int i = intAt(values, row); i < intAt(values, row + 1); i++) {
          long element = children.get(0)[i];
          hash = kind == ColumnType.Kind.MAP ? hash + element : mix(hash, element);
        }
        yield hash;
      }
      case NULL, STRUCT, UNSUPPORTED, ARROW, EXTENSION -> throw new AssertionError(kind);
    };
  }

  private static int intAt(long address, long index) {
    return MemoryUtil.getInt(address + Integer.BYTES * index);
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
