package dev.nativesource.internal.decode;

import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.BatchMemory;
import dev.nativesource.spi.Bitmaps;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.jspecify.annotations.Nullable;

/**
 * Rows to take from an array, where those that are null in it have become {@link Decoder#NULL_ROW}.
 */
final class Selection {
  final int[] rows;
  private final int nullCount;
  private final @Nullable ArrowBuf validity;

  Selection(ArrayData data, int[] wanted, BatchMemory memory) {
    this(withNulls(data, wanted), memory);
  }

  Selection(int[] rows, BatchMemory memory) {
    this.rows = rows;
    int nulls = 0;
    for (int row : rows) {
      nulls += row >>> 31;
    }
    nullCount = nulls;
    validity = nulls == 0 ? null : memory.allocateZeros(Bitmaps.bytes(rows.length));
    if (validity != null) {
      for (int i = 0; i < rows.length; i++) {
        if (rows[i] != Decoder.NULL_ROW) {
          Bitmaps.set(validity.memoryAddress(), i);
        }
      }
    }
  }

  static int[] withNulls(ArrayData data, int[] wanted) {
    if (data.nullCount() == 0) {
      return wanted;
    }
    int[] rows = new int[wanted.length];
    for (int i = 0; i < rows.length; i++) {
      rows[i] =
          wanted[i] == Decoder.NULL_ROW || data.isNull(wanted[i]) ? Decoder.NULL_ROW : wanted[i];
    }
    return rows;
  }

  ArrayData toArray(ArrowBuf... buffers) {
    return toArray(List.of(buffers), List.of());
  }

  ArrayData toArray(List<ArrowBuf> buffers, List<ArrayData> children) {
    return new ArrayData(rows.length, nullCount, validity, buffers, children, null);
  }
}
