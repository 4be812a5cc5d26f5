package dev.nativesource.spark.file;

import dev.nativesource.error.NativeSourceException;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spark.Errors;
import dev.nativesource.spark.SparkTypes;
import dev.nativesource.spark.row.BatchBuilder;
import dev.nativesource.spark.vector.ColumnVectors;
import dev.nativesource.write.TaskWriter;
import java.io.IOException;
import java.util.Arrays;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.dictionary.DictionaryProvider.MapDictionaryProvider;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.OutputWriter;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** One file that a task writes, from rows or from batches. Not thread-safe. */
final class NativeOutputWriter extends OutputWriter {
  private static final int BATCH_ROWS = 8192;

  /** Few enough that a batch of very large values still ends near its limit in bytes. */
  private static final int ROWS_AT_A_TIME = 64;

  private final FileWrites writes;
  private final String path;

  /** Null if the library writes the file through its host. */
  private final @Nullable LocalFile file;

  private final TaskAttemptContext attempt;
  private final TaskWriter writer;
  private final StructType columns;
  private final BufferAllocator allocator = new RootAllocator();
  private final BatchBuilder builder;
  private boolean closed;

  NativeOutputWriter(
      FileWrites writes,
      String path,
      @Nullable LocalFile file,
      TaskAttemptContext attempt,
      TaskWriter writer) {
    this.writes = writes;
    this.path = path;
    this.file = file;
    this.attempt = attempt;
    this.writer = writer;
    SourceSchema schema = writes.schema();
    columns = SparkTypes.toSpark(schema.columns()).asNullable();
    builder = new BatchBuilder(schema, allocator, /* checksSmallDecimals= */ !writes.standsIn());
  }

  @Override
  public String path() {
    return path;
  }

  @Override
  public void write(InternalRow row) {
    builder.add(row);
    flushIfFull();
  }

  /** Writes some rows of a batch, which the caller may refill afterwards. */
  void write(ColumnarBatch batch, int first, int count) {
    if (count == batch.numRows() && BorrowedBatch.isWorthwhile(batch)) {
      flush();
      try (var borrowed = new BorrowedBatch(batch, columns, builder)) {
        borrowed.writeTo(this::send);
      }
      return;
    }
    for (int done = 0; done < count; done += ROWS_AT_A_TIME) {
      builder.add(batch, first + done, Math.min(ROWS_AT_A_TIME, count - done));
      flushIfFull();
    }
  }

  private void flushIfFull() {
    if (builder.rows() >= BATCH_ROWS || builder.bytes() >= writes.bytesPerFile()) {
      flush();
    }
  }

  private void flush() {
    if (builder.rows() > 0) {
      send(builder.finish(), new MapDictionaryProvider());
    }
  }

  private void send(VectorSchemaRoot batch, DictionaryProvider dictionaries) {
    if (!writes.standsIn()) {
      writes.errors().run(() -> writer.write(batch, dictionaries));
      return;
    }
    try {
      RawTypes.write(batch, dictionaries, writer);
    } catch (NativeSourceException e) {
      Exception failure = writes.errors().translate(e);
      failAsSpark(batch, dictionaries, failure);
      throw Errors.rethrow(failure);
    }
  }

  /**
   * Gives the rows that a stand-in has refused to Spark's writer, which throws its own error if it
   * refuses them too. The task fails either way, so the committer discards that writer's file.
   */
  private void failAsSpark(
      VectorSchemaRoot batch, DictionaryProvider dictionaries, Exception refusal) {
    var views = new ColumnVector[columns.size()];
    Arrays.setAll(
        views,
        i -> ColumnVectors.of(columns.fields()[i].dataType(), batch.getVector(i), dictionaries));
    var rows = new ColumnarBatch(views, batch.getRowCount());
    try {
      writes.errors().run(writer::close);
      OutputWriter sparks = writes.openSparks(path, attempt);
      try (AutoCloseable closing = sparks::close) {
        rows.rowIterator().forEachRemaining(sparks::write);
      }
    } catch (Exception e) {
      e.addSuppressed(refusal);
      throw Errors.rethrow(e);
    }
  }

  /** Spark closes a file in the same way when it aborts its task, having marked that as failed. */
  @Override
  public void close() {
    try (AutoCloseable resources = this::discard) {
      if (!closed && !writes.hasFailed()) {
        flush();
        writes.errors().run(writer::commit);
        if (file != null) {
          file.publish(attempt.getConfiguration());
        }
      }
    } catch (Exception e) {
      throw Errors.rethrow(e);
    }
  }

  /** Frees everything, and has the library remove the file unless it is finished. */
  void discard() {
    if (closed) {
      return;
    }
    closed = true;
    writes.closed(this, writer);
    try (file;
        allocator;
        builder) {
      writes.errors().run(writer::close);
      if (file != null) {
        file.dropChecksums();
      }
    } catch (IOException e) {
      throw Errors.rethrow(e);
    }
  }
}
