package dev.nativesource.spark.row;

import static java.util.Objects.requireNonNull;

import dev.nativesource.schema.SourceSchema;
import java.io.IOException;
import java.io.Serial;
import java.util.Iterator;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.catalyst.InternalRow;

/** A task's rows as Arrow batches. It refills the same buffers for each. Not thread-safe. */
public final class RowBatches extends ArrowReader {
  private final Iterator<InternalRow> rows;
  private final BatchLimits limits;
  private final VectorSchemaRoot root;
  private final ColumnBuilder[] columns;
  private final StagedRows staged;
  private long bytesRead;

  /** Carries whatever the query threw, checked or not, through the library's call. */
  public static final class UpstreamFailure extends IOException {
    @Serial private static final long serialVersionUID = 1;

    UpstreamFailure(Throwable original) {
      super(original);
    }

    public Throwable original() {
      return requireNonNull(getCause());
    }
  }

  public RowBatches(
      Iterator<InternalRow> rows,
      SourceSchema schema,
      BatchLimits limits,
      BufferAllocator allocator) {
    super(allocator);
    this.rows = rows;
    this.limits = limits;
    staged = new StagedRows(schema.columns().size());
    root = VectorSchemaRoot.create(schema.toArrow(), allocator);
    columns =
        schema.columns().stream()
            .map(column -> new ColumnBuilder(column, allocator))
            .toArray(ColumnBuilder[]::new);
  }

  @Override
  public boolean loadNextBatch() throws IOException {
    int count;
    try {
      count = fill();
    } catch (Throwable t) {
      throw new UpstreamFailure(t);
    }
    for (int i = 0; i < columns.length; i++) {
      columns[i].finish(root.getVector(i));
    }
    root.setRowCount(count);
    return count > 0;
  }

  private int fill() {
    int count = 0;
    long bytes = 0;
    while (count < limits.rows() && bytes < limits.bytes() && rows.hasNext()) {
      InternalRow other = staged.fill(rows, limits.rows() - count, limits.bytes() - bytes);
      for (int i = 0; i < columns.length; i++) {
        bytes += staged.count == 0 ? 0 : columns[i].append(staged, i);
        bytes += other == null ? 0 : columns[i].append(other, i);
      }
      count += staged.count + (other == null ? 0 : 1);
    }
    bytesRead += bytes;
    return count;
  }

  @Override
  public VectorSchemaRoot getVectorSchemaRoot() {
    return root;
  }

  @Override
  public long bytesRead() {
    return bytesRead;
  }

  @Override
  protected Schema readSchema() {
    return root.getSchema();
  }

  @Override
  protected void closeReadSource() {
    root.close();
    Stream.of(columns).forEach(ColumnBuilder::close);
  }
}
