package dev.nativesource.benchmarks.spark;

import dev.nativesource.NativeSource;
import dev.nativesource.benchmarks.BareLibrary;
import dev.nativesource.benchmarks.Workspace;
import dev.nativesource.scan.Partition;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ArrowColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Imports the library's stream with arrow-c-data, and gives Spark its own ArrowColumnVector. */
record PeerScan(StructType readSchema, Map<String, String> options)
    implements Scan, Batch, PartitionReaderFactory {
  static final BareLibrary LIBRARY = new BareLibrary(Workspace.TEST_LIBRARY);

  private record Part(Partition partition) implements InputPartition {}

  @Override
  public Batch toBatch() {
    return this;
  }

  @Override
  public InputPartition[] planInputPartitions() {
    try (NativeSource source = ArrowPeer.open(options)) {
      return source.scan().partitions().stream().map(Part::new).toArray(InputPartition[]::new);
    }
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return this;
  }

  @Override
  public boolean supportColumnarReads(InputPartition partition) {
    return true;
  }

  @Override
  public PartitionReader<InternalRow> createReader(InputPartition partition) {
    throw new UnsupportedOperationException();
  }

  @Override
  public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition partition) {
    var allocator = new RootAllocator();
    try (var stream = ArrowArrayStream.allocateNew(allocator)) {
      long handle = LIBRARY.read(((Part) partition).partition(), stream.memoryAddress());
      ArrowReader reader = Data.importArrayStream(allocator, stream);
      VectorSchemaRoot root = reader.getVectorSchemaRoot();
      return new PartitionReader<>() {
        @Override
        public boolean next() throws IOException {
          return reader.loadNextBatch();
        }

        @Override
        public ColumnarBatch get() {
          return new ColumnarBatch(
              root.getFieldVectors().stream()
                  .map(ArrowColumnVector::new)
                  .toArray(ColumnVector[]::new),
              root.getRowCount());
        }

        @Override
        public void close() throws IOException {
          reader.close();
          LIBRARY.close(handle);
          allocator.close();
        }
      };
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
