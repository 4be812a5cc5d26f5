package dev.nativesource.flink.source;

import dev.nativesource.scan.ReadOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.columnar.ColumnarRowData;
import org.apache.flink.table.data.columnar.vector.VectorizedColumnBatch;
import org.jspecify.annotations.Nullable;

/**
 * The batches of a split that are still to be read. The contract cannot seek, so a restored split
 * is read from its start, and the rows before its position are dropped. The last of them must be
 * the row that the split stopped at.
 */
final class SplitCursor implements AutoCloseable {
  private final NativeSourceSplit split;
  private final Output output;
  private final BufferAllocator allocator;
  private final ReadOptions options;
  private @Nullable ArrowReader batches;
  private long toSkip;

  /** The rows of a batch from {@code first} on. */
  record Rows(VectorizedColumnBatch batch, int first) {}

  SplitCursor(
      NativeSourceSplit split, Output output, BufferAllocator allocator, ReadOptions options) {
    this.split = split;
    this.output = output;
    this.allocator = allocator;
    this.options = options;
    toSkip = split.rowsRead();
  }

  /** Returns null after the last batch. The first call opens the partition. */
  @Nullable Rows next() {
    try {
      if (batches == null) {
        batches = split.partition().open(allocator, options);
      }
      while (batches.loadNextBatch()) {
        VectorSchemaRoot root = batches.getVectorSchemaRoot();
        int skipped = (int) Math.min(toSkip, root.getRowCount());
        toSkip -= skipped;
        if (toSkip == 0) {
          VectorizedColumnBatch batch = output.copyOf(root);
          if (skipped > 0) {
            requireSameRow(new ColumnarRowData(batch, skipped - 1));
          }
          if (skipped < root.getRowCount()) {
            return new Rows(batch, skipped);
          }
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    close();
    if (toSkip > 0) {
      throw new IllegalStateException(
          "%s has changed since the checkpoint: expected %d rows or more but found %d"
              .formatted(split.partition(), split.rowsRead(), split.rowsRead() - toSkip));
    }
    return null;
  }

  private void requireSameRow(RowData row) {
    if (!split.stoppedAt(row, output.rowType())) {
      throw new IllegalStateException(
          "%s has changed since the checkpoint: its row %d is another. To resume a partition, its library must give the same rows in the same order"
              .formatted(split.partition(), split.rowsRead()));
    }
  }

  @Override
  public void close() {
    try {
      if (batches != null) {
        batches.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
