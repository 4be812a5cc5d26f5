package dev.nativesource.internal.decode;

import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.BatchMemory;
import dev.nativesource.spi.Fault;
import dev.nativesource.spi.Layout;
import java.util.List;

/** Decodes lists to a fixed size, which each of them must have. */
final class FixedSizeListDecoder extends Decoder {
  private final Layout layout;
  private final int size;
  private final Decoder elements;

  FixedSizeListDecoder(Layout layout, int size, Decoder elements) {
    this.layout = layout;
    this.size = size;
    this.elements = elements;
  }

  @Override
  boolean isPlain() {
    return layout.shape() == Layout.Shape.FIXED_SIZE_LIST && elements.isPlain();
  }

  /** A null list has its elements too, and they are null. */
  @Override
  ArrayData take(ArrayData data, int[] wanted, BatchMemory memory) {
    var selection = new Selection(data, wanted, memory);
    int[] rows = selection.rows;
    int[] starts = new int[rows.length];
    int[] sizes = new int[rows.length];
    ListDecoder.locate(layout, data, rows, starts, sizes);
    int[] elementRows = new int[checkSize((long) rows.length * size, "elements", layout.path())];
    for (int i = 0; i < rows.length; i++) {
      if (rows[i] != NULL_ROW && sizes[i] != size) {
        throw Fault.inColumn(layout.path(), "a list of " + size + " elements", sizes[i]);
      }
      for (int element = 0; element < size; element++) {
        elementRows[i * size + element] = rows[i] == NULL_ROW ? NULL_ROW : starts[i] + element;
      }
    }
    return selection.toArray(List.of(), List.of(elements.take(data.child(0), elementRows, memory)));
  }
}
