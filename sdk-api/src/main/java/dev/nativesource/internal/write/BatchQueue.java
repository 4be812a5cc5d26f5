package dev.nativesource.internal.write;

import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.Batch;
import dev.nativesource.spi.BatchMemory;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Supplier;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.jspecify.annotations.Nullable;

/**
 * Passes batches from the thread that reads them to a write's other threads. The reading thread
 * never waits: it writes a batch itself whenever the others have enough.
 */
final class BatchQueue implements AutoCloseable {
  private static final int BATCHES_FOR_EACH_TAKER = 2;

  /** An empty entry ends one taker. */
  private final BlockingQueue<Optional<Batch>> waiting = new LinkedBlockingQueue<>();

  private final BufferAllocator allocator = new RootAllocator();
  private final int takers;

  BatchQueue(int takers) {
    this.takers = takers;
  }

  /** Fills the queue, and returns the first batch that it has no room for, or null at the end. */
  @Nullable Batch fillFrom(Supplier<@Nullable Batch> batches) {
    Batch batch = batches.get();
    while (batch != null && waiting.size() / BATCHES_FOR_EACH_TAKER < takers) {
      try (Batch shared = batch) {
        waiting.add(Optional.of(copy(shared)));
      }
      batch = batches.get();
    }
    if (batch == null) {
      end();
    }
    return batch;
  }

  /** Lets the takers finish. It may be called again. */
  void end() {
    for (int i = 0; i < takers; i++) {
      waiting.add(Optional.empty());
    }
  }

  /** Waits for a batch, which the caller then owns, or returns null at the end. */
  @Nullable Batch take() {
    try {
      return waiting.take().orElse(null);
    } catch (InterruptedException e) {
      // The task then counts as cancelled, so it does not take this for the end.
      Thread.currentThread().interrupt();
      return null;
    }
  }

  /** Frees what a failure has left. */
  @Override
  public void close() {
    waiting.forEach(batch -> batch.ifPresent(Batch::close));
    allocator.close();
  }

  /** The reader may refill its buffers before a taker has written them. */
  private Batch copy(Batch batch) {
    var memory = new BatchMemory(allocator);
    try {
      return new Batch(batch.rowCount(), copy(batch.columns(), memory), memory);
    } catch (RuntimeException | Error e) {
      memory.close();
      throw e;
    }
  }

  /** Plain arrays have no dictionaries. */
  private static List<ArrayData> copy(List<ArrayData> arrays, BatchMemory memory) {
    List<ArrayData> copies = new ArrayList<>(arrays.size());
    for (ArrayData array : arrays) {
      ArrowBuf validity = array.validity();
      copies.add(
          new ArrayData(
              array.length(),
              array.nullCount(),
              validity == null ? null : copy(validity, memory),
              array.buffers().stream().map(buffer -> copy(buffer, memory)).toList(),
              copy(array.children(), memory),
              null));
    }
    return copies;
  }

  private static ArrowBuf copy(ArrowBuf buffer, BatchMemory memory) {
    ArrowBuf copy = memory.allocate(buffer.capacity());
    copy.setBytes(0, buffer, 0, buffer.capacity());
    return copy;
  }
}
