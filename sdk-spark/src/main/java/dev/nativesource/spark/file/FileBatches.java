package dev.nativesource.spark.file;

import dev.nativesource.error.NativeSourceException;
import dev.nativesource.spark.Errors;
import dev.nativesource.spark.TaskReader;
import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.NoSuchElementException;
import org.apache.spark.SparkException;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.vectorized.ColumnVectorUtils;
import org.apache.spark.sql.execution.vectorized.ConstantColumnVector;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.collection.AbstractIterator;

/**
 * The batches of one range of a file, with its partition columns. It opens the file when it is
 * first asked, and a batch lasts until it is asked again. One thread reads at a time, and any
 * thread may close.
 */
final class FileBatches extends AbstractIterator<ColumnarBatch> implements Closeable {
  static final ColumnarBatch NONE = new ColumnarBatch(new ColumnVector[0]);

  private final FileReads reads;
  private final PartitionedFile range;
  private @Nullable LocalFile file;
  private @Nullable TaskReader reader;
  private @Nullable ColumnarBatch next;
  private volatile boolean closed;

  FileBatches(FileReads reads, PartitionedFile range) {
    this.reads = reads;
    this.range = range;
  }

  @Override
  public boolean hasNext() {
    if (next == null && !closed) {
      try {
        if (reader == null) {
          if (TaskContext.get().isCompleted()) {
            // A thread has outlived its task, and nobody would close another file.
            return false;
          }
          reader = open();
        }
        ColumnarBatch stored = reader.next();
        if (stored == null) {
          close();
        } else {
          next = withPartitionColumns(stored);
        }
      } catch (IOException | RuntimeException | InternalError e) {
        throw Errors.rethrow(forSpark(e));
      }
    }
    return next != null;
  }

  @Override
  public ColumnarBatch next() {
    ColumnarBatch batch = hasNext() ? next : null;
    if (batch == null) {
      throw new NoSuchElementException();
    }
    next = null;
    return batch;
  }

  private TaskReader open() throws IOException {
    file = LocalFile.toRead(range.toPath(), reads.hadoop()::toConfiguration);
    return new TaskReader(
        reads.files().partition(file.path(), range.start(), range.length()), reads.shipment());
  }

  private ColumnarBatch withPartitionColumns(ColumnarBatch stored) {
    StructField[] partitions = reads.partitionSchema().fields();
    var columns = new ColumnVector[stored.numCols() + partitions.length];
    for (int i = 0; i < stored.numCols(); i++) {
      columns[i] = stored.column(i);
    }
    for (int i = 0; i < partitions.length; i++) {
      var constant = new ConstantColumnVector(stored.numRows(), partitions[i].dataType());
      ColumnVectorUtils.populate(constant, range.partitionValues(), i);
      columns[stored.numCols() + i] = constant;
    }
    return new ColumnarBatch(columns, stored.numRows());
  }

  /**
   * With ignoreCorruptFiles, Spark skips the file for any unchecked exception or IOException, but
   * not for a SparkException. A library also fails on sound files, so it must do its own skipping.
   */
  private Throwable forSpark(Throwable failure) {
    if (failure instanceof FileNotFoundException) {
      return failure;
    }
    Throwable cause =
        failure instanceof NativeSourceException reported
            ? reads.shipment().errors().translate(reported)
            : failure;
    return new SparkException(cause.toString(), cause);
  }

  @Override
  public void close() throws IOException {
    if (closed) {
      return;
    }
    closed = true;
    next = null;
    try (Closeable staged = file) {
      if (reader != null) {
        reader.close();
        reads.metrics().add(reader.metrics());
      }
    }
  }
}
