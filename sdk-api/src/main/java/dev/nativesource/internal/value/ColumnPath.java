package dev.nativesource.internal.value;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.internal.binding.ComparedTypes;
import dev.nativesource.internal.binding.Names;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.spi.Fault;
import java.util.List;

/**
 * A column at any depth.
 *
 * @param name its whole path, quoted for messages, or empty for the struct that stands for a row
 */
record ColumnPath(Column column, String name) {
  static ColumnPath of(Column column) {
    return new ColumnPath(column, Names.quote(List.of(column.name())));
  }

  static ColumnPath ofRow(List<Column> columns) {
    return new ColumnPath(Column.required("", new ColumnType.Struct(columns)), "");
  }

  /** Returns the type of the values, which for an extension other than UUID is its storage. */
  ColumnType type() {
    return ComparedTypes.stored(column.type());
  }

  ColumnPath child(int index) {
    ColumnPath child = of(column.children().get(index));
    return name.isEmpty() ? child : new ColumnPath(child.column, name + "." + child.name);
  }

  /** The reason continues the sentence "The column ". */
  Fault invalid(String reason) {
    return new Fault(ErrorCode.INVALID_ARGUMENT, "column " + name + " " + reason);
  }
}
