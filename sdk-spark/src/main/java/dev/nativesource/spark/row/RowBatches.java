package dev.nativesource.spark.row;

import static java.util.Objects.requireNonNull;

import dev.nativesource.schema.SourceSchema;
import java.io.IOException;
import java.io.Serial;
import java.util.Iterator;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.catalyst.InternalRow;

/** A task's rows as Arrow batches. It refills the same buffers for each. Not thread-safe. */
public final class RowBatches extends ArrowReader {
  private final Iterator<InternalRow> rows;
  private final BatchLimits limits;
  private final BatchBuilder batch;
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
    batch = new BatchBuilder(schema, allocator);
  }

  @Override
  public boolean loadNextBatch() throws IOException {
    try {
      batch.fill(rows, limits);
    } catch (Throwable t) {
      throw new UpstreamFailure(t);
    }
    bytesRead += batch.bytes();
    return batch.finish().getRowCount() > 0;
  }

  @Override
  public VectorSchemaRoot getVectorSchemaRoot() {
    return batch.root();
  }

  @Override
  public long bytesRead() {
    return bytesRead;
  }

  @Override
  protected Schema readSchema() {
    return batch.root().getSchema();
  }

  @Override
  protected void closeReadSource() {
    batch.close();
  }
}
