package dev.nativesource.spark.replace;

import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.Function1;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;

/**
 * Spark's own readers for a replaced scan. They can only be made on the driver, so every such scan
 * brings them along.
 *
 * @param filtered the reader that the scan would have had
 * @param unfiltered a reader of every row, with which rows can be counted
 * @param schema the columns of the files and then those of the partition
 */
record SparkReads(
    Function1<PartitionedFile, Iterator<InternalRow>> filtered,
    Function1<PartitionedFile, Iterator<InternalRow>> unfiltered,
    StructType schema)
    implements Function1<PartitionedFile, Iterator<InternalRow>>, Serializable {
  @Override
  @SuppressWarnings("unchecked")
  public Iterator<InternalRow> apply(PartitionedFile range) {
    return (Iterator<InternalRow>) (Iterator<?>) open(range, /* everyRow= */ false);
  }

  Reader open(PartitionedFile range, boolean everyRow) {
    return new Reader((everyRow ? unfiltered : filtered).apply(range), schema);
  }

  /** Spark passes batches through an iterator of rows. */
  static int rowsOf(Object next) {
    return next instanceof ColumnarBatch batch ? batch.numRows() : 1;
  }

  /** The rows or batches of one range. */
  static final class Reader extends AbstractIterator<Object> implements Closeable {
    private final Iterator<?> sparks;
    private final StructType schema;

    /** What is left of a batch that was skipped in part. */
    private @Nullable ColumnarBatch remainder;

    private @Nullable UnsafeProjection toUnsafe;

    private Reader(Iterator<?> sparks, StructType schema) {
      this.sparks = sparks;
      this.schema = schema;
    }

    /** Returns whether the range had that many rows. */
    boolean skip(long rows) {
      long left = rows;
      while (left > 0 && sparks.hasNext()) {
        Object next = sparks.next();
        if (next instanceof ColumnarBatch batch && batch.numRows() > left) {
          remainder = ShiftedVector.drop(batch, (int) left);
        }
        left -= rowsOf(next);
      }
      return left <= 0;
    }

    @Override
    public boolean hasNext() {
      return remainder != null || sparks.hasNext();
    }

    @Override
    public Object next() {
      Object next = remainder != null ? remainder : sparks.next();
      remainder = null;
      if (!(next instanceof InternalRow row) || row instanceof UnsafeRow) {
        return next;
      }
      // The scan converts the rows of Parquet's vectorized reader only if it sees that format.
      if (toUnsafe == null) {
        toUnsafe = UnsafeProjection.create(schema);
      }
      return toUnsafe.apply(row);
    }

    @Override
    public void close() throws IOException {
      if (sparks instanceof Closeable reader) {
        reader.close();
      }
    }
  }
}
