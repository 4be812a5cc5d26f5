package dev.nativesource.schema;

import static org.apache.arrow.vector.types.pojo.ArrowType.ExtensionType.EXTENSION_METADATA_KEY_METADATA;
import static org.apache.arrow.vector.types.pojo.ArrowType.ExtensionType.EXTENSION_METADATA_KEY_NAME;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** Finds the column that holds every value of an Arrow field. */
final class ArrowColumns {
  private ArrowColumns() {}

  static Column of(Field field, DictionaryProvider dictionaries, int depth) {
    Map<String, String> metadata = new HashMap<>(field.getMetadata());
    metadata.remove(EXTENSION_METADATA_KEY_NAME);
    metadata.remove(EXTENSION_METADATA_KEY_METADATA);
    return new Column(
        Objects.requireNonNullElse(field.getName(), ""),
        type(field, dictionaries, depth),
        field.isNullable(),
        metadata);
  }

  private static ColumnType type(Field field, DictionaryProvider dictionaries, int depth) {
    if (depth > SourceSchema.MAX_DEPTH) {
      throw new IllegalArgumentException(
          "Field "
              + field.getName()
              + " nests deeper than the limit of "
              + SourceSchema.MAX_DEPTH
              + " levels");
    }
    Dictionary dictionary =
        field.getDictionary() == null ? null : dictionaries.lookup(field.getDictionary().getId());
    Field values = dictionary == null ? field : dictionary.getVector().getField();
    ColumnType type = refine(storage(values, dictionaries, depth), values.getMetadata());
    return dictionary == null ? type : refine(type, field.getMetadata());
  }

  private static ColumnType storage(Field field, DictionaryProvider dictionaries, int depth) {
    ArrowType type =
        field.getType() instanceof ArrowType.ExtensionType extension
            ? extension.storageType()
            : field.getType();
    List<Field> children = field.getChildren();
    return switch (type.getTypeID()) {
      case List, LargeList, FixedSizeList, ListView, LargeListView -> {
        Column element = of(children.get(0), dictionaries, depth + 1);
        yield ArrowTypes.isKept(type)
            ? new ColumnType.Arrow(ArrowFormats.format(type), List.of(element))
            : new ColumnType.Array(element.type(), element.nullable());
      }
      case Map -> {
        List<Field> entry = children.get(0).getChildren();
        Column value = of(entry.get(1), dictionaries, depth + 1);
        yield new ColumnType.Map(
            type(entry.get(0), dictionaries, depth + 1), value.type(), value.nullable());
      }
      case Struct ->
          new ColumnType.Struct(
              children.stream().map(child -> of(child, dictionaries, depth + 1)).toList());
      case RunEndEncoded -> type(children.get(1), dictionaries, depth);
      default -> ArrowTypes.of(type);
    };
  }

  /** Applies what a field's metadata says of its type. */
  private static ColumnType refine(ColumnType type, Map<String, String> metadata) {
    String name = Objects.toString(metadata.get(EXTENSION_METADATA_KEY_NAME), "");
    if (name.isEmpty() || type.equals(ColumnType.UNSUPPORTED)) {
      return type;
    }
    return new ColumnType.Extension(
        name,
        Objects.toString(metadata.get(EXTENSION_METADATA_KEY_METADATA), ""),
        type instanceof ColumnType.Extension inner ? inner.storage() : type);
  }
}
