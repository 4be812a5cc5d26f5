package dev.nativesource.spark.file;

import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.write.TaskWriter;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.dictionary.DictionaryProvider.MapDictionaryProvider;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/**
 * The types in which a stand-in gets its columns. Spark writes a string whatever its bytes, and
 * Arrow's strings must be UTF-8.
 */
final class TextAsBinary {
  private static final Map<ArrowType, ArrowType> BINARIES =
      Map.of(
          ArrowType.Utf8.INSTANCE, ArrowType.Binary.INSTANCE,
          ArrowType.LargeUtf8.INSTANCE, ArrowType.LargeBinary.INSTANCE,
          ArrowType.Utf8View.INSTANCE, ArrowType.BinaryView.INSTANCE);

  private TextAsBinary() {}

  static List<Column> of(List<Column> columns) {
    return columns.stream().map(it -> new Column(it.name(), of(it.type()), it.nullable())).toList();
  }

  private static ColumnType of(ColumnType type) {
    if (type instanceof ColumnType.Array array) {
      return new ColumnType.Array(of(array.element()), array.containsNull());
    } else if (type instanceof ColumnType.Map map) {
      return new ColumnType.Map(of(map.key()), of(map.value()), map.valueContainsNull());
    } else if (type instanceof ColumnType.Struct struct) {
      return new ColumnType.Struct(of(struct.fields()));
    }
    return type instanceof ColumnType.Text ? ColumnType.BINARY : type;
  }

  /** Writes a batch that has strings. */
  static void write(VectorSchemaRoot batch, DictionaryProvider dictionaries, TaskWriter writer) {
    try (var twins = new Twins()) {
      UnaryOperator<FieldVector> retype = vector -> twins.of(vector, of(vector.getField()));
      var binaries = new MapDictionaryProvider();
      for (long id : dictionaries.getDictionaryIds()) {
        Dictionary texts = dictionaries.lookup(id);
        binaries.put(new Dictionary(retype.apply(texts.getVector()), texts.getEncoding()));
      }
      List<FieldVector> vectors = batch.getFieldVectors().stream().map(retype).toList();
      List<Field> fields = vectors.stream().map(FieldVector::getField).toList();
      writer.write(new VectorSchemaRoot(fields, vectors, batch.getRowCount()), binaries);
    }
  }

  private static Field of(Field field) {
    ArrowType binary = BINARIES.get(field.getType());
    return new Field(
        field.getName(),
        binary == null ? field.getFieldType() : new FieldType(field.isNullable(), binary, null),
        field.getChildren().stream().map(TextAsBinary::of).toList());
  }
}
