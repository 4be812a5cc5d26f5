package dev.nativesource.benchmarks.spark;

import java.io.IOException;
import java.util.Iterator;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.execution.arrow.ArrowWriter;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.ArrowUtils;
import org.jspecify.annotations.Nullable;

/**
 * Converts rows with Spark's ArrowWriter, and exports one stream for each task with arrow-c-data.
 */
record PeerWrite(StructType schema, Map<String, String> options)
    implements WriteBuilder, Write, BatchWrite, DataWriterFactory {
  /** The default of spark.sql.execution.arrow.maxRecordsPerBatch. */
  private static final int BATCH_ROWS = 10_000;

  private record Done() implements WriterCommitMessage {}

  @Override
  public Write build() {
    return this;
  }

  @Override
  public BatchWrite toBatch() {
    return this;
  }

  @Override
  public DataWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
    return this;
  }

  @Override
  public void commit(WriterCommitMessage[] messages) {}

  @Override
  public void abort(WriterCommitMessage[] messages) {}

  @Override
  public DataWriter<InternalRow> createWriter(int partitionId, long taskId) {
    return new DataWriter<>() {
      @Override
      public void writeAll(Iterator<InternalRow> rows) {
        try (var allocator = new RootAllocator()) {
          PeerScan.LIBRARY.write(options, new Rows(rows, schema, allocator), allocator);
        }
      }

      @Override
      public void write(InternalRow row) {
        throw new UnsupportedOperationException();
      }

      @Override
      public WriterCommitMessage commit() {
        return new Done();
      }

      @Override
      public void abort() {}

      @Override
      public void close() {}
    };
  }

  private static final class Rows extends ArrowReader {
    private final Iterator<InternalRow> rows;
    private final StructType schema;
    private @Nullable ArrowWriter writer;

    Rows(Iterator<InternalRow> rows, StructType schema, BufferAllocator allocator) {
      super(allocator);
      this.rows = rows;
      this.schema = schema;
    }

    @Override
    public boolean loadNextBatch() throws IOException {
      if (writer == null) {
        writer = ArrowWriter.create(getVectorSchemaRoot());
      }
      writer.reset();
      int count = 0;
      for (; count < BATCH_ROWS && rows.hasNext(); count++) {
        writer.write(rows.next());
      }
      writer.finish();
      return count > 0;
    }

    @Override
    public long bytesRead() {
      return 0;
    }

    @Override
    protected void closeReadSource() {}

    @Override
    protected Schema readSchema() {
      return ArrowUtils.toArrowSchema(schema, "UTC", false);
    }
  }
}
