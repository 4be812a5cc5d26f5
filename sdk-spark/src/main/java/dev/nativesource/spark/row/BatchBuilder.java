package dev.nativesource.spark.row;

import dev.nativesource.schema.SourceSchema;
import java.util.Iterator;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Collects an Arrow batch from Spark's rows or columns. It refills the same buffers for each batch.
 * Not thread-safe.
 */
public final class BatchBuilder implements AutoCloseable {
  private final VectorSchemaRoot root;
  private final ColumnBuilder[] columns;
  private final StagedRows staged;
  private int rows;
  private long bytes;

  public BatchBuilder(SourceSchema schema, BufferAllocator allocator) {
    this(schema, allocator, /* checksSmallDecimals= */ true);
  }

  /** Takes whether a decimal that a long holds is refused for having more digits than its type. */
  public BatchBuilder(SourceSchema schema, BufferAllocator allocator, boolean checksSmallDecimals) {
    staged = new StagedRows(schema.columns().size());
    root = VectorSchemaRoot.create(schema.toArrow(), allocator);
    columns =
        schema.columns().stream()
            .map(column -> new ColumnBuilder(column.name(), column, allocator, checksSmallDecimals))
            .toArray(ColumnBuilder[]::new);
  }

  public void add(InternalRow row) {
    if (!staged.offer(row)) {
      convertStaged();
      if (!staged.offer(row)) {
        convertAlone(row);
      }
    }
    rows++;
  }

  /** Pulls rows until they end or the batch is full. */
  void fill(Iterator<InternalRow> input, BatchLimits limits) {
    convertStaged();
    while (rows < limits.rows() && bytes < limits.bytes() && input.hasNext()) {
      InternalRow other = staged.fill(input, limits.rows() - rows, limits.bytes() - bytes);
      rows += staged.count;
      convertStaged();
      if (other != null) {
        convertAlone(other);
        rows++;
      }
    }
  }

  /** Adds some rows of a batch, a column at a time. */
  public void add(ColumnarBatch batch, int first, int count) {
    convertStaged();
    for (int i = 0; i < columns.length; i++) {
      bytes += columns[i].appendAll(new ColumnarArray(batch.column(i), first, count));
    }
    rows += count;
  }

  private void convertStaged() {
    if (staged.count > 0) {
      for (int i = 0; i < columns.length; i++) {
        bytes += columns[i].append(staged, i);
      }
      staged.count = 0;
    }
  }

  private void convertAlone(InternalRow row) {
    for (int i = 0; i < columns.length; i++) {
      bytes += columns[i].append(row, i);
    }
  }

  /** Returns the root that {@link #finish} fills. */
  VectorSchemaRoot root() {
    return root;
  }

  public int rows() {
    return rows;
  }

  /** Returns about how many bytes the batch takes. */
  public long bytes() {
    return bytes + staged.bytes();
  }

  /** Lends the batch until the next call, and starts another. */
  public VectorSchemaRoot finish() {
    convertStaged();
    for (int i = 0; i < columns.length; i++) {
      columns[i].finish(root.getVector(i));
    }
    root.setRowCount(rows);
    rows = 0;
    bytes = 0;
    return root;
  }

  /** Converts a single column between two batches, and lends it until that column's next use. */
  public FieldVector convert(int column, ColumnVector values, int count) {
    FieldVector vector = root.getVector(column);
    columns[column].appendAll(new ColumnarArray(values, 0, count));
    columns[column].finish(vector);
    vector.setValueCount(count);
    return vector;
  }

  @Override
  public void close() {
    root.close();
    Stream.of(columns).forEach(ColumnBuilder::close);
  }
}
