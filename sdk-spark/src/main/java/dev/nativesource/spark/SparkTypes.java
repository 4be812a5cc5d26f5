package dev.nativesource.spark;

import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spark.version.Values;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.sql.types.YearMonthIntervalType;

/** Converts between Spark's types and the contract's. */
public final class SparkTypes {
  private static final Map<ColumnType, DataType> PRIMITIVES =
      Map.ofEntries(
          Map.entry(ColumnType.NULL, DataTypes.NullType),
          Map.entry(ColumnType.BOOLEAN, DataTypes.BooleanType),
          Map.entry(ColumnType.BYTE, DataTypes.ByteType),
          Map.entry(ColumnType.SHORT, DataTypes.ShortType),
          Map.entry(ColumnType.INTEGER, DataTypes.IntegerType),
          Map.entry(ColumnType.LONG, DataTypes.LongType),
          Map.entry(ColumnType.FLOAT, DataTypes.FloatType),
          Map.entry(ColumnType.DOUBLE, DataTypes.DoubleType),
          Map.entry(ColumnType.STRING, DataTypes.StringType),
          Map.entry(ColumnType.BINARY, DataTypes.BinaryType),
          Map.entry(ColumnType.DATE, DataTypes.DateType),
          Map.entry(ColumnType.TIMESTAMP, DataTypes.TimestampType),
          Map.entry(ColumnType.TIMESTAMP_NTZ, DataTypes.TimestampNTZType),
          Map.entry(ColumnType.CALENDAR_INTERVAL, DataTypes.CalendarIntervalType));

  private static final Map<DataType, ColumnType> FROM_SPARK =
      PRIMITIVES.entrySet().stream()
          .collect(Collectors.toMap(Map.Entry::getValue, Map.Entry::getKey));

  private SparkTypes() {}

  /** Returns whether stored rows that lack a column have a value for it other than null. */
  public static boolean needsDefault(StructField field) {
    return field.getExistenceDefaultValue().exists(value -> !value.equalsIgnoreCase("NULL"));
  }

  public static StructType toSpark(List<Column> columns) {
    return new StructType(
        columns.stream()
            .map(
                column ->
                    DataTypes.createStructField(
                        column.name(), toSpark(column.type()), column.nullable()))
            .toArray(StructField[]::new));
  }

  public static DataType toSpark(ColumnType type) {
    if (PRIMITIVES.containsKey(type)) {
      return PRIMITIVES.get(type);
    } else if (type instanceof ColumnType.Text text) {
      return Values.string(text.collation());
    } else if (type instanceof ColumnType.Decimal decimal) {
      return new DecimalType(decimal.precision(), decimal.scale());
    } else if (type instanceof ColumnType.YearMonthInterval interval) {
      return new YearMonthIntervalType((byte) interval.startField(), (byte) interval.endField());
    } else if (type instanceof ColumnType.DayTimeInterval interval) {
      return new DayTimeIntervalType((byte) interval.startField(), (byte) interval.endField());
    } else if (type instanceof ColumnType.Array array) {
      return new ArrayType(toSpark(array.element()), array.containsNull());
    } else if (type instanceof ColumnType.Map map) {
      return new MapType(toSpark(map.key()), toSpark(map.value()), map.valueContainsNull());
    } else if (type instanceof ColumnType.Struct struct) {
      return toSpark(struct.fields());
    }
    return ExtendedTypes.toSpark(type)
        .orElseThrow(() -> new IllegalArgumentException("Spark has no type for " + type));
  }

  public static SourceSchema fromSpark(StructType schema) {
    return new SourceSchema(
        Stream.of(schema.fields())
            .map(
                field ->
                    new Column(field.name(), typeFromSpark(field.dataType()), field.nullable()))
            .toList());
  }

  public static ColumnType typeFromSpark(DataType type) {
    if (type instanceof StringType string) {
      return new ColumnType.Text(Values.collation(string));
    } else if (type instanceof DecimalType decimal && decimal.scale() >= 0) {
      return new ColumnType.Decimal(decimal.precision(), decimal.scale());
    } else if (type instanceof YearMonthIntervalType interval) {
      return new ColumnType.YearMonthInterval(interval.startField(), interval.endField());
    } else if (type instanceof DayTimeIntervalType interval) {
      return new ColumnType.DayTimeInterval(interval.startField(), interval.endField());
    } else if (type instanceof ArrayType array) {
      return new ColumnType.Array(typeFromSpark(array.elementType()), array.containsNull());
    } else if (type instanceof MapType map) {
      return new ColumnType.Map(
          typeFromSpark(map.keyType()), typeFromSpark(map.valueType()), map.valueContainsNull());
    } else if (type instanceof StructType struct) {
      return Unreadable.realType(struct).isPresent()
          ? ColumnType.UNSUPPORTED
          : new ColumnType.Struct(fromSpark(struct).columns());
    } else if (type instanceof UserDefinedType<?> userDefined) {
      return typeFromSpark(userDefined.sqlType());
    }
    ColumnType primitive = FROM_SPARK.get(type);
    return primitive != null ? primitive : ExtendedTypes.fromSpark(type);
  }
}
