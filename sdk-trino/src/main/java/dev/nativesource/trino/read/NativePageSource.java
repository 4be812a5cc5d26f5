package dev.nativesource.trino.read;

import dev.nativesource.error.NativeSourceException;
import dev.nativesource.scan.Partition;
import dev.nativesource.trino.block.BlockCopier;
import dev.nativesource.trino.catalog.NativeColumnHandle;
import dev.nativesource.trino.catalog.TableDefinition;
import io.trino.plugin.base.metrics.LongCount;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.metrics.Metric;
import io.trino.spi.metrics.Metrics;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/**
 * The pages of one partition. They are copies on the heap, since Trino keeps pages for as long as
 * it likes. Trino cancels a read by interrupting its thread, which the SDK passes on to the
 * library.
 */
final class NativePageSource implements ConnectorPageSource {
  private static final int MOST_ROWS = 8192;

  private final TableDefinition table;
  private final List<NativeColumnHandle> columns;
  private final int[] positions;
  private final MemoryContext memory;
  private final BufferAllocator allocator;
  private final ArrowReader reader;
  private final dev.nativesource.metric.Metrics measured = new dev.nativesource.metric.Metrics();

  private int batchRows;
  private int nextRow;
  private long readNanoseconds;
  private boolean finished;

  NativePageSource(
      TableDefinition table,
      Partition partition,
      List<NativeColumnHandle> columns,
      MemoryContext memory) {
    table.checkJvm();
    allocator = new RootAllocator();
    this.table = table;
    this.columns = columns;
    this.memory = memory;
    List<String> names = partition.schema().names();
    positions = columns.stream().mapToInt(column -> names.indexOf(column.name())).toArray();
    try {
      reader = partition.open(allocator, table.readOptions().withMetrics(measured));
    } catch (NativeSourceException e) {
      allocator.close();
      throw table.translate(e);
    }
  }

  @Override
  public @Nullable SourcePage getNextSourcePage() {
    try {
      if (finished || (nextRow == batchRows && !loadBatch())) {
        return null;
      }
      return SourcePage.create(copyPage(reader.getVectorSchemaRoot()));
    } catch (NativeSourceException e) {
      throw table.translate(e);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private boolean loadBatch() throws IOException {
    long start = System.nanoTime();
    finished = !reader.loadNextBatch();
    readNanoseconds += System.nanoTime() - start;
    batchRows = reader.getVectorSchemaRoot().getRowCount();
    nextRow = 0;
    memory.setBytes(allocator.getAllocatedMemory());
    return !finished;
  }

  private Page copyPage(VectorSchemaRoot batch) {
    int count = Math.min(batchRows - nextRow, MOST_ROWS);
    var blocks = new Block[positions.length];
    for (int i = 0; i < blocks.length; i++) {
      blocks[i] =
          BlockCopier.copy(columns.get(i).type(), batch.getVector(positions[i]), nextRow, count);
    }
    nextRow += count;
    return new Page(count, blocks);
  }

  @Override
  public boolean isFinished() {
    return finished;
  }

  @Override
  public long getCompletedBytes() {
    return reader.bytesRead();
  }

  @Override
  public long getReadTimeNanos() {
    return readNanoseconds;
  }

  /** The coordinator reads a metric by its class name, so the class must be one that it has too. */
  @Override
  public Metrics getMetrics() {
    Map<String, Metric<?>> counts = new HashMap<>();
    measured.totals().forEach((name, total) -> counts.put(name, new LongCount(total)));
    return new Metrics(counts);
  }

  @Override
  public void close() throws IOException {
    finished = true;
    try (allocator) {
      reader.close();
    }
    memory.setBytes(0);
  }
}
