package dev.nativesource.internal.compute;

import dev.nativesource.internal.binding.ColumnResolver;
import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.Batch;
import dev.nativesource.spi.BatchMemory;
import dev.nativesource.spi.Bitmaps;
import dev.nativesource.spi.Layout;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.jspecify.annotations.Nullable;

/**
 * A column of a batch, or a field inside it.
 *
 * @param positions one for each level of structs
 * @param name for messages
 */
record Leaf(List<Integer> positions, ColumnType type, String name) {
  static Leaf of(ColumnResolver columns, ColumnReference column) {
    ColumnResolver.Resolved resolved = columns.resolve(column.path());
    return new Leaf(resolved.positions(), resolved.type(), column.toString());
  }

  /** Returns the bytes of each value. */
  int width() {
    return Layout.of(type.arrowType(), name).width();
  }

  /** Returns the values, which are null wherever a struct around them is. */
  ArrayData in(Batch batch) {
    ArrayData array = batch.columns().get(positions.get(0));
    for (int position : positions.subList(1, positions.size())) {
      array = under(array.validity(), array.child(position), batch.memory());
    }
    return array;
  }

  private static ArrayData under(@Nullable ArrowBuf outer, ArrayData field, BatchMemory memory) {
    if (outer == null || field.nullCount() == field.length()) {
      return field;
    }
    ArrowBuf inner = field.validity();
    ArrowBuf both = outer;
    if (inner != null) {
      both = memory.allocate(Bitmaps.bytes(field.length()));
      for (long at = 0; at < both.capacity(); at++) {
        both.setByte(at, outer.getByte(at) & inner.getByte(at));
      }
    }
    return ArrayData.of(field.length(), both, field.buffers(), field.children());
  }
}
