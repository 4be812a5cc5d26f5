package dev.nativesource.spark;

import dev.nativesource.NativeSource;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.metric.Metrics;
import dev.nativesource.scan.Partition;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.spark.metric.SparkMetric;
import dev.nativesource.spark.vector.ColumnVectors;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Opens partitions on an executor, as columnar batches. */
record ReaderFactory(Shipment shipment) implements PartitionReaderFactory {
  private record NativePartition(Partition partition) implements InputPartition {}

  static InputPartition[] wrap(List<Partition> partitions) {
    return partitions.stream().map(NativePartition::new).toArray(InputPartition[]::new);
  }

  @Override
  public boolean supportColumnarReads(InputPartition partition) {
    return true;
  }

  @Override
  public PartitionReader<InternalRow> createReader(InputPartition partition) {
    throw new UnsupportedOperationException("Native sources are read as columns");
  }

  @Override
  public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition input) {
    Partition partition = ((NativePartition) input).partition();
    StructType schema = SparkTypes.toSpark(partition.schema().columns());
    SparkTask task = SparkTask.current();
    var metrics = new Metrics();
    ReadOptions options =
        ReadOptions.defaults()
            .withEncodingsKept()
            .withMetrics(metrics)
            .withTask(task.context())
            .withCancellation(task.cancellation())
            .withDiscovery(shipment.discovery());
    shipment.errors().run(() -> NativeSource.checkJvm(shipment.source(), options.discovery()));
    var allocator = new RootAllocator();
    ArrowReader reader = shipment.errors().get(() -> partition.open(allocator, options));
    return new BatchReader(schema, reader, allocator, metrics, shipment.errors());
  }

  private record BatchReader(
      StructType schema,
      ArrowReader reader,
      BufferAllocator allocator,
      Metrics metrics,
      Errors errors)
      implements PartitionReader<ColumnarBatch> {
    @Override
    public boolean next() throws IOException {
      try {
        return reader.loadNextBatch();
      } catch (NativeSourceException e) {
        throw errors.translate(e);
      }
    }

    @Override
    public ColumnarBatch get() {
      try {
        VectorSchemaRoot root = reader.getVectorSchemaRoot();
        var columns = new ColumnVector[schema.size()];
        Arrays.setAll(
            columns,
            i -> ColumnVectors.of(schema.fields()[i].dataType(), root.getVector(i), reader));
        return new ColumnarBatch(columns, root.getRowCount());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public CustomTaskMetric[] currentMetricsValues() {
      return SparkMetric.report(metrics.totals());
    }

    @Override
    public void close() throws IOException {
      try (allocator) {
        reader.close();
      }
    }
  }
}
