package dev.nativesource.internal.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.nativesource.spi.Fault;
import java.util.Arrays;
import org.apache.arrow.memory.util.MemoryUtil;
import org.jspecify.annotations.Nullable;

/**
 * Makes the strings of one column from UTF-8 in native memory. Not thread-safe.
 *
 * <p>Short strings tend to repeat, so it keeps them by their bytes, which fit in three longs. While
 * most of them are new, it leaves the cache alone.
 */
final class StringDecoder {
  private static final int KEY_BYTES = 3 * Long.BYTES;
  private static final int SLOT_BITS = 8;
  private static final int MAX_CREDIT = 2048;
  private static final int COST_OF_MISS = 4;
  private static final int PAUSE = 1 << 16;
  private static final char REPLACEMENT = 0xFFFD;

  /** For each size, the bits of the three longs that belong to the string. */
  private static final long[] MASKS = masks();

  private record Entry(long first, long second, long third, String text) {}

  private final ColumnPath path;
  private final byte[] scratch = new byte[1024];
  private final @Nullable Entry[] entries = new Entry[1 << SLOT_BITS];

  /** Hits raise it and misses lower it. Below zero, it counts down a pause. */
  private int credit = MAX_CREDIT;

  StringDecoder(ColumnPath path) {
    this.path = path;
  }

  /** {@code readable} bytes at the address may be read, which is at least {@code size}. */
  String decode(long address, int size, long readable) {
    if (credit < 0) {
      credit = credit == -1 ? MAX_CREDIT : credit + 1;
      return create(address, size);
    }
    if (size >= KEY_BYTES || readable < KEY_BYTES) {
      return create(address, size);
    }
    long first = MemoryUtil.getLong(address) & MASKS[3 * size];
    long second = MemoryUtil.getLong(address + 8) & MASKS[3 * size + 1];
    long third = (MemoryUtil.getLong(address + 16) & MASKS[3 * size + 2]) | ((long) size << 56);
    int slot = (int) (((first + 31 * second + third) * 0x9E3779B97F4A7C15L) >>> -SLOT_BITS);
    Entry entry = entries[slot];
    if (entry != null && entry.first == first && entry.second == second && entry.third == third) {
      credit = Math.min(credit + 1, MAX_CREDIT);
    } else {
      entry = new Entry(first, second, third, create(address, size));
      entries[slot] = entry;
      credit = credit < COST_OF_MISS ? -PAUSE : credit - COST_OF_MISS;
    }
    return entry.text;
  }

  private String create(long address, int size) {
    byte[] bytes = size <= scratch.length ? scratch : new byte[size];
    MemoryUtil.copyFromMemory(address, bytes, 0, size);
    var text = new String(bytes, 0, size, UTF_8);
    // Java replaces bad bytes. The search costs nothing in a string of Latin-1.
    if (text.indexOf(REPLACEMENT) >= 0
        && !Arrays.equals(text.getBytes(UTF_8), Arrays.copyOf(bytes, size))) {
      throw Fault.inColumn(path.name(), "UTF-8", "other bytes");
    }
    return text;
  }

  private static long[] masks() {
    long[] masks = new long[3 * KEY_BYTES];
    for (int size = 0; size < KEY_BYTES; size++) {
      for (int i = 0; i < size; i++) {
        masks[3 * size + i / Long.BYTES] |= 0xFFL << (Byte.SIZE * (i % Long.BYTES));
      }
    }
    return masks;
  }
}
