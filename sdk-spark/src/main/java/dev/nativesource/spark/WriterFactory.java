package dev.nativesource.spark;

import dev.nativesource.error.NativeSourceException;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spark.metric.SparkMetric;
import dev.nativesource.spark.metric.TaskSizes;
import dev.nativesource.spark.row.BatchBuilder;
import dev.nativesource.spark.row.BatchLimits;
import dev.nativesource.spark.row.RowBatches;
import dev.nativesource.write.CommitMessage;
import dev.nativesource.write.TaskWriter;
import dev.nativesource.write.TaskWriterFactory;
import java.io.IOException;
import java.util.Iterator;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.connector.write.streaming.StreamingDataWriterFactory;
import org.jspecify.annotations.Nullable;

/**
 * Opens task writers on an executor.
 *
 * @param metrics the descriptions of the writers' metrics, by name
 */
record WriterFactory(
    TaskWriterFactory tasks, Shipment shipment, BatchLimits limits, Map<String, String> metrics)
    implements DataWriterFactory, StreamingDataWriterFactory {
  private record Message(CommitMessage message) implements WriterCommitMessage {}

  static CommitMessage unwrap(WriterCommitMessage message) {
    return ((Message) message).message();
  }

  @Override
  public DataWriter<InternalRow> createWriter(int partitionId, long taskId) {
    return open(tasks);
  }

  @Override
  public DataWriter<InternalRow> createWriter(int partitionId, long taskId, long epochId) {
    return open(tasks.withEpochId(epochId));
  }

  private DataWriter<InternalRow> open(TaskWriterFactory factory) {
    SparkTask task = SparkTask.current();
    TaskWriter writer =
        shipment
            .errors()
            .get(
                () ->
                    factory.open(
                        task.context(), task.cancellation(), shipment.discovery(shipment.files())));
    return new RowWriter(writer, factory.schema(), limits, shipment.errors(), metrics);
  }

  private static final class RowWriter implements DataWriter<InternalRow> {
    private final TaskWriter writer;
    private final SourceSchema schema;
    private final BatchLimits limits;
    private final Errors errors;
    private final Map<String, String> metrics;
    private final BufferAllocator allocator = new RootAllocator();

    /** The rows that came one at a time, and that the library does not have yet. */
    private @Nullable BatchBuilder pending;

    RowWriter(
        TaskWriter writer,
        SourceSchema schema,
        BatchLimits limits,
        Errors errors,
        Map<String, String> metrics) {
      this.writer = writer;
      this.schema = schema;
      this.limits = limits;
      this.errors = errors;
      this.metrics = metrics;
    }

    /** Spark 4 gives a task all of its rows in this one call. */
    @SuppressWarnings({
      "MissingOverride",
      "UnusedMethod",
      "EffectivelyPrivate"
    }) // Spark 3.5 lacks it.
    public void writeAll(Iterator<InternalRow> rows) throws IOException {
      try (var batches = new RowBatches(rows, schema, limits, allocator)) {
        writer.writeAll(batches);
      } catch (RowBatches.UpstreamFailure e) {
        throw Errors.rethrow(e.original());
      } catch (NativeSourceException e) {
        throw errors.raise(e);
      }
    }

    @Override
    public void write(InternalRow row) {
      if (pending == null) {
        pending = new BatchBuilder(schema, allocator);
      }
      pending.add(row);
      if (pending.rows() >= limits.rows() || pending.bytes() >= limits.bytes()) {
        flush();
      }
    }

    private void flush() {
      BatchBuilder batch = pending;
      if (batch != null && batch.rows() > 0) {
        errors.run(() -> writer.write(batch.finish()));
      }
    }

    @Override
    public CustomTaskMetric[] currentMetricsValues() {
      return SparkMetric.report(writer.metrics());
    }

    @Override
    public WriterCommitMessage commit() {
      flush();
      CommitMessage message = errors.get(writer::commit);
      TaskContext task = TaskContext.get();
      SparkMetric.reportLate(task, metrics, writer.metrics());
      TaskSizes.setOutput(task, writer.metrics(), message.rowCount());
      return new Message(message);
    }

    @Override
    public void abort() {
      close();
    }

    @Override
    public void close() {
      BatchBuilder batch = pending;
      pending = null;
      try (allocator;
          batch) {
        errors.run(writer::close);
      }
    }
  }
}
