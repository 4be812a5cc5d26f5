package dev.nativesource.internal.compute;

import static org.apache.arrow.memory.util.MemoryUtil.copyMemory;
import static org.apache.arrow.memory.util.MemoryUtil.getByte;
import static org.apache.arrow.memory.util.MemoryUtil.getInt;
import static org.apache.arrow.memory.util.MemoryUtil.getLong;
import static org.apache.arrow.memory.util.MemoryUtil.getShort;
import static org.apache.arrow.memory.util.MemoryUtil.putLong;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.internal.compute.GroupTable.RowGroups;
import dev.nativesource.scan.Aggregate;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.Batch;
import dev.nativesource.spi.BatchMemory;
import dev.nativesource.spi.Fault;
import dev.nativesource.spi.Layout;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.util.Float16;
import org.jspecify.annotations.Nullable;

/** One aggregate's state in every group. It has room for a group before it hears of it. */
abstract sealed class Accumulator implements AutoCloseable {
  final Slab states;

  private Accumulator(int stateBytes, BufferAllocator allocator) {
    states = new Slab(stateBytes, allocator);
  }

  abstract void add(Batch batch, RowGroups groups);

  abstract ArrayData toArray(int first, int count, BatchMemory memory);

  @Override
  public void close() {
    states.close();
  }

  /**
   * Copies the first bytes of some states. The word at {@code presence}, unless -1, is 0 for null.
   */
  final ArrayData copyStates(int first, int count, int width, int presence, BatchMemory memory) {
    ArrowBuf values = memory.allocate((long) count * width);
    for (int i = 0; i < count; i++) {
      copyMemory(states.at(first + i), values.memoryAddress() + (long) i * width, width);
    }
    ArrowBuf validity =
        CellFormat.validity(
            count, i -> presence < 0 || getLong(states.at(first + i) + presence) != 0, memory);
    return ArrayData.of(count, validity, List.of(values), List.of());
  }

  /** Counts rows or values, or adds up partial counts. */
  static final class Count extends Accumulator {
    private final @Nullable Leaf column;
    private final boolean partial;

    Count(@Nullable Leaf column, boolean partial, BufferAllocator allocator) {
      super(Long.BYTES, allocator);
      this.column = column;
      this.partial = partial;
    }

    @Override
    void add(Batch batch, RowGroups groups) {
      ArrayData array = column == null ? null : column.in(batch);
      if (!partial && groups.areOne() && (array == null || array.nullCount() == 0)) {
        add(0, batch.rowCount());
        return;
      }
      for (int row = 0; row < batch.rowCount(); row++) {
        if (array == null) {
          add(groups.of(row), 1);
        } else if (!array.isNull(row)) {
          add(groups.of(row), partial ? getLong(array.address(0) + 8L * row) : 1);
        }
      }
    }

    private void add(int group, long count) {
      long total = getLong(states.at(group)) + count;
      if ((count | total) < 0) {
        throw Fault.inColumn(
            column == null ? "" : column.name(), "partial counts that add up to 0 or more", count);
      }
      putLong(states.at(group), total);
    }

    @Override
    ArrayData toArray(int first, int count, BatchMemory memory) {
      return copyStates(first, count, Long.BYTES, -1, memory);
    }
  }

  /** Keeps the least or the greatest value. */
  static final class Bound extends Accumulator {
    private final Leaf column;
    private final CellFormat format;
    private final boolean greatest;
    private final Arena arena;

    Bound(Leaf column, boolean greatest, BufferAllocator allocator) {
      super(CellFormat.CELL_BYTES, allocator);
      this.column = column;
      this.greatest = greatest;
      format = CellFormat.of(column);
      arena = new Arena(allocator);
    }

    @Override
    void add(Batch batch, RowGroups groups) {
      long cells = format.load(column.in(batch), batch.rowCount(), batch.memory());
      for (int row = 0; row < batch.rowCount(); row++) {
        long cell = CellFormat.at(cells, row);
        long state = states.at(groups.of(row));
        if (!CellFormat.isNull(cell) && (CellFormat.isNull(state) || beats(cell, state))) {
          format.store(cell, state, arena);
        }
      }
    }

    private boolean beats(long cell, long state) {
      int order = format.compare(cell, state);
      return greatest ? order > 0 : order < 0;
    }

    @Override
    ArrayData toArray(int first, int count, BatchMemory memory) {
      return format.toArray(states.at(first), count, memory);
    }

    @Override
    public void close() {
      super.close();
      arena.close();
    }
  }

  /** Adds up floating-point numbers of any width. A state is a double, and its presence. */
  static final class FloatingSum extends Accumulator {
    private final Leaf column;
    private final int width;

    FloatingSum(Leaf column, BufferAllocator allocator) {
      super(2 * Long.BYTES, allocator);
      this.column = column;
      width = column.width();
    }

    @Override
    void add(Batch batch, RowGroups groups) {
      ArrayData array = column.in(batch);
      long values = array.address(0);
      for (int row = 0; row < batch.rowCount(); row++) {
        if (!array.isNull(row)) {
          long at = values + (long) row * width;
          double value =
              switch (width) {
                case 2 -> Float16.toFloat(getShort(at));
                case 4 -> Float.intBitsToFloat(getInt(at));
                default -> Double.longBitsToDouble(getLong(at));
              };
          long state = states.at(groups.of(row));
          putLong(
              state, Double.doubleToRawLongBits(Double.longBitsToDouble(getLong(state)) + value));
          putLong(state + Long.BYTES, 1);
        }
      }
    }

    @Override
    ArrayData toArray(int first, int count, BatchMemory memory) {
      return copyStates(first, count, Long.BYTES, Long.BYTES, memory);
    }
  }

  /**
   * Adds up integers or unscaled decimals in 192 bits, which no number of rows can overflow. So
   * only the total has to fit, whatever the order of the rows. A state is a 256-bit integer, and
   * its presence.
   */
  static final class ExactSum extends Accumulator {
    private static final int PRESENCE = 32;
    private static final BigInteger DECIMAL_LIMIT =
        BigInteger.TEN.pow(ColumnType.Decimal.MAX_PRECISION);

    private final Leaf column;
    private final int width;
    private final ColumnType result;
    private final Aggregate aggregate;

    ExactSum(Leaf column, ColumnType result, Aggregate aggregate, BufferAllocator allocator) {
      super(PRESENCE + Long.BYTES, allocator);
      this.column = column;
      this.result = result;
      this.aggregate = aggregate;
      width = column.width();
    }

    @Override
    void add(Batch batch, RowGroups groups) {
      ArrayData array = column.in(batch);
      long values = array.address(0);
      for (int row = 0; row < batch.rowCount(); row++) {
        if (!array.isNull(row)) {
          long at = values + (long) row * width;
          long low =
              switch (width) {
                case 1 -> getByte(at);
                case 2 -> getShort(at);
                case 4 -> getInt(at);
                default -> getLong(at);
              };
          long middle = width > 8 ? getLong(at + 8) : low >> 63;
          add(states.at(groups.of(row)), low, middle, width > 16 ? getLong(at + 16) : middle >> 63);
        }
      }
    }

    private static void add(long state, long low, long middle, long high) {
      long first = getLong(state);
      long second = getLong(state + 8);
      long newFirst = first + low;
      long newSecond = second + middle + carry(first, low, newFirst);
      long third = getLong(state + 16) + high + carry(second, middle, newSecond);
      putLong(state, newFirst);
      putLong(state + 8, newSecond);
      putLong(state + 16, third);
      putLong(state + 24, third >> 63);
      putLong(state + PRESENCE, 1);
    }

    private static long carry(long left, long right, long sum) {
      return ((left & right) | ((left | right) & ~sum)) >>> 63;
    }

    @Override
    ArrayData toArray(int first, int count, BatchMemory memory) {
      int resultWidth = Layout.of(result.arrowType(), "").width();
      for (int i = 0; i < count && resultWidth < PRESENCE; i++) {
        checkFits(states.at(first + i));
      }
      return copyStates(first, count, resultWidth, PRESENCE, memory);
    }

    private void checkFits(long state) {
      long sign = getLong(state) >> 63;
      if (getLong(state + 8) == sign && getLong(state + 16) == sign) {
        return;
      }
      var bytes = ByteBuffer.allocate(24).putLong(getLong(state + 16)).putLong(getLong(state + 8));
      var total = new BigInteger(bytes.putLong(getLong(state)).array());
      if (result.equals(ColumnType.LONG) || total.abs().compareTo(DECIMAL_LIMIT) >= 0) {
        throw new Fault(ErrorCode.LIMIT_EXCEEDED, aggregate + " overflows its type, " + result);
      }
    }
  }
}
