package dev.nativesource.trino.read;

import static io.trino.spi.StandardErrorCode.NUMERIC_VALUE_OUT_OF_RANGE;

import dev.nativesource.NativeSource;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.scan.Aggregate;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.trino.block.BlockCopier;
import dev.nativesource.trino.catalog.NativeColumnHandle;
import dev.nativesource.trino.catalog.Table;
import io.trino.spi.block.Block;
import io.trino.spi.connector.MemoryContext;
import java.util.List;
import org.apache.arrow.memory.AllocationListener;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/** The final result of a scan's aggregates, which the SDK merges from all of its partitions. */
final class AggregateRead implements Read {
  private final Table table;
  private final NativeTableHandle handle;
  private final List<NativeColumnHandle> columns;
  private final int[] positions;

  /** Why Trino gave no more memory. */
  private volatile @Nullable RuntimeException refusal;

  AggregateRead(Table table, NativeTableHandle handle, List<NativeColumnHandle> columns) {
    this.table = table;
    this.handle = handle;
    this.columns = columns;
    positions = columns.stream().mapToInt(Aggregates.resultColumns(handle)::indexOf).toArray();
  }

  /** All groups are made before the first batch, so Trino hears of their memory as they grow. */
  @Override
  public BufferAllocator newAllocator(MemoryContext memory) {
    var listener =
        new AllocationListener() {
          private long bytes;

          @Override
          public synchronized void onPreAllocation(long size) {
            try {
              memory.setBytes(bytes + size);
            } catch (RuntimeException e) {
              refusal = e;
              throw new OutOfMemoryException(e);
            }
            bytes += size;
          }

          @Override
          public synchronized void onRelease(long size) {
            bytes = Math.max(0, bytes - size);
          }
        };
    return new RootAllocator(listener, Long.MAX_VALUE);
  }

  @Override
  public ArrowReader open(BufferAllocator allocator, ReadOptions options) {
    try (NativeSource source = table.source().open()) {
      return Scans.rows(source, table, handle)
          .aggregate(Scans.groupBy(handle), Aggregates.of(handle))
          .parallelism(Runtime.getRuntime().availableProcessors())
          .withOptions(options)
          .read(allocator);
    }
  }

  @Override
  public Block[] copy(VectorSchemaRoot batch, int start, int count) {
    var blocks = new Block[positions.length];
    for (int i = 0; i < blocks.length; i++) {
      blocks[i] =
          BlockCopier.copy(
              columns.get(i).type(), batch.getVector(positions[i]), List.of(), start, count);
    }
    return blocks;
  }

  @Override
  public RuntimeException translate(NativeSourceException failure) {
    RuntimeException refused = refusal;
    if (refused != null) {
      return refused;
    }
    boolean overflow =
        failure.code() == ErrorCode.LIMIT_EXCEEDED
            && Aggregates.of(handle).stream().anyMatch(it -> it.kind() == Aggregate.Kind.SUM);
    return overflow
        ? table.source().translate(failure, NUMERIC_VALUE_OUT_OF_RANGE)
        : table.source().translate(failure);
  }
}
