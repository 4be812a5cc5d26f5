package dev.nativesource.spark;

import dev.nativesource.NativeSource;
import dev.nativesource.io.FileIO;
import dev.nativesource.metric.Metrics;
import dev.nativesource.scan.Partition;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.scan.RuntimeFilter;
import dev.nativesource.spark.metric.TaskSizes;
import dev.nativesource.spark.vector.ColumnVectors;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads a partition for the Spark task of the calling thread, which closes it. One thread reads at
 * a time, and any thread may close. Failures are the SDK's, for the caller to translate.
 */
public final class TaskReader implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(TaskReader.class);

  private final StructField[] fields;
  private final Metrics metrics = new Metrics();
  private final BufferAllocator allocator;
  private final ArrowReader reader;
  private final TaskContext owner = TaskContext.get();
  private volatile Thread consumer = Thread.currentThread();
  private volatile boolean exhausted;
  private volatile boolean released;
  private final AtomicBoolean counted = new AtomicBoolean();

  public TaskReader(Partition partition, Shipment shipment, FileIO files) {
    this(partition, shipment, files, List.of());
  }

  public TaskReader(
      Partition partition, Shipment shipment, FileIO files, List<RuntimeFilter> filters) {
    fields = SparkTypes.toSpark(partition.schema().columns()).fields();
    SparkTask task = SparkTask.current();
    ReadOptions options =
        ReadOptions.defaults()
            .withEncodingsKept()
            .withRuntimeFilters(filters)
            .withMetrics(metrics)
            .withTask(task.context())
            .withCancellation(task.cancellation())
            .withDiscovery(shipment.discovery(files));
    NativeSource.checkJvm(shipment.source(), options.discovery());
    allocator = new RootAllocator();
    reader = partition.open(allocator, shipment.fullChecks() ? options.withFullChecks() : options);
  }

  /** Returns a batch that lasts until the next call, or null at the end. */
  public @Nullable ColumnarBatch next() throws IOException {
    consumer = Thread.currentThread();
    if (!reader.loadNextBatch()) {
      exhausted = true;
      return null;
    }
    VectorSchemaRoot root = reader.getVectorSchemaRoot();
    var columns = new ColumnVector[fields.length];
    Arrays.setAll(columns, i -> ColumnVectors.of(fields[i].dataType(), root.getVector(i), reader));
    return new ColumnarBatch(columns, root.getRowCount());
  }

  public Map<String, Long> metrics() {
    return metrics.totals();
  }

  /**
   * Adds what a closed reader has read to its task's input, once.
   *
   * @param size that of the whole partition, for a library that does not report its bytes
   */
  public void countInput(long size) {
    if (!counted.getAndSet(true)) {
      TaskSizes.addInput(owner, metrics(), exhausted ? size : 0);
    }
  }

  /**
   * Spark feeds a script or a pipe from a thread that it does not wait for when the task ends. That
   * thread may still be inside a batch, whose memory must last as long as it does.
   */
  @Override
  public void close() throws IOException {
    List<Thread> reading = new ArrayList<>(List.of(consumer));
    if (!exhausted && owner.isCompleted()) {
      reading.addAll(ScriptFeeders.cutOff(owner));
    }
    reading.removeIf(thread -> thread.equals(Thread.currentThread()) || !thread.isAlive());
    if (released || reading.isEmpty()) {
      release();
      return;
    }
    var closer = new Thread(() -> releaseAfter(reading), "nativesource-reader-closer");
    closer.setDaemon(true);
    closer.start();
  }

  private void releaseAfter(List<Thread> reading) {
    try {
      for (Thread thread : reading) {
        thread.join();
      }
      release();
    } catch (InterruptedException | IOException | RuntimeException e) {
      LOG.warn("Cannot close a partition whose task has ended", e);
    }
  }

  private synchronized void release() throws IOException {
    if (!released) {
      released = true;
      try (allocator) {
        reader.close();
      }
    }
  }
}
