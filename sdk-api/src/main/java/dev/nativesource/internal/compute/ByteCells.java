package dev.nativesource.internal.compute;

import static org.apache.arrow.memory.util.MemoryUtil.copyMemory;
import static org.apache.arrow.memory.util.MemoryUtil.getByte;
import static org.apache.arrow.memory.util.MemoryUtil.getInt;
import static org.apache.arrow.memory.util.MemoryUtil.getLong;
import static org.apache.arrow.memory.util.MemoryUtil.putByte;
import static org.apache.arrow.memory.util.MemoryUtil.putInt;
import static org.apache.arrow.memory.util.MemoryUtil.putLong;

import dev.nativesource.spi.ArrayChecks;
import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.BatchMemory;
import dev.nativesource.spi.Layout;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;

/**
 * Cells that point to bytes, which are ordered as unsigned. A cell has their address, one more than
 * their length, and the room that a lasting cell owns. A wide decimal becomes bytes too.
 */
final class ByteCells extends CellFormat {
  private static final int ROOM = 12;

  private final Layout layout;
  private final boolean decimal;

  ByteCells(Layout layout, boolean decimal) {
    this.layout = layout;
    this.decimal = decimal;
  }

  private static int length(long cell) {
    return Math.max(0, getInt(cell + PRESENCE) - 1);
  }

  @Override
  long load(ArrayData array, int rows, BatchMemory memory) {
    long cells = memory.allocateZeros((long) rows * CELL_BYTES).memoryAddress();
    boolean fixed = layout.shape() == Layout.Shape.FIXED_WIDTH;
    long first = array.address(0);
    ArrowBuf values = array.buffer(fixed ? 0 : 1);
    if (decimal) {
      values = memory.allocate((long) rows * layout.width());
      reverse(first, values.memoryAddress(), rows, 0);
    }
    for (int row = 0; row < rows; row++) {
      if (!array.isNull(row)) {
        long start = fixed ? (long) row * layout.width() : layout.offset(first, row);
        long end = fixed ? start + layout.width() : layout.offset(first, row + 1L);
        ArrayChecks.checkRange(layout, start, end, values.capacity());
        putLong(at(cells, row), values.memoryAddress() + start);
        putInt(at(cells, row) + PRESENCE, (int) (end - start) + 1);
      }
    }
    return cells;
  }

  /** Reverses the bytes of each decimal and flips its sign, which is then at this offset. */
  private void reverse(long from, long to, int count, int sign) {
    int width = layout.width();
    for (long start = 0; start < (long) count * width; start += width) {
      for (int at = 0; at < width; at += Long.BYTES) {
        putLong(
            to + start + at, Long.reverseBytes(getLong(from + start + width - Long.BYTES - at)));
      }
      putByte(to + start + sign, (byte) (getByte(to + start + sign) ^ 0x80));
    }
  }

  @Override
  int compare(long cell, long other) {
    long left = getLong(cell);
    long right = getLong(other);
    int common = Math.min(length(cell), length(other));
    int at = 0;
    while (at <= common - Long.BYTES && getLong(left + at) == getLong(right + at)) {
      at += Long.BYTES;
    }
    for (; at < common; at++) {
      int order = Byte.compareUnsigned(getByte(left + at), getByte(right + at));
      if (order != 0) {
        return order;
      }
    }
    return Integer.compare(length(cell), length(other));
  }

  @Override
  long hash(long hash, long cell) {
    long bytes = getLong(cell);
    int length = length(cell);
    long result = hash;
    int at = 0;
    for (; at <= length - Long.BYTES; at += Long.BYTES) {
      result = mix(result, getLong(bytes + at));
    }
    long tail = length;
    for (; at < length; at++) {
      tail = tail << Byte.SIZE | (getByte(bytes + at) & 0xFF);
    }
    return mix(result, tail);
  }

  /** The room at least doubles, so a bound that is replaced often wastes no more than it holds. */
  @Override
  void store(long cell, long target, Arena arena) {
    int length = length(cell);
    int room = getInt(target + ROOM);
    if (length > room) {
      room = Math.max(length, 2 * room);
      putLong(target, arena.allocate(room));
      putInt(target + ROOM, room);
    }
    copyMemory(getLong(cell), getLong(target), length);
    putInt(target + PRESENCE, length + 1);
  }

  @Override
  List<ArrowBuf> buffers(long cells, int count, BatchMemory memory) {
    if (layout.shape() == Layout.Shape.BYTES) {
      ArrowBuf offsets = Gather.offsets(layout, count, row -> length(at(cells, row)), memory);
      ArrowBuf values = memory.allocate(offsets.getInt(4L * count));
      for (int row = 0; row < count; row++) {
        long cell = at(cells, row);
        copyMemory(getLong(cell), values.memoryAddress() + offsets.getInt(4L * row), length(cell));
      }
      return List.of(offsets, values);
    }
    ArrowBuf values = memory.allocateZeros((long) count * layout.width());
    for (int row = 0; row < count; row++) {
      long cell = at(cells, row);
      long target = values.memoryAddress() + (long) row * layout.width();
      if (decimal && !isNull(cell)) {
        reverse(getLong(cell), target, 1, layout.width() - 1);
      } else {
        copyMemory(getLong(cell), target, length(cell));
      }
    }
    return List.of(values);
  }
}
