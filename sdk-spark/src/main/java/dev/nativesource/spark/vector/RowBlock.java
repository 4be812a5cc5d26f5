package dev.nativesource.spark.vector;

import static org.apache.spark.unsafe.Platform.BYTE_ARRAY_OFFSET;

import java.util.Arrays;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;

/**
 * A few {@link UnsafeRow}s side by side. They are added with their sizes, and then each column is
 * written, in order.
 *
 * <p>A row's head has a bit for each null and a word for each column. Its tail has the values that
 * fit no word, padded to whole words. The word of such a value holds its offset and its size.
 */
final class RowBlock {
  static final int MOST_ROWS = 64;

  /** With the buffers that it is filled from, a block should fit the second-level cache. */
  private static final int TARGET_BYTES = 256 << 10;

  private static final int LONGEST_COPY_BY_WORDS = 64;
  private static final int SMALLEST_PAGE = 4096;

  private final UnsafeRow pointer;
  private final int bitmapSize;
  private final int headSize;
  private final int[] starts = new int[MOST_ROWS + 1];

  /** For each row, the offset of its next value in the tail. */
  private final int[] tails = new int[MOST_ROWS];

  private byte[] bytes = {};
  private int count;

  RowBlock(int columns) {
    pointer = new UnsafeRow(columns);
    bitmapSize = UnsafeRow.calculateBitSetWidthInBytes(columns);
    headSize = headSize(columns);
  }

  static int headSize(int columns) {
    return UnsafeRow.calculateBitSetWidthInBytes(columns) + Long.BYTES * columns;
  }

  /** Adds what a column takes in the tails of some rows. */
  static void measure(BytesView view, int first, long[] tails) {
    for (int row = 0; row < tails.length; row++) {
      tails[row] += view.isNullAt(first + row) ? 0 : padded(view.length(first + row));
    }
  }

  /** A library's negative length comes out too large for any row, and so writes nothing. */
  private static long padded(int length) {
    return (Integer.toUnsignedLong(length) + 7) & -8;
  }

  void clear() {
    count = 0;
  }

  boolean hasRoom() {
    return starts[count] < TARGET_BYTES;
  }

  void add(long tailSize) {
    int start = starts[count];
    int end = Math.toIntExact(start + headSize + tailSize);
    if (end > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(end, 2 * Math.min(end, TARGET_BYTES)));
    }
    Arrays.fill(bytes, start, start + bitmapSize, (byte) 0);
    tails[count] = headSize;
    starts[++count] = end;
  }

  UnsafeRow row(int row) {
    pointer.pointTo(bytes, start(row), starts[row + 1] - starts[row]);
    return pointer;
  }

  /** Nulls come at random, so this takes no branch on them. */
  void write(int column, FixedWidthView view, int first) {
    byte[] target = bytes;
    long word = wordOffset(column);
    for (int row = 0, rows = count; row < rows; row++) {
      long start = start(row);
      int isNull = view.nullBit(first + row);
      markNull(target, start, column, isNull);
      Platform.putLong(target, start + word, view.word(first + row) & (isNull - 1L));
    }
  }

  void write(int column, BytesView view, int first) {
    byte[] target = bytes;
    long word = wordOffset(column);
    for (int row = 0, rows = count; row < rows; row++) {
      long start = start(row);
      if (view.isNullAt(first + row)) {
        markNull(target, start, column, 1);
        Platform.putLong(target, start + word, 0);
      } else {
        int length = view.length(first + row);
        int offset = claim(row, padded(length));
        Platform.putLong(target, start + word, ((long) offset << 32) | length);
        copyPadded(view.address(first + row), length, target, start + offset);
      }
    }
  }

  /** Writes a field of another row, in whose tail it takes this many bytes. */
  void write(int column, int row, UnsafeRow source, int field, int tailSize) {
    long start = start(row);
    long word = source.getLong(field);
    if (tailSize > 0) {
      int offset = claim(row, tailSize);
      long from = source.getBaseOffset() + (word >>> 32);
      Platform.copyMemory(source.getBaseObject(), from, bytes, start + offset, tailSize);
      word = ((long) offset << 32) | (word & 0xFFFF_FFFFL);
    }
    markNull(bytes, start, column, source.isNullAt(field) ? 1 : 0);
    Platform.putLong(bytes, start + wordOffset(column), word);
  }

  private long start(int row) {
    return (long) BYTE_ARRAY_OFFSET + starts[row];
  }

  private long wordOffset(int column) {
    return bitmapSize + (long) Long.BYTES * column;
  }

  /** Returns the offset of room in a tail. */
  private int claim(int row, long size) {
    int offset = tails[row];
    tails[row] = offset + (int) size;
    return offset;
  }

  private static void markNull(byte[] target, long start, int column, int isNull) {
    long at = start + (column >>> 3);
    Platform.putByte(target, at, (byte) (Platform.getByte(target, at) | (isNull << (column & 7))));
  }

  /**
   * A call to copy memory costs more than a short value does. Its last word may reach past the
   * buffer, which is harmless as long as it stays in the same page.
   */
  private static void copyPadded(long from, int length, byte[] target, long to) {
    if (length == 0) {
      return;
    }
    long last = padded(length) - Long.BYTES;
    if (length > LONGEST_COPY_BY_WORDS
        || ((from + last) & (SMALLEST_PAGE - 1)) > SMALLEST_PAGE - Long.BYTES) {
      Platform.putLong(target, to + last, 0);
      Platform.copyMemory(null, from, target, to, length);
      return;
    }
    for (int at = 0; at < last; at += Long.BYTES) {
      Platform.putLong(target, to + at, Platform.getLong(null, from + at));
    }
    long mask = -1L >>> (Byte.SIZE * (-length & 7));
    Platform.putLong(target, to + last, Platform.getLong(null, from + last) & mask);
  }
}
