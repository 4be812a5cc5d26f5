package dev.nativesource.internal.read;

import dev.nativesource.error.NativeSourceException;
import dev.nativesource.internal.connection.Connection;
import dev.nativesource.internal.connection.MetricPoller;
import dev.nativesource.internal.driver.PartitionHandle;
import dev.nativesource.internal.task.Task;
import dev.nativesource.spi.Batch;
import dev.nativesource.spi.BatchStream;
import dev.nativesource.spi.Fault;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The batches of one partition reader in a library. */
final class PartitionBatches implements Batches {
  private static final Logger LOG = LoggerFactory.getLogger(PartitionBatches.class);
  static final String READ = "read a partition";

  private final Connection<PartitionHandle> connection;
  private final Task task;
  private final BatchStream stream;
  private final Conformer conformer;
  private final MetricPoller metrics;

  /**
   * Whether the last call gave a batch or the library's own error, so that the library is sound and
   * may have more to report.
   */
  private volatile boolean midway;

  PartitionBatches(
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
      Batch batch = nextOfStream();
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

  private @Nullable Batch nextOfStream() {
    try {
      return stream.next();
    } catch (Fault fault) {
      midway = fault.isReported();
      throw fault;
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
