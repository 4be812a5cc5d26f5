package dev.nativesource.spark.row;

import java.util.Iterator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/**
 * Copies of a few small rows, which stay in the processor's first cache.
 *
 * <p>Spark reuses its row, so values would have to be converted a row at a time, with every
 * column's state loaded and stored again for each. From here they are converted a column at a time,
 * in registers.
 */
final class StagedRows {
  private static final int MOST_ROWS = 256;
  private static final int MOST_WORDS = 2048;
  private static final int LONGEST_ROW = MOST_WORDS * Long.BYTES / 4;

  /**
   * The rows in the layout of {@link UnsafeRow}: null bits, a word for each field, then longer
   * values.
   */
  final long[] words = new long[MOST_WORDS + LONGEST_ROW / Long.BYTES + 1];

  /** Where each row starts in the words. One more entry marks the end. */
  final int[] starts = new int[MOST_ROWS + 1];

  final int nullWords;
  int count;
  private final UnsafeRow view;

  StagedRows(int fields) {
    nullWords = UnsafeRow.calculateBitSetWidthInBytes(fields) / Long.BYTES;
    view = new UnsafeRow(fields);
  }

  /**
   * Copies rows until it is full or has reached a limit, in place of the ones before. If it meets a
   * row that it cannot take, it returns that one.
   */
  @Nullable InternalRow fill(Iterator<InternalRow> rows, int rowLimit, long byteLimit) {
    int mostRows = Math.min(rowLimit, MOST_ROWS);
    // A value can take twice as many bytes in Arrow.
    long mostWords = Math.max(1, Math.min(byteLimit / (2 * Long.BYTES), MOST_WORDS));
    long[] target = words;
    int[] ends = starts;
    int staged = 0;
    int end = 0;
    InternalRow other = null;
    while (staged < mostRows && end < mostWords && rows.hasNext()) {
      InternalRow next = rows.next();
      if (!(next instanceof UnsafeRow row && fits(row))) {
        other = next;
        break;
      }
      Object base = row.getBaseObject();
      long offset = row.getBaseOffset();
      for (long last = offset + row.getSizeInBytes(); offset < last; offset += Long.BYTES) {
        target[end++] = Platform.getLong(base, offset);
      }
      ends[++staged] = end;
    }
    count = staged;
    return other;
  }

  /** Copies one more row, unless it is full or cannot take such a row. */
  boolean offer(InternalRow next) {
    int end = starts[count];
    if (count == MOST_ROWS || end >= MOST_WORDS || !(next instanceof UnsafeRow row && fits(row))) {
      return false;
    }
    Object base = row.getBaseObject();
    long offset = row.getBaseOffset();
    for (long last = offset + row.getSizeInBytes(); offset < last; offset += Long.BYTES) {
      words[end++] = Platform.getLong(base, offset);
    }
    starts[++count] = end;
    return true;
  }

  long bytes() {
    return (long) Long.BYTES * starts[count];
  }

  private static boolean fits(UnsafeRow row) {
    return row.getSizeInBytes() <= LONGEST_ROW && row.getSizeInBytes() % Long.BYTES == 0;
  }

  /** Returns a view of one row, which the next call moves. */
  UnsafeRow row(int index) {
    view.pointTo(
        words,
        Platform.LONG_ARRAY_OFFSET + (long) Long.BYTES * starts[index],
        Long.BYTES * (starts[index + 1] - starts[index]));
    return view;
  }

  boolean hasNull(int field) {
    long bits = 0;
    for (int i = 0; i < count; i++) {
      bits |= words[starts[i] + (field >>> 6)];
    }
    return ((bits >>> field) & 1) != 0;
  }

  boolean isNull(int index, int field) {
    return ((words[starts[index] + (field >>> 6)] >>> field) & 1) != 0;
  }
}
