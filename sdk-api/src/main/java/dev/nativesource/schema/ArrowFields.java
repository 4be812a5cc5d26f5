package dev.nativesource.schema;

import static org.apache.arrow.vector.types.pojo.ArrowType.ExtensionType.EXTENSION_METADATA_KEY_METADATA;
import static org.apache.arrow.vector.types.pojo.ArrowType.ExtensionType.EXTENSION_METADATA_KEY_NAME;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.AbstractStructVector.ConflictPolicy;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.util.CallBack;
import org.jspecify.annotations.Nullable;

/** Gives each column its one Arrow form. */
final class ArrowFields {
  private ArrowFields() {}

  static Field of(Column column) {
    if (column.type().equals(ColumnType.UNSUPPORTED)) {
      throw new IllegalArgumentException("Column " + column.name() + " has an unsupported type");
    }
    ArrowType type = column.type().arrowType();
    List<Column> children = column.children();
    boolean nullable = column.nullable() || type instanceof ArrowType.Null;
    boolean repeatsName = children.stream().map(Column::name).distinct().count() < children.size();
    Map<String, String> metadata = new TreeMap<>(column.metadata());
    if (column.type() instanceof ColumnType.Extension extension) {
      metadata.put(EXTENSION_METADATA_KEY_NAME, extension.name());
      metadata.put(EXTENSION_METADATA_KEY_METADATA, extension.metadata());
    }
    return new Field(
        column.name(),
        repeatsName
            ? new StructWithRepeatedNames(nullable, metadata)
            : new FieldType(nullable, type, null, metadata),
        children.stream().map(ArrowFields::of).toList());
  }

  /** Arrow's default struct vector drops a field when a later one has the same name. */
  private static final class StructWithRepeatedNames extends FieldType {
    StructWithRepeatedNames(boolean nullable, Map<String, String> metadata) {
      super(nullable, ArrowType.Struct.INSTANCE, null, metadata);
    }

    @Override
    public FieldVector createNewSingleVector(
        String name, BufferAllocator allocator, @Nullable CallBack callBack) {
      return new StructVector(
          name, allocator, this, callBack, ConflictPolicy.CONFLICT_APPEND, true);
    }

    @Override
    public FieldVector createNewSingleVector(
        Field field, BufferAllocator allocator, @Nullable CallBack callBack) {
      return createNewSingleVector(field.getName(), allocator, callBack);
    }
  }
}
