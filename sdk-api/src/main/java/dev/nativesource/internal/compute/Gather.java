package dev.nativesource.internal.compute;

import static org.apache.arrow.memory.util.MemoryUtil.copyMemory;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.spi.ArrayChecks;
import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.BatchMemory;
import dev.nativesource.spi.Bitmaps;
import dev.nativesource.spi.Fault;
import dev.nativesource.spi.Layout;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;

/** Copies rows of several plain arrays into one. It checks each range that it follows. */
final class Gather {
  private static final long NULL_ROW = -1;

  private final Layout layout;
  private final IntFunction<ArrayData> arrays;
  private final long[] rows;
  private final BatchMemory memory;

  /** Each of the rows is an {@link #id}. */
  static ArrayData of(
      Layout layout, IntFunction<ArrayData> arrays, long[] rows, BatchMemory memory) {
    return new Gather(layout, arrays, rows, memory).toArray();
  }

  private Gather(Layout layout, IntFunction<ArrayData> arrays, long[] wanted, BatchMemory memory) {
    this.layout = layout;
    this.arrays = arrays;
    this.memory = memory;
    rows = new long[wanted.length];
    for (int i = 0; i < rows.length; i++) {
      long id = wanted[i];
      rows[i] = id == NULL_ROW || arrays.apply(arrayOf(id)).isNull(rowOf(id)) ? NULL_ROW : id;
    }
  }

  /** Names a row of one of the arrays. */
  static long id(int array, int row) {
    return (long) array << Integer.SIZE | row;
  }

  static int arrayOf(long id) {
    return (int) (id >>> Integer.SIZE);
  }

  static int rowOf(long id) {
    return (int) id;
  }

  /** Returns the offsets of strings or lists of these sizes. */
  static ArrowBuf offsets(Layout layout, int count, IntUnaryOperator size, BatchMemory memory) {
    ArrowBuf offsets = memory.allocateZeros(4L * count + 4);
    long end = 0;
    for (int i = 0; i < count; i++) {
      end += size.applyAsInt(i);
      offsets.setInt(4L * i + 4, checkSize(layout, end));
    }
    return offsets;
  }

  private static int checkSize(Layout layout, long size) {
    if (size >= Integer.MAX_VALUE - 8) {
      throw new Fault(
          ErrorCode.LIMIT_EXCEEDED,
          "column " + layout.path() + " passes the limit of 2^31 bytes or elements in one batch");
    }
    return (int) size;
  }

  private ArrayData toArray() {
    return switch (layout.shape()) {
      case NULL -> ArrayData.nulls(rows.length);
      case BITS -> array(List.of(bits()), List.of());
      case FIXED_WIDTH -> array(List.of(fixedWidth()), List.of());
      case BYTES -> bytes();
      case STRUCT ->
          array(
              List.of(),
              IntStream.range(0, layout.children().size()).mapToObj(i -> child(i, rows)).toList());
      case LIST -> list();
      case FIXED_SIZE_LIST -> fixedSizeList();
      case BYTE_VIEWS, LIST_VIEW, RUN_ENDS -> throw new AssertionError(layout);
    };
  }

  private ArrayData array(List<ArrowBuf> buffers, List<ArrayData> children) {
    ArrowBuf validity = CellFormat.validity(rows.length, i -> rows[i] != NULL_ROW, memory);
    return ArrayData.of(rows.length, validity, buffers, children);
  }

  private ArrayData child(int index, long[] wanted) {
    return of(layout.children().get(index), i -> arrays.apply(i).child(index), wanted, memory);
  }

  private ArrayData source(int i) {
    return arrays.apply(arrayOf(rows[i]));
  }

  private ArrowBuf bits() {
    return CellFormat.validity(
        rows.length,
        i -> rows[i] != NULL_ROW && Bitmaps.get(source(i).address(0), rowOf(rows[i])),
        memory);
  }

  private ArrowBuf fixedWidth() {
    long width = layout.width();
    ArrowBuf values = memory.allocateZeros(rows.length * width);
    for (int i = 0; i < rows.length; i++) {
      if (rows[i] != NULL_ROW) {
        copyMemory(
            source(i).address(0) + rowOf(rows[i]) * width,
            values.memoryAddress() + i * width,
            width);
      }
    }
    return values;
  }

  private int start(int i) {
    return (int) layout.offset(source(i).address(0), rowOf(rows[i]));
  }

  private int size(int i) {
    if (rows[i] == NULL_ROW) {
      return 0;
    }
    ArrayData source = source(i);
    long end = layout.offset(source.address(0), rowOf(rows[i]) + 1L);
    long limit =
        layout.shape() == Layout.Shape.BYTES
            ? source.buffer(1).capacity()
            : source.child(0).length();
    ArrayChecks.checkRange(layout, start(i), end, limit);
    return (int) end - start(i);
  }

  private ArrayData bytes() {
    ArrowBuf offsets = offsets(layout, rows.length, this::size, memory);
    ArrowBuf values = memory.allocate(offsets.getInt(4L * rows.length));
    for (int i = 0; i < rows.length; i++) {
      if (rows[i] != NULL_ROW) {
        int at = offsets.getInt(4L * i);
        copyMemory(
            source(i).address(1) + start(i),
            values.memoryAddress() + at,
            offsets.getInt(4L * i + 4) - at);
      }
    }
    return array(List.of(offsets, values), List.of());
  }

  private ArrayData list() {
    ArrowBuf offsets = offsets(layout, rows.length, this::size, memory);
    long[] elements = new long[offsets.getInt(4L * rows.length)];
    for (int i = 0; i < rows.length; i++) {
      int first = offsets.getInt(4L * i);
      for (int at = first; at < offsets.getInt(4L * i + 4); at++) {
        elements[at] = id(arrayOf(rows[i]), start(i) + at - first);
      }
    }
    return array(List.of(offsets), List.of(child(0, elements)));
  }

  private ArrayData fixedSizeList() {
    int size = layout.width();
    long[] elements = new long[checkSize(layout, (long) rows.length * size)];
    for (int at = 0; at < elements.length; at++) {
      long id = rows[at / size];
      elements[at] = id == NULL_ROW ? NULL_ROW : id(arrayOf(id), rowOf(id) * size + at % size);
    }
    return array(List.of(), List.of(child(0, elements)));
  }
}
