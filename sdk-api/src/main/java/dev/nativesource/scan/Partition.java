package dev.nativesource.scan;

import dev.nativesource.internal.entry.Implementation;
import dev.nativesource.schema.SourceSchema;
import java.io.Serializable;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;

/**
 * A part of a scan that can be read anywhere, any number of times. Immutable and thread-safe.
 *
 * <p>Its bytes are versioned and checksummed, and Java serialization uses them too. They name a
 * library to load, so take them only from those you trust. They may hold the value of any option
 * that the source does not name as a secret.
 */
public interface Partition extends Serializable {
  /**
   * Restores a partition from {@link #toBytes}.
   *
   * @throws IllegalArgumentException if the bytes are damaged, or come from a later release
   */
  static Partition fromBytes(byte[] bytes) {
    return Implementation.INSTANCE.restorePartition(bytes);
  }

  byte[] toBytes();

  /**
   * Returns these bytes without what all partitions of a plan share, such as a long filter. Send
   * one partition whole, and the others in this form.
   */
  byte[] toSiblingBytes();

  /**
   * Restores another partition of this one's plan from {@link #toSiblingBytes}.
   *
   * @throws IllegalArgumentException if the bytes are damaged, or belong to another plan
   */
  Partition sibling(byte[] bytes);

  /** Returns the position of this partition in its plan. */
  int index();

  /** Returns the columns that it gives. */
  SourceSchema schema();

  /** Reads this partition with the default options. */
  default ArrowReader open(BufferAllocator allocator) {
    return open(allocator, ReadOptions.defaults());
  }

  /**
   * Reads this partition, with the same build of the library that planned it.
   *
   * <p>The caller closes the reader. It never loads an empty batch. A batch is valid until the next
   * is loaded, and a vector that is transferred out stays valid until it is closed, which keeps its
   * whole batch. Vectors may point into the library's memory, so do not write to them. That memory
   * counts against the allocator.
   *
   * <p>One thread at a time reads. Another may close the reader during {@code loadNextBatch}, which
   * cancels that call and waits for it. After a failure, every further call fails in the same way.
   */
  ArrowReader open(BufferAllocator allocator, ReadOptions options);
}
