package dev.nativesource.internal.messages;

import static org.apache.arrow.vector.types.pojo.ArrowType.ExtensionType.EXTENSION_METADATA_KEY_METADATA;
import static org.apache.arrow.vector.types.pojo.ArrowType.ExtensionType.EXTENSION_METADATA_KEY_NAME;

import dev.nativesource.internal.driver.SchemaLimits;
import dev.nativesource.internal.wire.Extensions.ArrowField;
import dev.nativesource.internal.wire.Extensions.ArrowSchema;
import dev.nativesource.schema.ArrowFormats;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.Fault;
import dev.nativesource.spi.FieldChecks;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Converts schemas to and from the message of the extension for Arrow's types. */
final class ArrowSchemaCodec {
  private static final String COLLATION = "nativesource.collation";
  private static final String INTERVAL_START = "nativesource.interval.start";
  private static final String INTERVAL_END = "nativesource.interval.end";

  /** The keys that are part of a field's type. */
  private static final Set<String> TYPE_KEYS =
      Set.of(
          EXTENSION_METADATA_KEY_NAME,
          EXTENSION_METADATA_KEY_METADATA,
          COLLATION,
          INTERVAL_START,
          INTERVAL_END);

  private ArrowSchemaCodec() {}

  /** Returns the message that goes beside a {@code StructType}, unless that says all. */
  static Optional<ArrowSchema> beside(SourceSchema schema) {
    return schema.isBasic() ? Optional.empty() : Optional.of(encode(schema));
  }

  /** The schema must be supported, and within {@link SchemaLimits}. */
  static ArrowSchema encode(SourceSchema schema) {
    return ArrowSchema.newBuilder().addAllFields(encode(schema.columns())).build();
  }

  /** Protobuf's own limit bounds the depth until ours is checked. */
  static SourceSchema decode(ArrowSchema message) {
    return SchemaLimits.check(
        new SourceSchema(
            message.getFieldsList().stream().map(it -> decode(it, it.getName())).toList()));
  }

  private static List<ArrowField> encode(List<Column> columns) {
    return columns.stream().map(ArrowSchemaCodec::encode).toList();
  }

  private static ArrowField encode(Column column) {
    // Stored values are equal if their bytes are, so the keys have one order.
    Map<String, String> metadata = new TreeMap<>(column.metadata());
    metadata.keySet().removeAll(TYPE_KEYS);
    ColumnType type = column.type();
    if (type instanceof ColumnType.Extension extension) {
      metadata.put(EXTENSION_METADATA_KEY_NAME, extension.name());
      metadata.put(EXTENSION_METADATA_KEY_METADATA, extension.metadata());
      type = extension.storage();
    }
    if (type instanceof ColumnType.Text text && !type.equals(ColumnType.STRING)) {
      metadata.put(COLLATION, text.collation());
    } else if (hasIntervalFields(type) && !type.equals(ColumnType.of(type.arrowType()))) {
      metadata.put(INTERVAL_START, firstField(type));
      metadata.put(INTERVAL_END, lastField(type));
    }
    return ArrowField.newBuilder()
        .setName(column.name())
        .setFormat(ArrowFormats.format(type.arrowType()))
        .setNullable(column.nullable())
        .putAllMetadata(metadata)
        .addAllChildren(encode(column.children()))
        .build();
  }

  private static Column decode(ArrowField field, String column) {
    ColumnType type;
    try {
      type = refine(storage(field, column), field.getMetadataMap());
    } catch (IllegalArgumentException e) {
      throw Fault.violation("in column " + column + ", " + e.getMessage());
    }
    Map<String, String> metadata = new HashMap<>(field.getMetadataMap());
    metadata.keySet().removeAll(TYPE_KEYS);
    return new Column(field.getName(), type, field.getNullable(), metadata);
  }

  /** A format that this release does not know fails only the scans of its column. */
  private static ColumnType storage(ArrowField field, String column) {
    ArrowType type = ArrowFormats.parse(field.getFormat()).orElse(null);
    if (type == null || type instanceof ArrowType.RunEndEncoded) {
      return ColumnType.UNSUPPORTED;
    }
    FieldChecks.checkChildCount(type, field.getChildrenCount(), column);
    if (!type.isComplex()) {
      return ColumnType.of(type);
    }
    List<Column> children = field.getChildrenList().stream().map(it -> decode(it, column)).toList();
    if (type instanceof ArrowType.Struct) {
      return new ColumnType.Struct(children);
    }
    Column child = children.get(0);
    if (type instanceof ArrowType.Map) {
      List<Column> entry = child.children();
      if (entry.size() != 2) {
        throw Fault.inColumn(column, "map entries of a key and a value", child.type());
      }
      return new ColumnType.Map(entry.get(0).type(), entry.get(1).type(), entry.get(1).nullable());
    }
    return type instanceof ArrowType.FixedSizeList list && list.getListSize() > 0
        ? ColumnType.fixedSizeList(child.type(), child.nullable(), list.getListSize())
        : new ColumnType.Array(child.type(), child.nullable());
  }

  /** Applies what a field's metadata says of its type. */
  private static ColumnType refine(ColumnType storage, Map<String, String> metadata) {
    ColumnType type = storage;
    if (storage instanceof ColumnType.Text) {
      type = new ColumnType.Text(metadata.getOrDefault(COLLATION, ""));
    } else if (hasIntervalFields(storage)) {
      type =
          ColumnType.parse(
              "interval %s to %s"
                  .formatted(
                      metadata.getOrDefault(INTERVAL_START, firstField(storage)),
                      metadata.getOrDefault(INTERVAL_END, lastField(storage))));
      if (type.kind() != storage.kind()) {
        throw new IllegalArgumentException("expected a part of " + storage + " but found " + type);
      }
    }
    String name = metadata.getOrDefault(EXTENSION_METADATA_KEY_NAME, "");
    return name.isEmpty() || type.equals(ColumnType.UNSUPPORTED)
        ? type
        : new ColumnType.Extension(
            name, metadata.getOrDefault(EXTENSION_METADATA_KEY_METADATA, ""), type);
  }

  private static boolean hasIntervalFields(ColumnType type) {
    return type instanceof ColumnType.YearMonthInterval
        || type instanceof ColumnType.DayTimeInterval;
  }

  /** The keys hold the words of a name such as "interval day to second". */
  private static String firstField(ColumnType interval) {
    return interval.toString().split(" ", -1)[1];
  }

  private static String lastField(ColumnType interval) {
    String name = interval.toString();
    return name.substring(name.lastIndexOf(' ') + 1);
  }
}
