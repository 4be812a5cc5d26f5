package dev.nativesource.internal.filter;

import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.Fault;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import org.apache.arrow.memory.util.MemoryUtil;
import org.jspecify.annotations.Nullable;

/**
 * A constant's bytes, or a cursor over a column of strings or binaries that reads them in place.
 * Either equals the same bytes in the other, so a cursor can probe a hash set of constants.
 */
final class Bytes implements Comparable<Bytes> {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final byte @Nullable [] constant;
  private final String path;
  private final long offsets;
  private final long data;
  private final long capacity;
  private long start;
  private int length;

  Bytes(byte[] value) {
    // The padding lets a word be read at any position.
    constant = new byte[value.length + Long.BYTES];
    System.arraycopy(value, 0, constant, 0, value.length);
    length = value.length;
    path = "";
    offsets = 0;
    data = 0;
    capacity = 0;
  }

  Bytes(ArrayData array, String path) {
    this.path = path;
    constant = null;
    offsets = array.address(0);
    data = array.address(1);
    capacity = array.buffer(1).capacity();
  }

  void moveTo(int row) {
    if (constant == null) {
      int from = MemoryUtil.getInt(offsets + 4L * row);
      int to = MemoryUtil.getInt(offsets + 4L * row + 4);
      if (from < 0 || to < from || to > capacity) {
        throw Fault.inColumn(
            path,
            "ascending offsets from 0 to " + capacity,
            from + " and " + to + " at row " + row);
      }
      start = from;
      length = to - from;
    }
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
      long differences = (word(at, left) ^ first) | (word(at + part.length - 1, left) ^ last);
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
    for (int left = part.length; left > 0; left -= 8) {
      int done = part.length - left;
      if (word(at + done, left) != part.word(done, left)) {
        return false;
      }
    }
    return true;
  }

  /** Reads {@code count} bytes, or eight if that is fewer, as a little-endian word. */
  private long word(int at, int count) {
    long mask = -1L >>> (64 - 8 * Math.min(count, 8));
    if (constant != null) {
      return (long) WORDS.get(constant, at) & mask;
    }
    long position = start + at;
    return (position + 8 <= capacity ? MemoryUtil.getLong(data + position) : tail(position)) & mask;
  }

  private long tail(long position) {
    long word = 0;
    for (long at = capacity - 1; at >= position; at--) {
      word = word << 8 | (MemoryUtil.getByte(data + at) & 0xFF);
    }
    return word;
  }
}
