package dev.nativesource.trino.read;

import dev.nativesource.error.NativeSourceException;
import dev.nativesource.scan.ReadOptions;
import io.trino.spi.block.Block;
import io.trino.spi.connector.MemoryContext;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;

/** What one split reads. */
sealed interface Read permits PartitionRead, AggregateRead {
  BufferAllocator newAllocator(MemoryContext memory);

  ArrowReader open(BufferAllocator allocator, ReadOptions options);

  /** Returns a range of a batch, with a block for each column that Trino asked for. */
  Block[] copy(VectorSchemaRoot batch, int start, int count);

  RuntimeException translate(NativeSourceException failure);
}
