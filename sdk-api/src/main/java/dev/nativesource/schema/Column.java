package dev.nativesource.schema;

import static org.apache.arrow.vector.types.pojo.ArrowType.ExtensionType.EXTENSION_METADATA_KEY_METADATA;
import static org.apache.arrow.vector.types.pojo.ArrowType.ExtensionType.EXTENSION_METADATA_KEY_NAME;

import java.io.Serializable;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * A column of a schema, or a field of a struct. An immutable value.
 *
 * @param metadata that of its Arrow field, without the two keys that a {@link ColumnType.Extension}
 *     holds
 */
public record Column(String name, ColumnType type, boolean nullable, Map<String, String> metadata)
    implements Serializable {
  public Column {
    // Java serialization passes null for a column that was stored without metadata.
    metadata =
        metadata == null || metadata.isEmpty()
            ? Map.of()
            : Collections.unmodifiableMap(new TreeMap<>(metadata));
    if (metadata.containsKey(EXTENSION_METADATA_KEY_NAME)
        || metadata.containsKey(EXTENSION_METADATA_KEY_METADATA)) {
      throw new IllegalArgumentException(
          "Column " + name + " has an extension in its metadata. Use ColumnType.Extension");
    }
  }

  /** Creates a column without metadata. */
  public Column(String name, ColumnType type, boolean nullable) {
    this(name, type, nullable, Map.of());
  }

  /** Returns a column that may hold nulls. */
  public static Column optional(String name, ColumnType type) {
    return new Column(name, type, true);
  }

  /** Returns a column that holds no nulls. */
  public static Column required(String name, ColumnType type) {
    return new Column(name, type, false);
  }

  /** Returns this column with another type. */
  public Column withType(ColumnType other) {
    return new Column(name, other, nullable, metadata);
  }

  /** Returns this column with the {@linkplain ColumnType#basic basic} type and no metadata. */
  public Column basic() {
    return basic(any -> false);
  }

  /**
   * Does the same, but leaves whole each type that {@code kept} accepts, at any depth. An engine
   * names the types that it has, and scans with the result.
   */
  public Column basic(Predicate<ColumnType> kept) {
    return new Column(name, BasicForms.of(type, kept), nullable);
  }

  /** Returns whether no part of this column's type is {@link ColumnType#UNSUPPORTED}. */
  public boolean isSupported() {
    return type instanceof ColumnType.Extension extension
        ? withType(extension.storage()).isSupported()
        : type.kind() != ColumnType.Kind.UNSUPPORTED
            && children().stream().allMatch(Column::isSupported);
  }

  /**
   * Returns the children of this column's Arrow form: a struct's fields, a list's {@code element},
   * or a map's {@code entries}, which is a struct of {@code key} and {@code value}. An extension
   * has those of its storage.
   */
  public List<Column> children() {
    if (type instanceof ColumnType.Extension extension) {
      return withType(extension.storage()).children();
    }
    if (type instanceof ColumnType.Arrow arrow) {
      return arrow.children();
    }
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
