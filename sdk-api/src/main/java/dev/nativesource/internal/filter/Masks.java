package dev.nativesource.internal.filter;

import java.util.Arrays;
import org.apache.arrow.memory.ArrowBuf;

/** Sets of rows, 64 to a word. A mask never changes once it is returned, so it can be shared. */
final class Masks {
  private Masks() {}

  static long[] all(int rowCount) {
    long[] mask = new long[(int) ((rowCount + 63L) >>> 6)];
    Arrays.fill(mask, -1L);
    if (rowCount % 64 != 0) {
      mask[mask.length - 1] = (1L << rowCount) - 1;
    }
    return mask;
  }

  static boolean isEmpty(long[] mask) {
    for (long word : mask) {
      if (word != 0) {
        return false;
      }
    }
    return true;
  }

  static long[] and(long[] left, long[] right) {
    long[] result = new long[left.length];
    for (int i = 0; i < result.length; i++) {
      result[i] = left[i] & right[i];
    }
    return result;
  }

  static long[] or(long[] left, long[] right) {
    long[] result = new long[left.length];
    for (int i = 0; i < result.length; i++) {
      result[i] = left[i] | right[i];
    }
    return result;
  }

  static long[] without(long[] left, long[] right) {
    long[] result = new long[left.length];
    for (int i = 0; i < result.length; i++) {
      result[i] = left[i] & ~right[i];
    }
    return result;
  }

  /** Returns those of the rows that are set in an Arrow bitmap, which may end inside a word. */
  static long[] setIn(ArrowBuf bitmap, long[] rows) {
    long[] result = new long[rows.length];
    int whole = (int) Math.min(rows.length, bitmap.capacity() / 8);
    for (int i = 0; i < whole; i++) {
      result[i] = rows[i] & bitmap.getLong(8L * i);
    }
    if (whole < rows.length) {
      long last = 0;
      for (long at = 8L * whole; at < bitmap.capacity(); at++) {
        last |= (bitmap.getByte(at) & 0xFFL) << (at % 8 * 8);
      }
      result[whole] = rows[whole] & last;
    }
    return result;
  }

  static int[] positions(long[] mask) {
    int count = 0;
    for (long word : mask) {
      count += Long.bitCount(word);
    }
    int[] positions = new int[count];
    int next = 0;
    for (int i = 0; i < mask.length; i++) {
      for (long word = mask[i]; word != 0; word &= word - 1) {
        positions[next++] = i * 64 + Long.numberOfTrailingZeros(word);
      }
    }
    return positions;
  }
}
