package dev.nativesource.internal.decode;

import dev.nativesource.spi.ArrayChecks;
import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.BatchMemory;
import dev.nativesource.spi.Layout;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.util.MemoryUtil;

/** Decodes lists and maps. It checks each range that it follows. */
final class ListDecoder extends Decoder {
  private final Layout layout;
  private final Decoder elements;

  ListDecoder(Layout layout, Decoder elements) {
    this.layout = layout;
    this.elements = elements;
  }

  /** Finds the first element and the size of each row, and returns the sum of the sizes. */
  static long locate(Layout layout, ArrayData data, int[] rows, int[] starts, int[] sizes) {
    boolean fixed = layout.shape() == Layout.Shape.FIXED_SIZE_LIST;
    int elements = data.child(0).length();
    long total = 0;
    for (int i = 0; i < rows.length; i++) {
      long row = rows[i];
      if (row == NULL_ROW) {
        continue;
      }
      long start = fixed ? row * layout.width() : layout.offset(data.address(0), row);
      long end =
          switch (layout.shape()) {
            case LIST -> layout.offset(data.address(0), row + 1);
            case LIST_VIEW -> start + layout.offset(data.address(1), row);
            default -> start + layout.width();
          };
      ArrayChecks.checkRange(layout, start, end, elements);
      starts[i] = (int) start;
      sizes[i] = (int) (end - start);
      total += sizes[i];
    }
    return total;
  }

  @Override
  boolean isPlain() {
    return layout.shape() == Layout.Shape.LIST
        && layout.width() == Integer.BYTES
        && elements.isPlain();
  }

  @Override
  ArrayData take(ArrayData data, int[] wanted, BatchMemory memory) {
    var selection = new Selection(data, wanted, memory);
    int count = selection.rows.length;
    int[] starts = new int[count];
    int[] sizes = new int[count];
    long total = locate(layout, data, selection.rows, starts, sizes);
    int[] elementRows = new int[checkSize(total, "elements", layout.path())];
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
