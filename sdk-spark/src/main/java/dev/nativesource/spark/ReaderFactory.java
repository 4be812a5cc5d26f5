package dev.nativesource.spark;

import static java.util.Objects.requireNonNull;

import dev.nativesource.error.NativeSourceException;
import dev.nativesource.scan.Partition;
import dev.nativesource.spark.metric.SparkMetric;
import java.io.IOException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Opens partitions on an executor, as columnar batches, or as rows of partial aggregates. */
record ReaderFactory(Shipment shipment, PartialRows.@Nullable Shape aggregates)
    implements PartitionReaderFactory {
  /** Stands for a scan without partitions, whose counts Spark still has to be given. */
  record NoRows() implements InputPartition {}

  @Override
  public boolean supportColumnarReads(InputPartition partition) {
    return aggregates == null;
  }

  @Override
  public PartitionReader<InternalRow> createReader(InputPartition partition) {
    return new PartialRows(
        requireNonNull(aggregates),
        partition instanceof NoRows ? null : createColumnarReader(partition));
  }

  @Override
  public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition input) {
    var ours = (NativePartition) input;
    Partition partition = ours.partition();
    try {
      return new BatchReader(
          new TaskReader(partition, shipment, shipment.files(), ours.filters()),
          partition,
          shipment.errors());
    } catch (NativeSourceException e) {
      throw failed(e, partition, shipment.errors());
    }
  }

  private static RuntimeException failed(
      NativeSourceException failure, Partition partition, Errors errors) {
    StructType columns = SparkTypes.toSpark(partition.schema().columns());
    return Errors.rethrow(Conditions.inFile(errors.translate(failure), columns));
  }

  private static final class BatchReader implements PartitionReader<ColumnarBatch> {
    private final TaskReader reader;
    private final Partition partition;
    private final Errors errors;
    private CustomTaskMetric[] earlier = {};
    private @Nullable ColumnarBatch batch;

    BatchReader(TaskReader reader, Partition partition, Errors errors) {
      this.reader = reader;
      this.partition = partition;
      this.errors = errors;
    }

    @Override
    public boolean next() throws IOException {
      try {
        batch = reader.next();
        return batch != null;
      } catch (NativeSourceException e) {
        throw failed(e, partition, errors);
      }
    }

    @Override
    public ColumnarBatch get() {
      return requireNonNull(batch);
    }

    @Override
    public CustomTaskMetric[] currentMetricsValues() {
      return SparkMetric.report(reader.metrics(), earlier);
    }

    /** Before 4.2, a task that reads several partitions shows only the last reader's totals. */
    @Override
    @SuppressWarnings("deprecation")
    public void initMetricsValues(CustomTaskMetric[] metrics) {
      earlier = metrics;
    }

    @Override
    public void close() throws IOException {
      reader.close();
      reader.countInput(0);
    }
  }
}
