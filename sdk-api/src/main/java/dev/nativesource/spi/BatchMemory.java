package dev.nativesource.spi;

import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.ReferenceManager;

/**
 * Holds one reference to each buffer of a batch, so that the steps which a batch passes through
 * need not count references. Not thread-safe.
 */
public final class BatchMemory implements AutoCloseable {
  private final BufferAllocator allocator;
  private final List<ReferenceManager> held = new ArrayList<>(4);

  public BatchMemory(BufferAllocator allocator) {
    this.allocator = allocator;
  }

  /** Allocates a buffer of exactly this capacity, with undefined contents. */
  public ArrowBuf allocate(long bytes) {
    ArrowBuf buffer = allocator.buffer(bytes);
    hold(buffer.getReferenceManager());
    return buffer.slice(0, bytes);
  }

  /** Allocates a buffer of exactly this capacity, filled with zeros. */
  public ArrowBuf allocateZeros(long bytes) {
    return allocate(bytes).setZero(0, bytes);
  }

  /** Takes over one reference. */
  public void hold(ReferenceManager memory) {
    held.add(memory);
  }

  /** Returns how many bytes are held. */
  public long size() {
    long size = 0;
    for (ReferenceManager memory : held) {
      size += memory.getSize();
    }
    return size;
  }

  @Override
  public void close() {
    held.forEach(ReferenceManager::release);
    held.clear();
  }
}
