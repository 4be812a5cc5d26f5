package dev.nativesource.trino.read;

import dev.nativesource.error.NativeSourceException;
import dev.nativesource.scan.Partition;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.scan.RuntimeFilter;
import dev.nativesource.trino.block.BlockCopier;
import dev.nativesource.trino.catalog.ConfiguredSource;
import dev.nativesource.trino.catalog.NativeColumnHandle;
import io.trino.spi.block.Block;
import io.trino.spi.connector.MemoryContext;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;

/** The rows of one partition. */
final class PartitionRead implements Read {
  private final ConfiguredSource source;
  private final Partition partition;
  private final List<RuntimeFilter> hints;
  private final List<NativeColumnHandle> columns;
  private final int[] positions;

  PartitionRead(
      ConfiguredSource source,
      Partition partition,
      List<RuntimeFilter> hints,
      List<NativeColumnHandle> columns) {
    this.source = source;
    this.partition = partition;
    this.hints = hints;
    this.columns = columns;
    List<String> names = partition.schema().names();
    positions = columns.stream().mapToInt(it -> names.indexOf(it.path().getFirst())).toArray();
  }

  @Override
  public BufferAllocator newAllocator(MemoryContext memory) {
    return new RootAllocator();
  }

  @Override
  public ArrowReader open(BufferAllocator allocator, ReadOptions options) {
    return partition.open(allocator, options.withRuntimeFilters(hints));
  }

  @Override
  public Block[] copy(VectorSchemaRoot batch, int start, int count) {
    var blocks = new Block[positions.length];
    for (int i = 0; i < blocks.length; i++) {
      NativeColumnHandle column = columns.get(i);
      List<String> fields = column.path().subList(1, column.path().size());
      blocks[i] =
          BlockCopier.copy(column.type(), batch.getVector(positions[i]), fields, start, count);
    }
    return blocks;
  }

  @Override
  public RuntimeException translate(NativeSourceException failure) {
    return source.translate(failure);
  }
}
