package dev.nativesource.schema;

import java.io.Serializable;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;

/** A column of a schema, or a field of a struct. An immutable value. */
public record Column(String name, ColumnType type, boolean nullable) implements Serializable {
  /** Returns a column that may hold nulls. */
  public static Column optional(String name, ColumnType type) {
    return new Column(name, type, true);
  }

  /** Returns a column that holds no nulls. */
  public static Column required(String name, ColumnType type) {
    return new Column(name, type, false);
  }

  /** Returns whether the contract has this column's type, and every type inside it. */
  public boolean isSupported() {
    return type.kind() != ColumnType.Kind.UNSUPPORTED
        && children().stream().allMatch(Column::isSupported);
  }

  /**
   * Returns the children of this column's Arrow form: a struct's fields, an array's {@code
   * element}, or a map's {@code entries}, which is a struct of {@code key} and {@code value}.
   */
  public List<Column> children() {
    if (type instanceof ColumnType.Struct struct) {
      return struct.fields();
    }
    if (type instanceof ColumnType.Array array) {
      return List.of(new Column("element", array.element(), array.containsNull()));
    }
    if (type instanceof ColumnType.Map map) {
      Column value = new Column("value", map.value(), map.valueContainsNull());
      return List.of(
          required("entries", new ColumnType.Struct(List.of(required("key", map.key()), value))));
    }
    return List.of();
  }

  /** Returns the Arrow field that readers give for this column. */
  public Field toArrow() {
    return ArrowFields.of(this);
  }

  @Override
  public String toString() {
    return name + " " + type + (nullable ? "" : " not null");
  }
}
