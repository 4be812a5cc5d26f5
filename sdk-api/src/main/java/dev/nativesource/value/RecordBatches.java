package dev.nativesource.value;

import static java.util.Objects.requireNonNull;

import dev.nativesource.internal.value.RecordWriter;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.Fault;
import java.io.IOException;
import java.util.Iterator;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * Records as Arrow batches, for a task writer or any other consumer. The caller closes it. Not
 * thread-safe.
 *
 * <p>Each component is a column of the same name, and {@link dev.nativesource.schema.StoredAs} may
 * choose its type. A batch ends after 8,192 records or about 8 MiB. A record that cannot be written
 * exactly is an {@link IllegalArgumentException} that names the component.
 */
public final class RecordBatches extends ArrowReader {
  private static final int MAX_ROWS = 8192;
  private static final long MAX_BYTES = 8 << 20;

  private final RecordWriter writer;
  private final Iterator<?> records;
  private long bytesRead;

  private RecordBatches(RecordWriter writer, Iterator<?> records, BufferAllocator allocator) {
    super(allocator);
    this.writer = writer;
    this.records = records;
  }

  /** Returns a reader that takes the records of one batch at a time from an iterator. */
  public static <T extends Record> RecordBatches of(
      Class<T> type, Iterator<? extends T> records, BufferAllocator allocator) {
    return new RecordBatches(writerOf(type), records, allocator);
  }

  /** Returns the columns that a record is written as. */
  public static SourceSchema schemaOf(Class<? extends Record> type) {
    return new SourceSchema(writerOf(type).columns());
  }

  private static RecordWriter writerOf(Class<?> type) {
    try {
      return new RecordWriter(type);
    } catch (Fault fault) {
      throw new IllegalArgumentException(fault.reason(), fault);
    }
  }

  @Override
  public boolean loadNextBatch() throws IOException {
    VectorSchemaRoot batch = getVectorSchemaRoot();
    batch.allocateNew();
    long width = writer.width();
    long bytes = 0;
    int rows = 0;
    try {
      while (rows < MAX_ROWS && bytes < MAX_BYTES && records.hasNext()) {
        Object record = requireNonNull(records.next(), "A record to write is null");
        bytes += width + writer.set(batch::getVector, rows++, record);
      }
    } catch (Fault fault) {
      throw new IllegalArgumentException(fault.reason(), fault);
    }
    batch.setRowCount(rows);
    bytesRead += bytes;
    return rows > 0;
  }

  /** Returns the approximate size of the batches so far. */
  @Override
  public long bytesRead() {
    return bytesRead;
  }

  @Override
  protected Schema readSchema() {
    return new SourceSchema(writer.columns()).toArrow();
  }

  @Override
  protected void closeReadSource() {}
}
