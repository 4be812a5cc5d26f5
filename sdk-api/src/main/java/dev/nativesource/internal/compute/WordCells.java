package dev.nativesource.internal.compute;

import static org.apache.arrow.memory.util.MemoryUtil.getLong;
import static org.apache.arrow.memory.util.MemoryUtil.putByte;
import static org.apache.arrow.memory.util.MemoryUtil.putInt;
import static org.apache.arrow.memory.util.MemoryUtil.putLong;
import static org.apache.arrow.memory.util.MemoryUtil.putShort;

import dev.nativesource.internal.binding.Domain;
import dev.nativesource.internal.filter.Keys;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.BatchMemory;
import dev.nativesource.spi.Layout;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.util.Float16;

/** Cells whose word is the value's {@linkplain Keys key}. So -0.0 becomes 0.0, and all NaNs one. */
final class WordCells extends CellFormat {
  private static final int ROWS_AT_ONCE = 512;

  private final ColumnType type;
  private final Domain domain;
  private final Layout layout;

  WordCells(ColumnType type, Domain domain, Layout layout) {
    this.type = type;
    this.domain = domain;
    this.layout = layout;
  }

  @Override
  long load(ArrayData array, int rows, BatchMemory memory) {
    if (domain == Domain.NULL) {
      return memory.allocateZeros((long) rows * CELL_BYTES).memoryAddress();
    }
    long cells = memory.allocate((long) rows * CELL_BYTES).memoryAddress();
    Keys reader = Keys.ofColumn(array, type, domain);
    long[] keys = new long[Math.min(rows, ROWS_AT_ONCE)];
    for (int first = 0; first < rows; ) {
      int count = Math.min(rows - first, keys.length);
      reader.read(first, count, keys);
      for (int i = 0; i < count; i++, first++) {
        putLong(at(cells, first), keys[i]);
        putInt(at(cells, first) + PRESENCE, array.isNull(first) ? 0 : 1);
      }
    }
    return cells;
  }

  @Override
  int compare(long cell, long other) {
    return Long.compare(getLong(cell), getLong(other));
  }

  @Override
  long hash(long hash, long cell) {
    return mix(hash, getLong(cell));
  }

  @Override
  void store(long cell, long target, Arena arena) {
    putLong(target, getLong(cell));
    putInt(target + PRESENCE, 1);
  }

  @Override
  List<ArrowBuf> buffers(long cells, int count, BatchMemory memory) {
    if (domain == Domain.NULL) {
      return List.of();
    }
    if (domain == Domain.BOOLEAN) {
      return List.of(validity(count, row -> getLong(at(cells, row)) != 0, memory));
    }
    int width = layout.width();
    ArrowBuf values = memory.allocate((long) count * width);
    for (int row = 0; row < count; row++) {
      long key = getLong(at(cells, row));
      put(values.memoryAddress() + (long) row * width, domain == Domain.FLOATING ? bits(key) : key);
    }
    return List.of(values);
  }

  private long bits(long key) {
    double value = Keys.toDouble(key);
    return switch (layout.width()) {
      case 2 -> Float16.toFloat16((float) value);
      case 4 -> Float.floatToRawIntBits((float) value);
      default -> Double.doubleToRawLongBits(value);
    };
  }

  private void put(long address, long value) {
    switch (layout.width()) {
      case 1 -> putByte(address, (byte) value);
      case 2 -> putShort(address, (short) value);
      case 4 -> putInt(address, (int) value);
      case 8 -> putLong(address, value);
      default -> {
        putLong(address, value);
        putLong(address + Long.BYTES, value >> 63);
      }
    }
  }
}
