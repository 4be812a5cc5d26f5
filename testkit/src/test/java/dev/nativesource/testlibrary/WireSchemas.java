package dev.nativesource.testlibrary;

import dev.nativesource.internal.wire.Messages.DataType;
import dev.nativesource.internal.wire.Messages.StructField;
import dev.nativesource.internal.wire.Messages.StructType;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import java.util.List;

/** Writes schemas as a library would, without the SDK's own codec and its checks. */
public final class WireSchemas {
  private WireSchemas() {}

  public static StructType of(List<Column> columns) {
    var struct = StructType.newBuilder();
    for (Column column : columns) {
      struct.addFields(
          StructField.newBuilder()
              .setName(column.name())
              .setDataType(of(column.type()))
              .setNullable(column.nullable()));
    }
    return struct.build();
  }

  private static DataType of(ColumnType type) {
    var wire = DataType.newBuilder();
    switch (type) {
      case ColumnType.Decimal(int precision, int scale) ->
          wire.getDecimalBuilder().setPrecision(precision).setScale(scale);
      case ColumnType.Text(String collation) ->
          wire.getStringBuilder().setCollation(type.equals(ColumnType.STRING) ? "" : collation);
      case ColumnType.YearMonthInterval(int start, int end) ->
          wire.getYearMonthIntervalBuilder().setStartField(start).setEndField(end);
      case ColumnType.DayTimeInterval(int start, int end) ->
          wire.getDayTimeIntervalBuilder().setStartField(start).setEndField(end);
      case ColumnType.Array(ColumnType element, boolean containsNull) ->
          wire.getArrayBuilder().setElementType(of(element)).setContainsNull(containsNull);
      case ColumnType.Map(ColumnType key, ColumnType value, boolean containsNull) ->
          wire.getMapBuilder()
              .setKeyType(of(key))
              .setValueType(of(value))
              .setValueContainsNull(containsNull);
      case ColumnType.Struct(List<Column> fields) -> wire.setStruct(of(fields));
      case ColumnType.Arrow _, ColumnType.Extension _ -> wire.mergeFrom(of(type.basic()));
      case ColumnType.Primitive(ColumnType.Kind kind) -> {
        // The other kinds have the names of their fields, and no parameters.
        DataType.getDescriptor().getFields().stream()
            .filter(field -> field.getName().equalsIgnoreCase(kind.name()))
            .forEach(field -> wire.setField(field, wire.newBuilderForField(field).build()));
      }
    }
    return wire.build();
  }
}
