package dev.nativesource.internal.decode;

import dev.nativesource.internal.binding.Names;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.ArrayData;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * The fields to keep of a column's structs, at any depth of structs, lists and maps. An immutable
 * value.
 *
 * @param kept by position among the {@link Column#children}, or null to keep the whole column
 */
public record FieldSelection(@Nullable SortedMap<Integer, FieldSelection> kept) {
  public static final FieldSelection ALL = new FieldSelection(null);

  /** Keeps a struct, but none of its fields. */
  public static final FieldSelection NO_FIELDS = new FieldSelection(new TreeMap<>());

  /** Keeps a part of one child. */
  public static FieldSelection ofChild(int position, FieldSelection part) {
    return new FieldSelection(new TreeMap<>(Map.of(position, part)));
  }

  /** Keeps a part of a map's values. */
  public static FieldSelection ofMapValues(FieldSelection part) {
    return ofChild(0, ofChild(0, ALL).union(ofChild(1, part)));
  }

  /** Keeps the field at these positions, or the whole of an extension type that it lies in. */
  public static FieldSelection ofPath(Column column, List<Integer> positions) {
    if (positions.isEmpty() || !(column.type() instanceof ColumnType.Struct struct)) {
      return ALL;
    }
    int first = positions.get(0);
    return ofChild(
        first, ofPath(struct.fields().get(first), positions.subList(1, positions.size())));
  }

  /**
   * Finds what another column has kept of this one. Nullability and metadata play no part.
   *
   * @throws IllegalArgumentException if it differs by more than missing fields
   */
  public static FieldSelection between(Column whole, Column pruned) {
    return between(whole, pruned, Names.quote(List.of(whole.name())));
  }

  private static FieldSelection between(Column whole, Column pruned, String path) {
    ColumnType.Kind kind = whole.type().kind();
    if (whole.type().equals(pruned.type())) {
      return ALL;
    }
    if (kind != pruned.type().kind() || !canPrune(whole)) {
      throw new IllegalArgumentException(
          "column %s is of type %s, not %s".formatted(path, whole.type(), pruned.type()));
    }
    List<Column> fields = whole.children();
    List<String> names = new SourceSchema(fields).names();
    boolean sameNames = names.equals(new SourceSchema(pruned.children()).names());
    Map<String, Integer> positions = new HashMap<>();
    for (int i = 0; i < names.size(); i++) {
      positions.merge(names.get(i), i, (first, second) -> -1);
    }
    SortedMap<Integer, FieldSelection> kept = new TreeMap<>();
    for (Column field : pruned.children()) {
      String inner = path + "." + Names.quote(List.of(field.name()));
      int position = sameNames ? kept.size() : positions.getOrDefault(field.name(), -1);
      if (position < 0) {
        throw new IllegalArgumentException(
            positions.containsKey(field.name())
                ? "field " + inner + " is ambiguous: several have that name"
                : "there is no field " + inner);
      }
      if (!kept.isEmpty() && position <= kept.lastKey()) {
        throw new IllegalArgumentException("field " + inner + " is out of its struct's order");
      }
      kept.put(position, between(fields.get(position), field, inner));
    }
    return new FieldSelection(kept);
  }

  /** Returns whether a column is a struct, a list or a map, and of no extension type. */
  private static boolean canPrune(Column column) {
    ColumnType.Kind kind = column.type().kind();
    return kind == ColumnType.Kind.STRUCT
        || kind == ColumnType.Kind.ARRAY
        || kind == ColumnType.Kind.MAP;
  }

  /** Keeps what either keeps. */
  public FieldSelection union(FieldSelection other) {
    if (kept == null || other.kept == null) {
      return ALL;
    }
    SortedMap<Integer, FieldSelection> both = new TreeMap<>(kept);
    other.kept.forEach((position, part) -> both.merge(position, part, FieldSelection::union));
    return new FieldSelection(both);
  }

  /** Adds what a library is never asked to leave out: a map's keys, and one field of a struct. */
  public FieldSelection forLibrary(Column column) {
    if (kept == null || column.children().isEmpty()) {
      return ALL;
    }
    List<Column> children = column.children();
    SortedMap<Integer, FieldSelection> wider =
        new TreeMap<>(kept.isEmpty() ? Map.of(0, ALL) : kept);
    wider.replaceAll((position, part) -> part.forLibrary(children.get(position)));
    var result = new FieldSelection(wider);
    return column.type() instanceof ColumnType.Map
        ? result.union(ofChild(0, ofChild(0, ALL)))
        : result;
  }

  /** Returns a column without the other fields. */
  public Column apply(Column column) {
    if (kept == null) {
      return column;
    }
    List<Column> all = column.children();
    List<Column> children = new ArrayList<>();
    kept.forEach((position, part) -> children.add(part.apply(all.get(position))));
    if (column.type() instanceof ColumnType.Array array) {
      return column.withType(new ColumnType.Array(children.get(0).type(), array.containsNull()));
    }
    if (column.type() instanceof ColumnType.Map map) {
      List<Column> entry = children.get(0).children();
      return column.withType(
          new ColumnType.Map(entry.get(0).type(), entry.get(1).type(), map.valueContainsNull()));
    }
    return column.withType(new ColumnType.Struct(children));
  }

  /** Does the same to a field in any encoding that a {@link ColumnDecoder} accepts for it. */
  public Field apply(Field sent) {
    SortedMap<Integer, FieldSelection> parts = partsOf(sent);
    if (parts == null) {
      return sent;
    }
    List<Field> children = new ArrayList<>();
    parts.forEach((position, part) -> children.add(part.apply(sent.getChildren().get(position))));
    return new Field(sent.getName(), sent.getFieldType(), children);
  }

  /** Does the same to an array of that field. No value is copied. */
  public ArrayData apply(Field sent, ArrayData data) {
    SortedMap<Integer, FieldSelection> parts = partsOf(sent);
    if (parts == null) {
      return data;
    }
    ArrayData dictionary = data.dictionary();
    if (dictionary != null) {
      return new ArrayData(
          data.length(),
          data.nullCount(),
          data.validity(),
          data.buffers(),
          data.children(),
          apply(sent, dictionary));
    }
    List<ArrayData> children = new ArrayList<>();
    parts.forEach(
        (position, part) ->
            children.add(part.apply(sent.getChildren().get(position), data.child(position))));
    return data.with(data.buffers(), children);
  }

  private @Nullable SortedMap<Integer, FieldSelection> partsOf(Field sent) {
    if (kept == null || sent.getType() instanceof ArrowType.Null) {
      return null;
    }
    return sent.getType() instanceof ArrowType.RunEndEncoded
        ? new TreeMap<>(Map.of(0, ALL, 1, this))
        : kept;
  }
}
