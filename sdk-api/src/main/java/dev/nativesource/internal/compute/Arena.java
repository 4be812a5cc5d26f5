package dev.nativesource.internal.compute;

import dev.nativesource.spi.BatchMemory;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;

/** Hands out bytes that never move, and that are all freed together. */
final class Arena implements AutoCloseable {
  private static final int MIN_BLOCK_BYTES = 1 << 10;
  private static final int MAX_BLOCK_BYTES = 1 << 20;

  private final BatchMemory blocks;
  private int blockBytes = MIN_BLOCK_BYTES;
  private long next;
  private long left;

  Arena(BufferAllocator allocator) {
    blocks = new BatchMemory(allocator);
  }

  /** Returns an address. */
  long allocate(int bytes) {
    if (bytes > left) {
      ArrowBuf block = blocks.allocate(Math.max(bytes, blockBytes));
      blockBytes = Math.min(2 * blockBytes, MAX_BLOCK_BYTES);
      next = block.memoryAddress();
      left = block.capacity();
    }
    left -= bytes;
    next += bytes;
    return next - bytes;
  }

  @Override
  public void close() {
    blocks.close();
  }
}
