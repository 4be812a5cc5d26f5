package dev.nativesource.spark.file;

import dev.nativesource.NativeSource;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.metric.Metrics;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.spark.Errors;
import dev.nativesource.spark.SparkTask;
import dev.nativesource.spark.vector.ColumnVectors;
import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.NoSuchElementException;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.spark.SparkException;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.vectorized.ColumnVectorUtils;
import org.apache.spark.sql.execution.vectorized.ConstantColumnVector;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.collection.AbstractIterator;

/**
 * The batches of one range of a file, with its partition columns. It opens the file when it is
 * first asked, and a batch lasts until it is asked again. One thread reads at a time, and any
 * thread may close.
 */
final class FileBatches extends AbstractIterator<ColumnarBatch> implements Closeable {
  static final ColumnarBatch NONE = new ColumnarBatch(new ColumnVector[0]);

  private static final Logger LOG = LoggerFactory.getLogger(FileBatches.class);

  private final FileReads reads;
  private final PartitionedFile range;
  private final Metrics metrics = new Metrics();
  private @Nullable LocalFile file;
  private @Nullable BufferAllocator allocator;
  private @Nullable ArrowReader reader;
  private @Nullable ColumnarBatch next;
  private volatile Thread consumer = Thread.currentThread();
  private volatile boolean released;

  FileBatches(FileReads reads, PartitionedFile range) {
    this.reads = reads;
    this.range = range;
  }

  @Override
  public boolean hasNext() {
    if (next == null && !released) {
      consumer = Thread.currentThread();
      try {
        if (reader == null) {
          if (TaskContext.get().isCompleted()) {
            // A thread has outlived its task, and nobody would close another file.
            return false;
          }
          reader = open();
        }
        if (reader.loadNextBatch()) {
          next = view(reader);
        } else {
          release();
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

  private ArrowReader open() throws IOException {
    SparkTask task = SparkTask.current();
    ReadOptions options =
        ReadOptions.defaults()
            .withEncodingsKept()
            .withMetrics(metrics)
            .withTask(task.context())
            .withCancellation(task.cancellation())
            .withDiscovery(reads.shipment().discovery());
    NativeSource.checkJvm(reads.shipment().source(), options.discovery());
    file = LocalFile.toRead(range.toPath(), reads.hadoop()::toConfiguration);
    allocator = new RootAllocator();
    return reads
        .files()
        .partition(file.path(), range.start(), range.length())
        .open(allocator, options);
  }

  private ColumnarBatch view(ArrowReader loaded) throws IOException {
    VectorSchemaRoot root = loaded.getVectorSchemaRoot();
    StructField[] stored = reads.schema().fields();
    StructField[] partitions = reads.partitionSchema().fields();
    var columns = new ColumnVector[stored.length + partitions.length];
    for (int i = 0; i < stored.length; i++) {
      columns[i] = ColumnVectors.of(stored[i].dataType(), root.getVector(i), loaded);
    }
    for (int i = 0; i < partitions.length; i++) {
      var constant = new ConstantColumnVector(root.getRowCount(), partitions[i].dataType());
      ColumnVectorUtils.populate(constant, range.partitionValues(), i);
      columns[stored.length + i] = constant;
    }
    return new ColumnarBatch(columns, root.getRowCount());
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

  /**
   * Spark feeds a script or a pipe from a thread that it does not wait for when the task ends. That
   * thread may still be inside a batch, whose memory must last as long as it does.
   */
  @Override
  public void close() throws IOException {
    Thread reading = consumer;
    if (released || reading.equals(Thread.currentThread()) || !reading.isAlive()) {
      release();
      return;
    }
    var closer = new Thread(() -> releaseAfter(reading), "nativesource-file-closer");
    closer.setDaemon(true);
    closer.setUncaughtExceptionHandler((thread, e) -> LOG.warn("Cannot close {}", range, e));
    closer.start();
  }

  private void releaseAfter(Thread reading) {
    try {
      reading.join();
      release();
    } catch (InterruptedException | IOException e) {
      throw Errors.rethrow(e);
    }
  }

  private void release() throws IOException {
    if (released) {
      return;
    }
    released = true;
    next = null;
    try (Closeable staged = file;
        BufferAllocator memory = allocator;
        ArrowReader batches = reader) {
      reader = null;
    } finally {
      reads.metrics().add(metrics.totals());
    }
  }
}
