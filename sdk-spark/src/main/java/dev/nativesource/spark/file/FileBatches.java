package dev.nativesource.spark.file;

import dev.nativesource.error.NativeSourceException;
import dev.nativesource.spark.Errors;
import dev.nativesource.spark.TaskReader;
import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.NoSuchElementException;
import org.apache.spark.SparkException;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.vectorized.ColumnVectorUtils;
import org.apache.spark.sql.execution.vectorized.ConstantColumnVector;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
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
  private @Nullable FileVersion version;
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
        if (hasChanged()) {
          throw FileVersion.changed(range.toPath());
        }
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
    Path path = file.path();
    version = FileVersion.pinned(range).or(() -> FileVersion.of(path)).orElse(null);
    if (hasChanged()) {
      throw FileVersion.changed(range.toPath());
    }
    return new TaskReader(
        reads.files().partition(path, range.start(), range.length()), reads.shipment());
  }

  /** A file that is only deleted stays as it was for whoever has it open. */
  private boolean hasChanged() {
    FileVersion expected = version;
    return file != null
        && expected != null
        && FileVersion.of(file.path())
            .filter(now -> now.size() != range.fileSize() || !now.matches(expected))
            .isPresent();
  }

  private ColumnarBatch withPartitionColumns(ColumnarBatch stored) {
    StructField[] partitions = reads.partitionSchema().fields();
    var columns = new ColumnVector[stored.numCols() + partitions.length];
    for (int i = 0; i < stored.numCols(); i++) {
      columns[i] = stored.column(i);
    }
    for (int i = 0; i < partitions.length; i++) {
      var constant = new ConstantColumnVector(stored.numRows(), partitions[i].dataType());
      InternalRow values = range.partitionValues();
      if (partitions[i].dataType() instanceof DecimalType type && !values.isNullAt(i)) {
        // Spark leaves it the scale that it has in the directory's name.
        BigDecimal value = values.getDecimal(i, type.precision(), type.scale()).toJavaBigDecimal();
        constant.setDecimal(
            Decimal.apply(value.setScale(type.scale()), type.precision(), type.scale()),
            type.precision());
      } else {
        ColumnVectorUtils.populate(constant, values, i);
      }
      columns[stored.numCols() + i] = constant;
    }
    return new ColumnarBatch(columns, stored.numRows());
  }

  /**
   * With ignoreCorruptFiles, Spark skips the file for any unchecked exception or IOException, but
   * not for a SparkException. A library also fails on sound files, so it must do its own skipping.
   */
  Throwable forSpark(Throwable failure) {
    if (failure instanceof FileNotFoundException) {
      return failure;
    }
    Throwable cause =
        failure instanceof NativeSourceException reported
            ? reads.shipment().errors().translate(reported)
            : failure;
    if (hasChanged()) {
      cause = FileVersion.changed(range.toPath());
    }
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
