package dev.nativesource.schema;

import java.util.function.Predicate;

/** Replaces types with their basic forms, at every depth. */
final class BasicForms {
  private BasicForms() {}

  static ColumnType of(ColumnType type, Predicate<ColumnType> kept) {
    if (kept.test(type)) {
      return type;
    }
    if (type instanceof ColumnType.Extension extension) {
      return extension.name().equals(ColumnType.Extension.VARIANT)
          ? ColumnType.UNSUPPORTED
          : of(extension.storage(), kept);
    }
    if (type instanceof ColumnType.Arrow arrow) {
      if (arrow.children().isEmpty()) {
        return ArrowTypes.basic(arrow.arrowType());
      }
      Column element = arrow.children().get(0);
      return new ColumnType.Array(of(element.type(), kept), element.nullable());
    }
    if (type instanceof ColumnType.Array array) {
      return new ColumnType.Array(of(array.element(), kept), array.containsNull());
    }
    if (type instanceof ColumnType.Map map) {
      return new ColumnType.Map(
          of(map.key(), kept), of(map.value(), kept), map.valueContainsNull());
    }
    return type instanceof ColumnType.Struct struct
        ? new ColumnType.Struct(struct.fields().stream().map(it -> it.basic(kept)).toList())
        : type;
  }
}
