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
    ColumnType type =
        column.type() instanceof ColumnType.Extension it ? it.storage() : column.type();
    if (type instanceof ColumnType.Text text && !text.collation().equals("UTF8_BINARY")) {
      field.putMetadata("nativesource.collation", text.collation());
    } else if (type instanceof ColumnType.DayTimeInterval interval) {
      List<String> units = List.of("day", "hour", "minute", "second");
      field.putMetadata("nativesource.interval.start", units.get(interval.startField()));
      field.putMetadata("nativesource.interval.end", units.get(interval.endField()));
    }
    return field.build();
  }

  private static DataType of(ColumnType type) {
    var wire = DataType.newBuilder();
    if (type instanceof ColumnType.Decimal decimal) {
      wire.getDecimalBuilder().setPrecision(decimal.precision()).setScale(decimal.scale());
    } else if (type instanceof ColumnType.Text text) {
      wire.getStringBuilder().setCollation(type.equals(ColumnType.STRING) ? "" : text.collation());
    } else if (type instanceof ColumnType.YearMonthInterval interval) {
      wire.getYearMonthIntervalBuilder()
          .setStartField(interval.startField())
          .setEndField(interval.endField());
    } else if (type instanceof ColumnType.DayTimeInterval interval) {
      wire.getDayTimeIntervalBuilder()
          .setStartField(interval.startField())
          .setEndField(interval.endField());
    } else if (type instanceof ColumnType.Array array) {
      wire.getArrayBuilder()
          .setElementType(of(array.element()))
          .setContainsNull(array.containsNull());
    } else if (type instanceof ColumnType.Map map) {
      wire.getMapBuilder()
          .setKeyType(of(map.key()))
          .setValueType(of(map.value()))
          .setValueContainsNull(map.valueContainsNull());
    } else if (type instanceof ColumnType.Struct struct) {
      wire.setStruct(of(struct.fields()));
    } else if (type instanceof ColumnType.Primitive) {
      // The other kinds have the names of their fields, and no parameters.
      DataType.getDescriptor().getFields().stream()
          .filter(field -> field.getName().equalsIgnoreCase(type.kind().name()))
          .forEach(field -> wire.setField(field, wire.newBuilderForField(field).build()));
    } else {
      wire.mergeFrom(of(type.basic()));
    }
    return wire.build();
  }
}
