package dev.nativesource.internal.filter;

import dev.nativesource.internal.binding.ByteStrings;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.Fault;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/**
 * A constant's bytes, or a cursor over a column of strings or binaries that reads them in place.
 * Either equals the same bytes in the other, so a cursor can probe a hash set of constants.
 */
final class Bytes implements Comparable<Bytes> {
  private static final int VARIABLE = -1;

  private final long @Nullable [] constant;
  private final String path;
  private final int width;
  private final long offsets;
  private final long data;
  private final long capacity;
  private long start;
  private int length;

  /** Takes a {@code String}, a {@code UUID} or a {@code byte[]}. */
  Bytes(Object literal) {
    byte[] value = ByteStrings.of(literal);
    // The padding lets a word be read at any position.
    constant = new long[value.length / 8 + 2];
    for (int i = 0; i < value.length; i++) {
      constant[i / 8] |= (value[i] & 0xFFL) << (i % 8 * 8);
    }
    length = value.length;
    path = "";
    width = VARIABLE;
    offsets = 0;
    data = 0;
    capacity = 0;
  }

  Bytes(ArrayData array, ColumnType type, String path) {
    this.path = path;
    constant = null;
    width =
        type.arrowType() instanceof ArrowType.FixedSizeBinary fixed
            ? fixed.getByteWidth()
            : VARIABLE;
    ArrowBuf values = array.buffer(width == VARIABLE ? 1 : 0);
    offsets = array.address(0);
    data = values.memoryAddress();
    capacity = values.capacity();
  }

  void moveTo(int row) {
    if (width != VARIABLE) {
      start = (long) width * row;
      length = width;
    } else if (constant == null) {
      int from = MemoryUtil.getInt(offsets + 4L * row);
      int to = MemoryUtil.getInt(offsets + 4L * row + 4);
      if (from < 0 || to < from || to > capacity) {
        throw outOfRange(row, from, to);
      }
      start = from;
      length = to - from;
    }
  }

  /** Returns whether the {@link #key} holds the whole value. */
  boolean isShort() {
    return length < Long.BYTES;
  }

  /**
   * Packs the first seven bytes, then the length up to eight. Keys order any value against a short
   * one, so that codes and flags get the kernels of numbers.
   */
  long key() {
    // Selects by arithmetic, since lengths vary too much for a branch.
    int excess = length - 7;
    int kept = 7 + (excess & excess >> 31);
    long prefix = Long.reverseBytes(word(0) & ((1L << (8 * kept)) - 1));
    return (prefix | (kept + (-excess >>> 31))) ^ Long.MIN_VALUE;
  }

  Keys keys() {
    return (first, count, keys) -> {
      for (int i = 0; i < count; i++) {
        moveTo(first + i);
        keys[i] = key();
      }
    };
  }

  boolean startsWith(Bytes prefix) {
    return prefix.length <= length && matchesAt(0, prefix);
  }

  boolean endsWith(Bytes suffix) {
    return suffix.length <= length && matchesAt(length - suffix.length, suffix);
  }

  boolean contains(Bytes part) {
    if (part.length == 0) {
      return true;
    }
    // Tries eight positions at once for the part's first and last bytes.
    long ones = 0x0101_0101_0101_0101L;
    long first = part.word(0, 1) * ones;
    long last = part.word(part.length - 1, 1) * ones;
    int positions = length - part.length + 1;
    for (int left = positions; left > 0; left -= 8) {
      int at = positions - left;
      long differences = (word(at) ^ first) | (word(at + part.length - 1) ^ last);
      for (long hits = (differences - ones) & ~differences & ones << 7;
          hits != 0;
          hits &= hits - 1) {
        int hit = Long.numberOfTrailingZeros(hits) >>> 3;
        if (hit < left && matchesAt(at + hit, part)) {
          return true;
        }
      }
    }
    return false;
  }

  @Override
  public int compareTo(Bytes other) {
    int common = Math.min(length, other.length);
    for (int left = common; left > 0; left -= 8) {
      long a = word(common - left, left);
      long b = other.word(common - left, left);
      if (a != b) {
        return Long.compareUnsigned(Long.reverseBytes(a), Long.reverseBytes(b));
      }
    }
    return Integer.compare(length, other.length);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Bytes that && length == that.length && matchesAt(0, that);
  }

  @Override
  public int hashCode() {
    long hash = length;
    for (int left = length; left > 0; left -= 8) {
      hash = (hash ^ hash >>> 32 ^ word(length - left, left)) * 0x9E37_79B9_7F4A_7C15L;
    }
    return Long.hashCode(hash);
  }

  private boolean matchesAt(int at, Bytes part) {
    int done = 0;
    for (; part.length - done > 8; done += 8) {
      if (word(at + done) != part.word(done)) {
        return false;
      }
    }
    return word(at + done, part.length - done) == part.word(done, part.length - done);
  }

  /** Reads {@code count} bytes, or eight if that is fewer, as a little-endian word. */
  private long word(int at, int count) {
    return count >= 8 ? word(at) : word(at) & ((1L << (8 * count)) - 1);
  }

  /** Reads eight bytes, of which those past the end of the value mean nothing. */
  private long word(int at) {
    if (constant != null) {
      int shift = (at & 7) * 8;
      return (constant[at >>> 3] >>> shift) | ((constant[(at >>> 3) + 1] << 1) << (63 - shift));
    }
    long position = start + at;
    return position + 8 <= capacity ? MemoryUtil.getLong(data + position) : tail(position);
  }

  private Fault outOfRange(int row, int from, int to) {
    return Fault.inColumn(
        path, "ascending offsets from 0 to " + capacity, from + " and " + to + " at row " + row);
  }

  private long tail(long position) {
    long word = 0;
    for (long at = capacity - 1; at >= position; at--) {
      word = word << 8 | (MemoryUtil.getByte(data + at) & 0xFF);
    }
    return word;
  }
}
