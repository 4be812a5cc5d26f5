package dev.nativesource.trino.block;

import io.trino.spi.block.Bitmap;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.FieldVector;

/**
 * A range of a vector's rows, and which of them are valid. Arrow lets a null hold anything, and
 * Trino does not: it must have no bytes, no elements and only null fields.
 */
final class RowRange {
  final int start;
  final int count;

  /** A bit for each row, in the layout that Arrow and Trino share. Empty if all are valid. */
  final Optional<long[]> valid;

  private RowRange(int start, int count, Optional<long[]> valid) {
    this.start = start;
    this.count = count;
    this.valid = valid;
  }

  static RowRange all(int start, int count) {
    return new RowRange(start, count, Optional.empty());
  }

  /** Returns these rows, without those that are null in the vector. */
  RowRange validIn(FieldVector vector) {
    long[] own = bits(vector.getValidityBuffer());
    valid.ifPresent(
        outer -> {
          for (int i = 0; i < own.length; i++) {
            own[i] &= outer[i];
          }
        });
    return Bitmap.hasUnsetBit(own, 0, count) ? new RowRange(start, count, Optional.of(own)) : this;
  }

  boolean isValid(int row) {
    return valid.isEmpty() || Bitmap.isSet(valid.get(), 0, row);
  }

  /** Copies these rows of an Arrow bitmap. */
  long[] bits(ArrowBuf bitmap) {
    int shift = start % Byte.SIZE;
    long[] words = new long[Bitmap.wordsForBits(shift + count)];
    byte[] bytes = new byte[words.length * Long.BYTES];
    bitmap.getBytes(start / Byte.SIZE, bytes, 0, Math.ceilDiv(shift + count, Byte.SIZE));
    ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).asLongBuffer().get(words);
    long[] aligned = new long[Bitmap.wordsForBits(count)];
    Bitmap.copyBits(words, shift, aligned, 0, count);
    return aligned;
  }

  /** Returns a view of these rows in a buffer of fixed-width values. */
  ByteBuffer view(ArrowBuf values, int width) {
    return values.nioBuffer((long) start * width, count * width).order(ByteOrder.nativeOrder());
  }

  /** Returns the bytes or elements that these rows span, of which those in nulls are not valid. */
  RowRange children(int[] offsets) {
    int first = offsets[0];
    int total = offsets[count] - first;
    long[] used = null;
    for (int row = 0; valid.isPresent() && row < count; row++) {
      int length = offsets[row + 1] - offsets[row];
      if (length != 0 && !isValid(row)) {
        used = used == null ? Bitmap.allocateWords(total, true) : used;
        Bitmap.clearBits(used, 0, offsets[row] - first, length);
      }
    }
    return new RowRange(first, total, Optional.ofNullable(used));
  }

  /** Copies these rows of an offset buffer. */
  int[] offsets(ArrowBuf buffer) {
    int[] offsets = new int[count + 1];
    all(start, count + 1).view(buffer, Integer.BYTES).asIntBuffer().get(offsets);
    return offsets;
  }

  /** Changes the offsets so that they count only the valid children, from 0. */
  void compact(int[] offsets, RowRange children) {
    if (children.valid.isPresent()) {
      int end = 0;
      for (int row = 0; row < count; row++) {
        int length = isValid(row) ? offsets[row + 1] - offsets[row] : 0;
        offsets[row] = end;
        end += length;
      }
      offsets[count] = end;
    } else if (children.start != 0) {
      for (int row = 0; row <= count; row++) {
        offsets[row] -= children.start;
      }
    }
  }
}
