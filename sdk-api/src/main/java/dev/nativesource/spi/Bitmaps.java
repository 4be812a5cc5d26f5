package dev.nativesource.spi;

import org.apache.arrow.memory.util.MemoryUtil;

/** Arrow bitmaps at raw addresses. The caller answers for their bounds. */
public final class Bitmaps {
  private Bitmaps() {}

  /** Returns the number of bytes that hold this many bits. */
  public static long bytes(long bits) {
    return (bits + 7) >>> 3;
  }

  public static boolean get(long address, long bit) {
    return (MemoryUtil.getByte(address + (bit >>> 3)) >> (bit & 7) & 1) != 0;
  }

  public static void set(long address, long bit) {
    long at = address + (bit >>> 3);
    MemoryUtil.putByte(at, (byte) (MemoryUtil.getByte(at) | 1 << (bit & 7)));
  }

  /** Counts the clear bits among the first {@code length}. */
  public static int countClear(long address, int length) {
    int set = 0;
    int words = length >>> 6;
    for (int word = 0; word < words; word++) {
      set += Long.bitCount(MemoryUtil.getLong(address + 8L * word));
    }
    for (int bit = words << 6; bit < length; bit++) {
      set += get(address, bit) ? 1 : 0;
    }
    return length - set;
  }
}
