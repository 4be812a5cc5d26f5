package dev.nativesource.spi;

import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.ForeignAllocation;
import org.apache.arrow.memory.OwnershipTransferResult;
import org.apache.arrow.memory.ReferenceManager;

/**
 * One reference count for many buffers that an allocator was charged for at once. Thread-safe.
 *
 * <p>Arrow's own ledger takes a lock and a map lookup to retain a buffer, which costs more than all
 * the rest of an import. This counts references within one allocator itself, holds a single
 * reference to the ledger, and leaves moves between allocators to it.
 */
public final class SharedMemory implements ReferenceManager {
  private static final AtomicIntegerFieldUpdater<SharedMemory> REFERENCES =
      AtomicIntegerFieldUpdater.newUpdater(SharedMemory.class, "references");

  private final BufferAllocator allocator;
  private ReferenceManager ledger = NO_OP;
  private boolean foreign;
  private volatile int references = 1;

  /** Creates the count, with one reference for the caller. */
  public SharedMemory(BufferAllocator allocator) {
    this.allocator = allocator;
  }

  /** Takes over a buffer of the allocator, and releases it with the last reference. */
  public void chargeTo(ArrowBuf owner) {
    ledger = owner.getReferenceManager();
  }

  /** Charges for a library's memory, and calls its release with the last reference. */
  public void chargeForeign(long address, long bytes, Runnable release) {
    chargeTo(
        allocator.wrapForeignAllocation(
            new ForeignAllocation(bytes, address) {
              @Override
              protected void release0() {
                // A buffer that was moved to another allocator comes here by way of Arrow alone.
                PlatformThreads.run(release);
              }
            }));
    foreign = true;
  }

  /** Returns a buffer under this count, without adding a reference. */
  public ArrowBuf view(long address, long bytes) {
    return new ArrowBuf(this, null, bytes, address).writerIndex(bytes);
  }

  @Override
  public int getRefCount() {
    return references;
  }

  @Override
  public boolean release() {
    return release(1);
  }

  @Override
  public boolean release(int decrement) {
    int left = REFERENCES.addAndGet(this, -decrement);
    if (left < 0) {
      throw new IllegalStateException("The memory of a batch was released too often");
    }
    if (left > 0) {
      return false;
    }
    // The ledger calls the library in a monitor, where on Java 21 a wait would hold the carrier.
    return foreign ? PlatformThreads.<Boolean>call(ledger::release) : ledger.release();
  }

  @Override
  public void retain() {
    retain(1);
  }

  @Override
  public void retain(int increment) {
    if (REFERENCES.getAndAdd(this, increment) <= 0) {
      REFERENCES.addAndGet(this, -increment);
      throw new IllegalStateException("The memory of a batch was used after its release");
    }
  }

  @Override
  public ArrowBuf retain(ArrowBuf buffer, BufferAllocator target) {
    if (!target.equals(allocator)) {
      return ledger.retain(buffer, target);
    }
    retain();
    return deriveBuffer(buffer, 0, buffer.capacity())
        .readerIndex(buffer.readerIndex())
        .writerIndex(buffer.writerIndex());
  }

  @Override
  public ArrowBuf deriveBuffer(ArrowBuf buffer, long index, long length) {
    return new ArrowBuf(this, null, length, buffer.memoryAddress() + index);
  }

  @Override
  public OwnershipTransferResult transferOwnership(ArrowBuf buffer, BufferAllocator target) {
    return ledger.transferOwnership(buffer, target);
  }

  @Override
  public BufferAllocator getAllocator() {
    return allocator;
  }

  @Override
  public long getSize() {
    return ledger.getSize();
  }

  @Override
  public long getAccountedSize() {
    return ledger.getAccountedSize();
  }
}
