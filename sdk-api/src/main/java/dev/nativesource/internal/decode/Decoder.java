package dev.nativesource.internal.decode;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.BatchMemory;
import dev.nativesource.spi.Fault;
import java.util.Arrays;

/**
 * Converts arrays of one encoding to the plain encoding of one type. Immutable.
 *
 * <p>Converting and picking rows are one step. So a filter, a dictionary and a list view all come
 * down to {@link #take}, and a value that nobody refers to is never looked at.
 */
abstract class Decoder {
  /** In a list of rows, asks for a null. */
  static final int NULL_ROW = -1;

  /** Returns whether arrays are in the plain encoding already. */
  boolean isPlain() {
    return false;
  }

  ArrayData all(ArrayData data, BatchMemory memory) {
    return isPlain() ? data : take(data, firstRows(data.length()), memory);
  }

  /** Returns a plain array of these rows, which the caller has checked against the length. */
  abstract ArrayData take(ArrayData data, int[] rows, BatchMemory memory);

  static int[] firstRows(int count) {
    int[] rows = new int[count];
    Arrays.setAll(rows, row -> row);
    return rows;
  }

  /** Returns the size of a plain array, whose offsets have 32 bits. */
  static int checkSize(long size, String unit, String path) {
    if (size >= Integer.MAX_VALUE - 8) {
      throw new Fault(
          ErrorCode.LIMIT_EXCEEDED,
          "column " + path + " has " + size + " " + unit + " in one batch, and the limit is 2^31");
    }
    return (int) size;
  }
}
