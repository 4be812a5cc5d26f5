package dev.nativesource.ffm;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.arrow.memory.util.MemoryUtil;

/** Memory from malloc, to pass to C. It lives until it is closed, which must happen only once. */
record Allocation(long address) implements AutoCloseable {
  /** Copies bytes, and adds a zero. So the pointer is valid even if there are no bytes. */
  static Allocation ofBytes(byte[] bytes) {
    long address = MemoryUtil.allocateMemory(bytes.length + 1L);
    MemoryUtil.copyToMemory(bytes, 0, address, bytes.length);
    MemoryUtil.putByte(address + bytes.length, (byte) 0);
    return new Allocation(address);
  }

  static Allocation ofString(String text) {
    return ofBytes(text.getBytes(UTF_8));
  }

  /** Builds a struct whose fields all have 64 bits. */
  static Allocation ofLongs(long... fields) {
    long address = MemoryUtil.allocateMemory((long) fields.length * Long.BYTES);
    for (int i = 0; i < fields.length; i++) {
      MemoryUtil.putLong(address + (long) i * Long.BYTES, fields[i]);
    }
    return new Allocation(address);
  }

  @Override
  public void close() {
    MemoryUtil.freeMemory(address);
  }
}
