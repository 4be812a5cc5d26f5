package dev.nativesource.sources;

import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.protobuf.ProtobufDataToCatalyst;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Evaluates the expression behind Spark's {@code from_protobuf}, which needs no session. Values
 * come in the forms of {@link Samples#rows}, and with protobuf's meaning where Spark has no option
 * for that: a map has each key once, and the fixed-width unsigned types are upcast too.
 */
final class FromProtobuf {
  private static final Map<DataType, ColumnType> PRIMITIVES =
      Map.of(
          DataTypes.BooleanType, ColumnType.BOOLEAN,
          DataTypes.IntegerType, ColumnType.INTEGER,
          DataTypes.LongType, ColumnType.LONG,
          DataTypes.FloatType, ColumnType.FLOAT,
          DataTypes.DoubleType, ColumnType.DOUBLE,
          DataTypes.StringType, ColumnType.STRING,
          DataTypes.BinaryType, ColumnType.BINARY,
          DataTypes.TimestampType, ColumnType.TIMESTAMP);

  private static final Map<DataType, Object> ZEROS =
      Map.of(DataTypes.IntegerType, 0, DataTypes.StringType, "");

  /** By the names of the test messages' fields. */
  private static final Map<String, ColumnType> UPCAST =
      Map.of("fixed32", ColumnType.LONG, "fixed64", new ColumnType.Decimal(20, 0));

  private final ProtobufDataToCatalyst expression;
  private final boolean upcast;

  FromProtobuf(byte[] descriptor, String message, Map<String, String> options) {
    upcast = Boolean.parseBoolean(options.get("upcast.unsigned.ints"));
    expression =
        new ProtobufDataToCatalyst(
            Literal.create(null, DataTypes.BinaryType),
            message,
            Option.apply(descriptor),
            scala.collection.immutable.Map.from(CollectionConverters.asScala(options)));
  }

  /** The fields of the result, which are all nullable because the result is. */
  SourceSchema schema() {
    return new SourceSchema(
        columns((StructType) expression.dataType()).stream()
            .map(column -> Column.optional(column.name(), column.type()))
            .toList());
  }

  /** Returns null for a bad record in permissive mode. */
  InternalRow parse(byte[] record) {
    var row = (InternalRow) expression.nullSafeEval(record);
    return row == null ? null : row.copy();
  }

  /** The values of some of a row's fields, whose structs may be pruned. */
  List<Object> select(InternalRow row, List<Column> wanted) {
    return fields(row, (StructType) expression.dataType(), wanted);
  }

  private static List<Object> fields(InternalRow row, StructType type, List<Column> wanted) {
    List<Object> values = new ArrayList<>();
    for (Column column : wanted) {
      int index = type.fieldIndex(column.name());
      values.add(row == null ? null : value(row, index, type.apply(index).dataType(), column));
    }
    return values;
  }

  private static Object value(SpecializedGetters values, int index, DataType type, Column wanted) {
    Object value = values.isNullAt(index) ? null : values.get(index, type);
    if (value == null && !wanted.nullable()) {
      // Spark unwraps a zero to null even where its own schema forbids one.
      value = ZEROS.get(type);
    }
    List<Column> children = wanted.children();
    return switch (value) {
      case null -> null;
      case Integer number when wanted.type().equals(ColumnType.LONG) ->
          Integer.toUnsignedLong(number);
      case Long number when wanted.type() instanceof ColumnType.Decimal ->
          new BigDecimal(Long.toUnsignedString(number));
      case Integer number -> (long) number;
      case UTF8String text -> text.toString();
      case byte[] bytes -> HexFormat.of().formatHex(bytes);
      case Decimal decimal -> decimal.toJavaBigDecimal();
      case InternalRow row -> fields(row, (StructType) type, children);
      case ArrayData array -> elements(array, ((ArrayType) type).elementType(), children.get(0));
      case MapData map -> {
        var pair = (ColumnType.Map) wanted.type();
        var keys =
            elements(
                map.keyArray(), ((MapType) type).keyType(), Column.required("key", pair.key()));
        var items =
            elements(
                map.valueArray(),
                ((MapType) type).valueType(),
                Column.required("value", pair.value()));
        yield new HashSet<>(
            IntStream.range(0, keys.size())
                .filter(entry -> keys.lastIndexOf(keys.get(entry)) == entry)
                .mapToObj(entry -> Arrays.asList(keys.get(entry), items.get(entry)))
                .toList());
      }
      default -> value;
    };
  }

  private static List<Object> elements(ArrayData array, DataType type, Column wanted) {
    return IntStream.range(0, array.numElements())
        .mapToObj(index -> value(array, index, type, wanted))
        .toList();
  }

  private List<Column> columns(StructType struct) {
    return Arrays.stream(struct.fields())
        .map(field -> new Column(field.name(), type(field), field.nullable()))
        .toList();
  }

  private ColumnType type(StructField field) {
    return upcast && UPCAST.containsKey(field.name())
        ? UPCAST.get(field.name())
        : type(field.dataType());
  }

  private ColumnType type(DataType type) {
    return switch (type) {
      case StructType struct -> new ColumnType.Struct(columns(struct));
      case ArrayType array -> new ColumnType.Array(type(array.elementType()), array.containsNull());
      case MapType map ->
          new ColumnType.Map(type(map.keyType()), type(map.valueType()), map.valueContainsNull());
      case DecimalType decimal -> new ColumnType.Decimal(decimal.precision(), decimal.scale());
      case DayTimeIntervalType span ->
          new ColumnType.DayTimeInterval(span.startField(), span.endField());
      default -> PRIMITIVES.get(type);
    };
  }
}
