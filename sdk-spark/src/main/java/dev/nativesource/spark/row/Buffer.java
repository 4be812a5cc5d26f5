package dev.nativesource.spark.row;

import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;

/** Arrow memory that grows, and is written at its raw address. */
final class Buffer implements AutoCloseable {
  private final BufferAllocator allocator;
  private ArrowBuf memory;
  long address;
  long capacity;

  Buffer(BufferAllocator allocator) {
    this.allocator = allocator;
    memory = allocator.getEmpty();
  }

  /** Makes room for this many bytes in all, and keeps the contents. */
  void reserve(long bytes) {
    if (bytes > capacity) {
      ArrowBuf larger = allocator.buffer(Math.max(bytes, 2 * capacity));
      larger.setBytes(0, memory, 0, capacity);
      memory.close();
      memory = larger;
      address = larger.memoryAddress();
      capacity = larger.capacity();
    }
  }

  ArrowBuf memory() {
    return memory;
  }

  @Override
  public void close() {
    memory.close();
  }
}
