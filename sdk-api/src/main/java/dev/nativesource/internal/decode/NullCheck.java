package dev.nativesource.internal.decode;

import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.Fault;
import java.util.BitSet;
import java.util.List;

/** Finds nulls where the schema forbids them. One under a null struct or list does not count. */
final class NullCheck {
  private final String path;
  private final boolean required;
  private final boolean struct;
  private final List<NullCheck> children;
  private final boolean requiredInside;

  NullCheck(Column column, String path) {
    this.path = path;
    required = !column.nullable() && column.type().kind() != ColumnType.Kind.NULL;
    struct = column.type().kind() == ColumnType.Kind.STRUCT;
    boolean map = column.type().kind() == ColumnType.Kind.MAP;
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
              path, "no nulls in a non-nullable field", "a null at position " + row);
        }
      } else if (struct) {
        inside.set(row);
      } else if (requiredInside) {
        int start = data.buffer(0).getInt(4L * row);
        int end = data.buffer(0).getInt(4L * row + 4);
        if (start < 0 || start > end || end > data.child(0).length()) {
          throw Fault.inColumn(
              path,
              "ascending offsets from 0 to " + data.child(0).length(),
              start + " then " + end);
        }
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
