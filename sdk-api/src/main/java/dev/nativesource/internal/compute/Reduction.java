package dev.nativesource.internal.compute;

import org.apache.arrow.memory.BufferAllocator;

/** Work that needs all rows before it gives any. Immutable. */
public interface Reduction {
  /**
   * Several threads each do the first stage on their rows, and the last stage takes their results.
   */
  enum Stage {
    ONLY,
    FIRST,
    LAST
  }

  /** Nothing is allocated until the reducer is used. */
  Reducer start(Stage stage, BufferAllocator allocator);
}
