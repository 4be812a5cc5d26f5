package dev.nativesource.trino.read;

import dev.nativesource.error.NativeSourceException;
import dev.nativesource.trino.catalog.ConfiguredSource;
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
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/**
 * The pages of one split. They are copies on the heap, since Trino keeps pages for as long as it
 * likes. Trino cancels a read by interrupting its thread, which the SDK passes on to the library.
 */
final class NativePageSource implements ConnectorPageSource {
  private static final int MOST_ROWS = 8192;

  private final Read read;
  private final MemoryContext memory;
  private final BufferAllocator allocator;
  private final ArrowReader reader;
  private final dev.nativesource.metric.Metrics measured = new dev.nativesource.metric.Metrics();

  private int batchRows;
  private int nextRow;
  private long readNanoseconds;
  private boolean finished;

  NativePageSource(ConfiguredSource source, Read read, MemoryContext memory) {
    source.checkJvm();
    allocator = read.newAllocator(memory);
    this.read = read;
    this.memory = memory;
    try {
      reader = read.open(allocator, source.readOptions().withMetrics(measured));
    } catch (NativeSourceException e) {
      allocator.close();
      throw read.translate(e);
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
      throw read.translate(e);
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
    Block[] blocks = read.copy(batch, nextRow, count);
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
