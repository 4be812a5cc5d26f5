package dev.nativesource.internal.decode;

import dev.nativesource.schema.Column;
import dev.nativesource.spi.ArrayChecks;
import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.Fault;
import dev.nativesource.spi.Layout;
import java.util.BitSet;
import java.util.List;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Finds nulls where the schema forbids them. One under a null struct or list does not count. */
final class NullCheck {
  private final Layout layout;
  private final boolean required;
  private final List<NullCheck> children;
  private final boolean requiredInside;

  NullCheck(Column column, String path) {
    ArrowType type = column.type().arrowType();
    layout = Layout.of(type, path);
    required = !column.nullable() && layout.shape() != Layout.Shape.NULL;
    boolean map = type instanceof ArrowType.Map;
    children =
        column.children().stream()
            .map(child -> new NullCheck(child, map ? path : path + "." + child.name()))
            .toList();
    requiredInside = children.stream().anyMatch(child -> child.required || child.requiredInside);
  }

  /** Checks a plain array, and returns it. */
  ArrayData check(ArrayData data) {
    if (isSuspect(data)) {
      var all = new BitSet();
      all.set(0, data.length());
      checkRows(data, all);
    }
    return data;
  }

  /** Null counts alone clear almost every batch. */
  private boolean isSuspect(ArrayData data) {
    if (required && data.nullCount() > 0) {
      return true;
    }
    for (int i = 0; requiredInside && i < children.size(); i++) {
      if (children.get(i).isSuspect(data.child(i))) {
        return true;
      }
    }
    return false;
  }

  private void checkRows(ArrayData data, BitSet rows) {
    var inside = new BitSet();
    for (int row = rows.nextSetBit(0); row >= 0; row = rows.nextSetBit(row + 1)) {
      if (data.isNull(row)) {
        if (required) {
          throw Fault.inColumn(
              layout.path(), "no nulls in a non-nullable field", "a null at position " + row);
        }
      } else if (layout.shape() == Layout.Shape.STRUCT) {
        inside.set(row);
      } else if (layout.shape() == Layout.Shape.FIXED_SIZE_LIST) {
        inside.set(row * layout.width(), (row + 1) * layout.width());
      } else if (requiredInside) {
        int start = data.buffer(0).getInt(4L * row);
        int end = data.buffer(0).getInt(4L * row + 4);
        ArrayChecks.checkRange(layout, start, end, data.child(0).length());
        inside.set(start, end);
      }
    }
    for (int i = 0; i < children.size(); i++) {
      if (children.get(i).isSuspect(data.child(i))) {
        children.get(i).checkRows(data.child(i), inside);
      }
    }
  }
}
