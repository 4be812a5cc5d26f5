package dev.nativesource.internal.read;

import dev.nativesource.Cancellation;
import dev.nativesource.TaskContext;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.internal.connection.Connection;
import dev.nativesource.internal.connection.Endpoint;
import dev.nativesource.internal.connection.MetricPoller;
import dev.nativesource.internal.driver.PartitionHandle;
import dev.nativesource.internal.task.Task;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.spi.Batch;
import dev.nativesource.spi.BatchStream;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The batches of one partition reader in a library. */
final class PartitionBatches implements Batches {
  private static final Logger LOG = LoggerFactory.getLogger(PartitionBatches.class);
  private static final String READ = "read a partition";

  private final Connection<PartitionHandle> connection;
  private final Task task;
  private final BatchStream stream;
  private final Conformer conformer;
  private final MetricPoller metrics;

  /**
   * Whether the last call gave a batch, so that the library is sound and may have more to report.
   */
  private volatile boolean midway;

  private PartitionBatches(
      Connection<PartitionHandle> connection,
      Task task,
      BatchStream stream,
      Conformer conformer,
      MetricPoller metrics) {
    this.connection = connection;
    this.task = task;
    this.stream = stream;
    this.conformer = conformer;
    this.metrics = metrics;
  }

  static PartitionBatches open(
      DefaultPartition partition,
      int threads,
      BufferAllocator allocator,
      ReadOptions options,
      Conformer.Encodings encodings,
      Cancellation stop) {
    ReadPlan plan = partition.plan;
    Endpoint endpoint = Endpoint.restore(plan.origin, options.discovery(), stop::isCancelled);
    Task task =
        Task.start(
            options.task().orElseGet(() -> TaskContext.of(partition.index(), 0)),
            stop::isCancelled);
    Connection<PartitionHandle> connection =
        Connection.open(
            endpoint,
            READ,
            task,
            driver ->
                driver.openPartition(
                    task.context(), plan.readerState, plan.batchSchema, partition.part, threads));
    try {
      return connection.call(
          READ,
          reader -> {
            BatchStream stream = task.run(() -> connection.own(reader.read(allocator)));
            return new PartitionBatches(
                connection,
                task,
                stream,
                new Conformer(plan, stream.fields(), encodings, options),
                new MetricPoller(connection, options.metrics().orElse(null)));
          });
    } catch (RuntimeException | Error e) {
      connection.close();
      throw e;
    }
  }

  List<Field> fields() {
    return conformer.fields();
  }

  @Override
  public @Nullable Batch next() {
    return connection.<@Nullable Batch>call(
        READ, reader -> task.<@Nullable Batch>run(this::nextWithRows));
  }

  private @Nullable Batch nextWithRows() {
    midway = false;
    while (true) {
      Batch batch = stream.next();
      Batch result = null;
      try {
        // A library may end its stream early when it is interrupted. That must not pass for the
        // end.
        task.checkNotCancelled();
        if (batch == null) {
          metrics.poll();
          return null;
        }
        metrics.pollIfDue();
        result = conformer.apply(batch);
        if (result != null) {
          midway = true;
          return result;
        }
      } finally {
        if (batch != null && result == null) {
          batch.close();
        }
      }
    }
  }

  @Override
  public void close() {
    try (connection) {
      if (midway) {
        midway = false;
        metrics.poll();
      }
    } catch (NativeSourceException e) {
      // The caller has its rows, and may be closing because of an error of its own.
      LOG.debug("The last metrics of a partition are lost", e);
    }
  }
}
