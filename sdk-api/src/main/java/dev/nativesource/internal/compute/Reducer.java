package dev.nativesource.internal.compute;

import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.Batch;
import dev.nativesource.spi.BatchMemory;
import java.util.List;
import java.util.function.Function;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/** One stage of a {@link Reduction}. Not thread-safe. Closing twice does nothing. */
public interface Reducer extends AutoCloseable {
  /** How many rows a batch of results has at most. */
  int BATCH_ROWS = 4096;

  /** Takes in the first {@code rowCount} rows of plain columns. The caller keeps the batch. */
  void add(Batch batch);

  /** Returns the next batch of the result, which the caller owns, or null at the end. */
  @Nullable Batch next();

  @Override
  void close();

  /** Makes a batch in memory of its own, which is freed if that fails. */
  static Batch newBatch(
      int rows, BufferAllocator allocator, Function<BatchMemory, List<ArrayData>> columns) {
    var memory = new BatchMemory(allocator);
    try {
      return new Batch(rows, columns.apply(memory), memory);
    } catch (RuntimeException | Error e) {
      memory.close();
      throw e;
    }
  }
}
