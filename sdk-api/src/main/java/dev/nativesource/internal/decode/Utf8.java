package dev.nativesource.internal.decode;

import dev.nativesource.internal.protobuf.UnsafeByteOperations;
import org.apache.arrow.memory.util.MemoryUtil;

/** Checks UTF-8 in native memory. */
final class Utf8 {
  private static final long HIGH_BITS = 0x8080808080808080L;

  private Utf8() {}

  static boolean isValid(long address, int length) {
    return isAscii(address, length)
        || UnsafeByteOperations.unsafeWrap(MemoryUtil.directBuffer(address, length)).isValidUtf8();
  }

  static boolean isAscii(long address, int length) {
    long bits = 0;
    int words = length / Long.BYTES;
    for (int word = 0; word < words; word++) {
      bits |= MemoryUtil.getLong(address + 8L * word);
    }
    for (int i = words * Long.BYTES; i < length; i++) {
      bits |= MemoryUtil.getByte(address + i);
    }
    return (bits & HIGH_BITS) == 0;
  }

  static boolean isContinuation(byte value) {
    return (value & 0xC0) == 0x80;
  }
}
