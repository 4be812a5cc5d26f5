package dev.nativesource.internal.compute;

import static org.apache.arrow.memory.util.MemoryUtil.getInt;

import dev.nativesource.internal.binding.ComparedTypes;
import dev.nativesource.internal.binding.Domain;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.BatchMemory;
import dev.nativesource.spi.Bitmaps;
import dev.nativesource.spi.Layout;
import java.util.List;
import java.util.Objects;
import java.util.function.IntPredicate;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.types.pojo.ArrowType;

/**
 * Turns the values of one type into cells and back. Cells compare and hash as the contract orders
 * the values, so grouping, bounds and sorting need no code for each type. Immutable.
 *
 * <p>A cell has 16 bytes: a word, an int that is 0 for a null, and an int for the format's own use.
 * Methods take its address.
 */
abstract sealed class CellFormat permits WordCells, ByteCells {
  static final int CELL_BYTES = 16;
  static final int PRESENCE = 8;

  private static final int DIGITS_IN_WORD = 18;

  /** Takes a column whose values can be compared. */
  static CellFormat of(Leaf column) {
    ColumnType type = ComparedTypes.stored(column.type());
    Domain domain = Objects.requireNonNull(Domain.of(type));
    Layout layout = Layout.of(type.arrowType(), column.name());
    boolean wideDecimal =
        type.arrowType() instanceof ArrowType.Decimal decimal
            && (decimal.getPrecision() > DIGITS_IN_WORD || type.kind() == ColumnType.Kind.ARROW);
    return domain.isBytes() || wideDecimal
        ? new ByteCells(layout, wideDecimal)
        : new WordCells(type, domain, layout);
  }

  static long at(long cells, int row) {
    return cells + (long) row * CELL_BYTES;
  }

  static boolean isNull(long cell) {
    return getInt(cell + PRESENCE) == 0;
  }

  static long mix(long hash, long word) {
    long mixed = (hash ^ word) * 0x9E37_79B9_7F4A_7C15L;
    return (mixed ^ mixed >>> 32) * 0xD6E8_FEB8_6659_FD93L + (hash >>> 29);
  }

  /** Returns the address of cells for the first rows of an array. They live as long as both do. */
  abstract long load(ArrayData array, int rows, BatchMemory memory);

  /** Neither is null. */
  abstract int compare(long cell, long other);

  /** Adds a cell that is not null to a hash. */
  abstract long hash(long hash, long cell);

  /** Copies a cell that is not null over a lasting one. */
  abstract void store(long cell, long target, Arena arena);

  /** Returns the buffers of a plain array, without its validity. */
  abstract List<ArrowBuf> buffers(long cells, int count, BatchMemory memory);

  final ArrayData toArray(long cells, int count, BatchMemory memory) {
    List<ArrowBuf> buffers = buffers(cells, count, memory);
    return buffers.isEmpty()
        ? ArrayData.nulls(count)
        : ArrayData.of(
            count, validity(count, row -> !isNull(at(cells, row)), memory), buffers, List.of());
  }

  /** Returns a bitmap of the rows that pass a test. */
  static ArrowBuf validity(int count, IntPredicate present, BatchMemory memory) {
    ArrowBuf bits = memory.allocateZeros(Bitmaps.bytes(count));
    for (int row = 0; row < count; row++) {
      if (present.test(row)) {
        Bitmaps.set(bits.memoryAddress(), row);
      }
    }
    return bits;
  }
}
