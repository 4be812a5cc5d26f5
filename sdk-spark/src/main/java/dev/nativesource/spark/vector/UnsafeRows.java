package dev.nativesource.spark.vector;

import java.util.Arrays;
import java.util.NoSuchElementException;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/**
 * The rows of the batches of one file, with the very bytes that {@link UnsafeProjection} gives.
 *
 * <p>Spark asks for rows when a scan has many columns. A row then touches more buffers than the
 * processor keeps at hand, so this fills a block of rows a column at a time. Columns of nested and
 * rare types go through Spark's projection, and are copied into place.
 */
public final class UnsafeRows {
  private final DataType[] types;
  private final RowBlock block;
  private ColumnVector[] columns = {};
  private @Nullable Projected projected;
  private int rowCount;
  private int position;

  /** The block has the rows of the batch from {@code first} up to {@code end}. */
  private int first;

  private int end;

  public UnsafeRows(DataType[] types) {
    this.types = types;
    block = new RowBlock(types.length);
  }

  /** Starts on a batch. Each must have the same kind of view for a column. */
  public void load(ColumnarBatch batch) {
    columns = new ColumnVector[types.length];
    Arrays.setAll(columns, batch::column);
    rowCount = batch.numRows();
    position = 0;
    end = 0;
  }

  public boolean hasNext() {
    return position < rowCount;
  }

  /** Returns a row that lasts until the next call. */
  public UnsafeRow next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    if (position == end) {
      fill();
    }
    return block.row(position++ - first);
  }

  private void fill() {
    if (projected == null) {
      projected = new Projected(IntStream.range(0, types.length).filter(this::isProjected));
    }
    first = position;
    int candidates = Math.min(RowBlock.MOST_ROWS, rowCount - first);
    long[] tails = new long[candidates];
    for (ColumnVector column : columns) {
      if (column instanceof BytesView bytes) {
        RowBlock.measure(bytes, first, tails);
      }
    }
    ColumnarBatch others = projected.of(columns);
    block.clear();
    int count = 0;
    for (; count < candidates && block.hasRoom(); count++) {
      block.add(tails[count] + projected.project(others, count));
    }
    for (int column = 0, other = 0; column < columns.length; column++) {
      if (projected.has(other, column)) {
        projected.copy(other++, count);
      } else if (columns[column] instanceof BytesView bytes) {
        block.write(column, bytes, first);
      } else {
        block.write(column, (FixedWidthView) columns[column], first);
      }
    }
    end = first + count;
  }

  private boolean isProjected(int column) {
    return !(columns[column] instanceof BytesView
        || (columns[column] instanceof FixedWidthView && UnsafeRow.isFixedLength(types[column])));
  }

  /** The columns that Spark's projection converts, into rows of their own. */
  private final class Projected {
    private final int[] positions;
    private final boolean[] hasTail;
    private final @Nullable UnsafeProjection projection;
    private final UnsafeRow[] rows = new UnsafeRow[RowBlock.MOST_ROWS];

    Projected(IntStream chosen) {
      positions = chosen.toArray();
      DataType[] own = IntStream.of(positions).mapToObj(i -> types[i]).toArray(DataType[]::new);
      projection = own.length == 0 ? null : UnsafeProjection.create(own);
      hasTail = new boolean[own.length];
      for (int i = 0; i < own.length; i++) {
        hasTail[i] = !UnsafeRow.isFixedLength(own[i]);
      }
    }

    boolean has(int field, int column) {
      return field < positions.length && positions[field] == column;
    }

    ColumnarBatch of(ColumnVector[] all) {
      var own = new ColumnVector[positions.length];
      Arrays.setAll(own, i -> all[positions[i]]);
      return new ColumnarBatch(own, rowCount);
    }

    /** Converts a row of the block, and returns the size of its tail. */
    int project(ColumnarBatch batch, int row) {
      if (projection == null) {
        return 0;
      }
      rows[row] = projection.apply(batch.getRow(first + row)).copy();
      return rows[row].getSizeInBytes() - RowBlock.headSize(positions.length);
    }

    void copy(int field, int count) {
      for (int row = 0; row < count; row++) {
        block.write(positions[field], row, rows[row], field, tailSize(rows[row], field));
      }
    }

    /** A field may take more room than its size, and even when it is null. */
    private int tailSize(UnsafeRow row, int field) {
      int start = offset(row, field);
      if (start == 0) {
        return 0;
      }
      for (int next = field + 1; next < positions.length; next++) {
        if (offset(row, next) != 0) {
          return offset(row, next) - start;
        }
      }
      return row.getSizeInBytes() - start;
    }

    private int offset(UnsafeRow row, int field) {
      return hasTail[field] ? (int) (row.getLong(field) >>> 32) : 0;
    }
  }
}
