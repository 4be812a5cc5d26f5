package dev.nativesource.testlibrary;

import dev.nativesource.internal.wire.Extensions.ArrowField;
import dev.nativesource.internal.wire.Extensions.ArrowSchema;
import dev.nativesource.internal.wire.Messages.DataType;
import dev.nativesource.internal.wire.Messages.StructField;
import dev.nativesource.internal.wire.Messages.StructType;
import dev.nativesource.schema.ArrowFormats;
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

  public static ArrowSchema arrow(List<Column> columns) {
    return ArrowSchema.newBuilder()
        .addAllFields(columns.stream().map(WireSchemas::field).toList())
        .build();
  }

  private static ArrowField field(Column column) {
    var field =
        ArrowField.newBuilder()
            .setName(column.name())
            .setFormat(ArrowFormats.format(column.type().arrowType()))
            .setNullable(column.nullable())
            .putAllMetadata(column.toArrow().getMetadata())
            .addAllChildren(arrow(column.children()).getFieldsList());
    switch (column.type() instanceof ColumnType.Extension it ? it.storage() : column.type()) {
      case ColumnType.Text(String collation) when !collation.equals("UTF8_BINARY") ->
          field.putMetadata("nativesource.collation", collation);
      case ColumnType.DayTimeInterval(int start, int end) -> {
        List<String> units = List.of("day", "hour", "minute", "second");
        field.putMetadata("nativesource.interval.start", units.get(start));
        field.putMetadata("nativesource.interval.end", units.get(end));
      }
      default -> {}
    }
    return field.build();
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
