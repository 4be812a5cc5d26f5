package dev.nativesource.internal.driver;

import dev.nativesource.spi.BatchStream;
import org.apache.arrow.memory.BufferAllocator;

/** One partition that is being read. */
public interface PartitionHandle extends TaskHandle {
  /** Starts the one stream of batches, which the caller closes before this handle. */
  BatchStream read(BufferAllocator allocator);
}
