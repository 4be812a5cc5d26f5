package dev.nativesource.spark.file;

import dev.nativesource.error.NativeSourceException;
import dev.nativesource.scan.RuntimeFilter;
import dev.nativesource.spark.Errors;
import dev.nativesource.spark.TaskReader;
import dev.nativesource.spark.error.FileError;
import dev.nativesource.spark.error.NativeSparkException;
import dev.nativesource.spark.hadoop.ChangedFileException;
import dev.nativesource.spark.hadoop.HadoopFileIO;
import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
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
public final class FileBatches extends AbstractIterator<ColumnarBatch> implements Closeable {
  private final FileReads reads;
  private final PartitionedFile range;

  /** Null if the library reads the file through its host. */
  private @Nullable LocalFile file;

  private @Nullable FileVersion version;
  private @Nullable TaskReader reader;
  private @Nullable ColumnarBatch next;
  private boolean hasGivenRows;
  private boolean lostFile;
  private volatile boolean closed;

  public FileBatches(FileReads reads, PartitionedFile range) {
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
          throw Errors.rethrow(FileVersion.changed(range.toPath()));
        }
        if (stored == null) {
          close();
        } else {
          next = withPartitionColumns(stored);
          hasGivenRows = true;
        }
      } catch (Exception | InternalError e) {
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
    return reads.hostFiles() && !LocalFile.isLocal(range.toPath()) ? openRemote() : openLocal();
  }

  private TaskReader openRemote() throws IOException {
    String location = range.toPath().toString();
    Optional<RemoteVersion> pinned = FileVersion.pinned(range, RemoteVersion.class);
    if (pinned.filter(version -> version.size() != range.fileSize()).isPresent()) {
      throw Errors.rethrow(FileVersion.changed(range.toPath()));
    }
    HadoopFileIO files = reads.shipment().files();
    files.expect(location, range.fileSize(), pinned.map(RemoteVersion::text).orElse(null));
    return new TaskReader(
        reads.files().partition(location, range.start(), range.length()),
        reads.shipment(),
        files,
        joinKeys());
  }

  private TaskReader openLocal() throws IOException {
    file = LocalFile.toRead(range.toPath(), reads.shipment().hadoop()::toConfiguration);
    Path path = file.path();
    version = FileVersion.pinned(range).or(() -> FileVersion.of(path)).orElse(null);
    if (hasChanged()) {
      throw Errors.rethrow(FileVersion.changed(range.toPath()));
    }
    return new TaskReader(
        reads.files().partition(path, range.start(), range.length()),
        reads.shipment(),
        reads.shipment().files(),
        joinKeys());
  }

  /** The library decodes the keys for each range, which does not pay for one smaller than they. */
  private List<RuntimeFilter> joinKeys() {
    return reads.keys().stream().flatMap(keys -> keys.filter(range.length()).stream()).toList();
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

  /** Returns whether to open the file again might give other rows than these came from. */
  public boolean mayHaveChanged() {
    return lostFile || hasChanged();
  }

  /** Returns what the library has reported, which is complete once this is closed. */
  public Map<String, Long> metrics() {
    return reader == null ? Map.of() : reader.metrics();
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
    Throwable ofFile = failure instanceof NativeSourceException ? failure.getCause() : failure;
    lostFile = ofFile instanceof ChangedFileException;
    // Spark would keep the rows that a file gave before it went missing, and skip the rest.
    if (ofFile instanceof NoSuchFileException missing
        && range.toPath().toString().equals(missing.getFile())
        && !hasGivenRows) {
      return LocalFile.missing(range.toPath()).initCause(missing);
    }
    Throwable cause =
        failure instanceof NativeSourceException reported
            ? reads.shipment().errors().translate(reported)
            : failure;
    if (ofFile instanceof ChangedFileException || hasChanged()) {
      cause = FileVersion.changed(range.toPath());
    }
    if (cause instanceof NativeSparkException reported && !reads.ignoreCorruptFiles()) {
      // Spark gives this exception a condition of its own.
      var mismatch = FileError.in(reported).flatMap(error -> error.mismatch(reads.schema()));
      if (mismatch.isPresent()) {
        return mismatch.get();
      }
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
        // Hadoop has counted the bytes of a file that it fetched for the library.
        if (file == null || LocalFile.isLocal(range.toPath())) {
          reader.countInput(range.length());
        }
      }
    }
  }
}
