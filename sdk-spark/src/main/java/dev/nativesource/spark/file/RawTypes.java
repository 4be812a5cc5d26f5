package dev.nativesource.spark.file;

import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.write.TaskWriter;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.dictionary.DictionaryProvider.MapDictionaryProvider;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.unsafe.Platform;

/**
 * The types in which a stand-in gets its columns. Spark writes a string whatever its bytes, and a
 * decimal that a long holds whatever its digits. Arrow's types forbid both, so the first goes as a
 * binary and the second as its unscaled long.
 */
final class RawTypes {
  private static final Map<ArrowType, ArrowType> BINARIES =
      Map.of(
          ArrowType.Utf8.INSTANCE, ArrowType.Binary.INSTANCE,
          ArrowType.LargeUtf8.INSTANCE, ArrowType.LargeBinary.INSTANCE,
          ArrowType.Utf8View.INSTANCE, ArrowType.BinaryView.INSTANCE);

  private RawTypes() {}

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
    } else if (type instanceof ColumnType.Decimal decimal && fitsLong(decimal.precision())) {
      return ColumnType.LONG;
    }
    return type instanceof ColumnType.Text ? ColumnType.BINARY : type;
  }

  private static boolean fitsLong(int digits) {
    return digits <= Decimal.MAX_LONG_DIGITS();
  }

  /** Writes a batch that has the usual types. */
  static void write(VectorSchemaRoot batch, DictionaryProvider dictionaries, TaskWriter writer) {
    try (var twins = new Twins()) {
      UnaryOperator<FieldVector> retype =
          vector -> {
            FieldVector twin = twins.of(vector, of(vector.getField()));
            narrowDecimals(vector, twin);
            return twin;
          };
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

  /** A twin of decimals has their buffer at first, in which each takes two longs. */
  private static void narrowDecimals(FieldVector vector, FieldVector twin) {
    if (vector instanceof DecimalVector && twin instanceof BigIntVector) {
      int count = vector.getValueCount();
      try (ArrowBuf longs = vector.getAllocator().buffer((long) Long.BYTES * count)) {
        long from = vector.getDataBufferAddress();
        long to = longs.memoryAddress();
        for (int i = 0; i < count; i++) {
          Platform.putLong(null, to + 8L * i, Platform.getLong(null, from + 16L * i));
        }
        var node = new ArrowFieldNode(count, vector.getNullCount());
        twin.loadFieldBuffers(node, List.of(vector.getValidityBuffer(), longs));
      }
    }
    List<FieldVector> children = vector.getChildrenFromFields();
    for (int i = 0; i < children.size(); i++) {
      narrowDecimals(children.get(i), twin.getChildrenFromFields().get(i));
    }
  }

  private static Field of(Field field) {
    ArrowType raw =
        field.getType() instanceof ArrowType.Decimal decimal && fitsLong(decimal.getPrecision())
            ? ColumnType.LONG.arrowType()
            : BINARIES.get(field.getType());
    return new Field(
        field.getName(),
        raw == null ? field.getFieldType() : new FieldType(field.isNullable(), raw, null),
        field.getChildren().stream().map(RawTypes::of).toList());
  }
}
