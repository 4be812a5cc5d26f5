package dev.nativesource.internal.compute;

import static org.apache.arrow.memory.util.MemoryUtil.copyMemory;

import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/** A growing array of entries of one size, which start as zeros. Growing moves them. */
final class Slab implements AutoCloseable {
  private final int width;
  private final BufferAllocator allocator;
  private @Nullable ArrowBuf buffer;
  private long address;
  private long capacity;

  Slab(int width, BufferAllocator allocator) {
    this.width = width;
    this.allocator = allocator;
  }

  /** Makes room for this many entries in all. */
  void reserve(long entries) {
    if (entries * width > capacity) {
      ArrowBuf larger = allocator.buffer(Math.max(entries * width, 2 * capacity));
      copyMemory(address, larger.memoryAddress(), capacity);
      larger.setZero(capacity, larger.capacity() - capacity);
      close();
      buffer = larger;
      address = larger.memoryAddress();
      capacity = larger.capacity();
    }
  }

  /** Returns the address of an entry that there is room for. */
  long at(int index) {
    return address + (long) index * width;
  }

  @Override
  public void close() {
    if (buffer != null) {
      buffer.close();
      buffer = null;
      capacity = 0;
    }
  }
}
