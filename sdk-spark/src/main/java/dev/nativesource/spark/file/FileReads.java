package dev.nativesource.spark.file;

import dev.nativesource.file.FileReaderFactory;
import dev.nativesource.spark.Errors;
import dev.nativesource.spark.Shipment;
import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.util.NoSuchElementException;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.Function1;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;

/**
 * What the tasks of one scan open their files with.
 *
 * @param columnar whether Spark wants batches in place of rows
 * @param hostFiles whether the library can read a file that is not local
 */
record FileReads(
    FileReaderFactory files,
    StructType schema,
    StructType partitionSchema,
    boolean columnar,
    Shipment shipment,
    boolean hostFiles,
    Accumulators metrics)
    implements Function1<PartitionedFile, Iterator<InternalRow>>, Serializable {
  /** Spark passes batches through an iterator of rows, and closes it. */
  @Override
  @SuppressWarnings("unchecked")
  public Iterator<InternalRow> apply(PartitionedFile file) {
    var batches = new FileBatches(this, file);
    if (columnar) {
      return (Iterator<InternalRow>) (Iterator<?>) batches;
    }
    DataType[] types =
        Stream.concat(Stream.of(schema.fields()), Stream.of(partitionSchema.fields()))
            .map(StructField::dataType)
            .toArray(DataType[]::new);
    return new Rows(batches, UnsafeProjection.create(types));
  }

  private static final class Rows extends AbstractIterator<InternalRow> implements Closeable {
    private final FileBatches batches;
    private final UnsafeProjection toUnsafe;
    private ColumnarBatch batch = FileBatches.NONE;
    private int position;

    Rows(FileBatches batches, UnsafeProjection toUnsafe) {
      this.batches = batches;
      this.toUnsafe = toUnsafe;
    }

    @Override
    public boolean hasNext() {
      while (position == batch.numRows() && batches.hasNext()) {
        batch = batches.next();
        position = 0;
      }
      return position < batch.numRows();
    }

    @Override
    public InternalRow next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      try {
        return toUnsafe.apply(batch.getRow(position++));
      } catch (RuntimeException | InternalError e) {
        throw Errors.rethrow(batches.forSpark(e));
      }
    }

    @Override
    public void close() throws IOException {
      batches.close();
    }
  }
}
