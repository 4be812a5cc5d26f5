package dev.nativesource.internal.decode;

import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.BatchMemory;
import dev.nativesource.spi.Fault;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/** Decodes lists and maps. It checks each range that it follows. */
final class ListDecoder extends Decoder {
  /** How an array says which elements each list has. */
  enum Layout {
    OFFSETS,
    LARGE_OFFSETS,
    VIEWS,
    LARGE_VIEWS,
    FIXED_SIZE;

    static @Nullable Layout of(ArrowType type) {
      return switch (type.getTypeID()) {
        case List, Map -> OFFSETS;
        case LargeList -> LARGE_OFFSETS;
        case ListView -> VIEWS;
        case LargeListView -> LARGE_VIEWS;
        case FixedSizeList -> FIXED_SIZE;
        default -> null;
      };
    }

    /** Finds the first element and the size of each row, and returns the sum of the sizes. */
    long locate(
        ArrowType type, ArrayData data, int[] rows, int[] starts, int[] sizes, String path) {
      Integers integers = this == OFFSETS || this == VIEWS ? Integers.INT32 : Integers.INT64;
      long fixedSize = type instanceof ArrowType.FixedSizeList fixed ? fixed.getListSize() : 0;
      int elements = data.child(0).length();
      long total = 0;
      for (int i = 0; i < rows.length; i++) {
        long row = rows[i];
        if (row == NULL_ROW) {
          continue;
        }
        long start = this == FIXED_SIZE ? row * fixedSize : integers.get(data.address(0), row);
        long end =
            switch (this) {
              case OFFSETS, LARGE_OFFSETS -> integers.get(data.address(0), row + 1);
              case VIEWS, LARGE_VIEWS -> start + integers.get(data.address(1), row);
              case FIXED_SIZE -> start + fixedSize;
            };
        if (start < 0 || start > end || end > elements) {
          throw Fault.inColumn(
              path, "ascending offsets from 0 to " + elements, start + " then " + end);
        }
        starts[i] = (int) start;
        sizes[i] = (int) (end - start);
        total += sizes[i];
      }
      return total;
    }
  }

  private final Layout layout;
  private final ArrowType type;
  private final Decoder elements;
  private final String path;

  ListDecoder(Layout layout, ArrowType type, Decoder elements, String path) {
    this.layout = layout;
    this.type = type;
    this.elements = elements;
    this.path = path;
  }

  @Override
  boolean isPlain() {
    return layout == Layout.OFFSETS && elements.isPlain();
  }

  @Override
  ArrayData take(ArrayData data, int[] wanted, BatchMemory memory) {
    var selection = new Selection(data, wanted, memory);
    int count = selection.rows.length;
    int[] starts = new int[count];
    int[] sizes = new int[count];
    int[] elementRows =
        new int
            [checkSize(
                layout.locate(type, data, selection.rows, starts, sizes, path), "elements", path)];
    ArrowBuf offsets = memory.allocate(4L * count + 4);
    int end = 0;
    MemoryUtil.putInt(offsets.memoryAddress(), 0);
    for (int i = 0; i < count; i++) {
      for (int element = 0; element < sizes[i]; element++) {
        elementRows[end++] = starts[i] + element;
      }
      MemoryUtil.putInt(offsets.memoryAddress() + 4L * i + 4, end);
    }
    return selection.toArray(
        List.of(offsets), List.of(elements.take(data.child(0), elementRows, memory)));
  }
}
