package dev.nativesource.spi;

import java.util.List;

/** Columns of equal length, and the memory that keeps them alive until the batch is closed. */
public record Batch(int rowCount, List<ArrayData> columns, BatchMemory memory)
    implements AutoCloseable {
  @Override
  public void close() {
    memory.close();
  }
}
