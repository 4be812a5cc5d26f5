package dev.nativesource.trino.write;

import dev.nativesource.Cancellation;
import dev.nativesource.TaskContext;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.trino.block.VectorFiller;
import dev.nativesource.trino.catalog.ConfiguredSource;
import dev.nativesource.write.CommitMessage;
import dev.nativesource.write.TaskWriter;
import dev.nativesource.write.TaskWriterFactory;
import dev.nativesource.write.WriteMode;
import dev.nativesource.write.Writer;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.trino.spi.Page;
import io.trino.spi.connector.ConnectorPageSink;
import io.trino.spi.type.Type;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/**
 * The {@linkplain SingleWriterPartitioning one partition} of an insert. If it gets no rows, it
 * opens nothing.
 */
final class NativePageSink implements ConnectorPageSink {
  /** A page of repeated values can be far larger as a batch than it is in Trino's memory. */
  private static final long MOST_BATCH_BYTES = 64L << 20;

  private final ConfiguredSource table;
  private final TaskWriterFactory factory;
  private final List<Type> types;
  private final BufferAllocator allocator;
  private final VectorSchemaRoot batch;

  private @Nullable TaskWriter writer;
  private @Nullable CommitMessage finished;
  private long bytes;

  NativePageSink(ConfiguredSource table, TaskWriterFactory factory, List<Type> types) {
    table.checkJvm();
    allocator = new RootAllocator();
    this.table = table;
    this.factory = factory;
    this.types = types;
    batch = VectorSchemaRoot.create(factory.schema().toArrow(), allocator);
  }

  @Override
  public CompletableFuture<?> appendPage(Page page) {
    try {
      if (writer == null) {
        batch.allocateNew();
        writer = factory.open(TaskContext.of(0, 0), new Cancellation(), table.discovery());
      }
      write(writer, page);
      return NOT_BLOCKED;
    } catch (NativeSourceException e) {
      throw table.translate(e);
    }
  }

  private void write(TaskWriter open, Page page) {
    int rows = page.getPositionCount();
    if (rows > 1 && page.getSizeInBytes() > MOST_BATCH_BYTES) {
      write(open, page.getRegion(0, rows / 2));
      write(open, page.getRegion(rows / 2, rows - rows / 2));
      return;
    }
    for (int i = 0; i < types.size(); i++) {
      VectorFiller.fill(batch.getVector(i), types.get(i), page.getBlock(i));
    }
    batch.setRowCount(rows);
    open.write(batch);
    bytes += page.getSizeInBytes();
  }

  @Override
  public CompletableFuture<Collection<Slice>> finish() {
    try (allocator;
        batch;
        TaskWriter open = writer) {
      if (open == null) {
        return CompletableFuture.completedFuture(List.of());
      }
      finished = open.commit();
      return CompletableFuture.completedFuture(List.of(Slices.wrappedBuffer(finished.toBytes())));
    } catch (NativeSourceException e) {
      throw table.translate(e);
    }
  }

  /** Trino also calls this after {@link #finish}, if the result will not reach the coordinator. */
  @Override
  public void abort() {
    if (finished != null) {
      try (Writer discarding =
          table.withSource(source -> source.writer(factory.schema(), WriteMode.APPEND))) {
        discarding.abort(List.of(finished));
      } catch (NativeSourceException e) {
        throw table.translate(e);
      }
      return;
    }
    try (allocator;
        batch) {
      if (writer != null) {
        writer.close();
      }
    } catch (NativeSourceException e) {
      throw table.translate(e);
    }
  }

  @Override
  public long getCompletedBytes() {
    return bytes;
  }

  @Override
  public long getMemoryUsage() {
    return allocator.getAllocatedMemory();
  }
}
