package dev.nativesource.spark;

import dev.nativesource.error.NativeSourceException;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spark.metric.SparkMetric;
import dev.nativesource.spark.row.BatchLimits;
import dev.nativesource.spark.row.RowBatches;
import dev.nativesource.write.CommitMessage;
import dev.nativesource.write.TaskWriter;
import dev.nativesource.write.TaskWriterFactory;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import org.apache.arrow.memory.RootAllocator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.connector.write.streaming.StreamingDataWriterFactory;

/** Opens task writers on an executor. */
record WriterFactory(TaskWriterFactory tasks, Shipment shipment, BatchLimits limits)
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
    return new RowWriter(writer, factory.schema(), limits, shipment.errors());
  }

  private record RowWriter(
      TaskWriter writer, SourceSchema schema, BatchLimits limits, Errors errors)
      implements DataWriter<InternalRow> {
    /** Spark gives a task all of its rows in this one call. */
    @Override
    public void writeAll(Iterator<InternalRow> rows) throws IOException {
      try (var allocator = new RootAllocator();
          var batches = new RowBatches(rows, schema, limits, allocator)) {
        writer.writeAll(batches);
      } catch (RowBatches.UpstreamFailure e) {
        throw Errors.rethrow(e.original());
      } catch (NativeSourceException e) {
        throw errors.translate(e);
      }
    }

    @Override
    public void write(InternalRow row) throws IOException {
      writeAll(List.of(row).iterator());
    }

    @Override
    public CustomTaskMetric[] currentMetricsValues() {
      return SparkMetric.report(writer.metrics());
    }

    @Override
    public WriterCommitMessage commit() {
      return new Message(errors.get(writer::commit));
    }

    @Override
    public void abort() {
      close();
    }

    @Override
    public void close() {
      errors.run(writer::close);
    }
  }
}
