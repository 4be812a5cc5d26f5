package dev.nativesource.internal.protocol;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.internal.wire.Messages.DataType;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.Fault;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Converts schemas to and from their messages, within the stated limits. */
public final class SchemaCodec {
  private int columns;

  private SchemaCodec() {}

  public static Messages.StructType encode(SourceSchema schema) {
    return new SchemaCodec().encodeFields(schema.columns(), "", 0);
  }

  /** Encodes a schema for a use that needs every column. */
  public static Messages.StructType encodeSupported(SourceSchema schema) {
    // This comes first, as it refuses schemas that are too deep to walk.
    Messages.StructType message = encode(schema);
    for (Column column : schema.columns()) {
      if (!column.isSupported()) {
        throw new Fault(
            ErrorCode.UNSUPPORTED_TYPE, "column " + column.name() + " has an unsupported type");
      }
    }
    return message;
  }

  public static SourceSchema decode(Messages.StructType message) {
    return new SourceSchema(new SchemaCodec().decodeFields(message, "", 0));
  }

  static Fault tooDeep(String what) {
    return new Fault(
        ErrorCode.LIMIT_EXCEEDED,
        what + " nests deeper than the limit of " + SourceSchema.MAX_DEPTH + " levels");
  }

  private void count(int more) {
    columns += more;
    if (columns > SourceSchema.MAX_COLUMNS) {
      throw new Fault(
          ErrorCode.LIMIT_EXCEEDED,
          String.format(
              Locale.ROOT,
              "the schema has more than the limit of %,d columns",
              SourceSchema.MAX_COLUMNS));
    }
  }

  private static void checkDepth(String column, int depth) {
    if (depth > SourceSchema.MAX_DEPTH) {
      throw tooDeep("column " + column);
    }
  }

  private Messages.StructType encodeFields(List<Column> fields, String column, int depth) {
    count(fields.size());
    var struct = Messages.StructType.newBuilder();
    for (Column field : fields) {
      if (field.name().indexOf('\0') >= 0) {
        throw new Fault(
            ErrorCode.INVALID_ARGUMENT,
            "the name of column "
                + field.name().replace("\0", "\\0")
                + " has a NUL, which Arrow's C interface cannot carry");
      }
      DataType type = encodeType(field.type(), depth == 0 ? field.name() : column, depth);
      struct.addFields(
          Messages.StructField.newBuilder()
              .setName(field.name())
              .setDataType(type)
              .setNullable(field.nullable()));
    }
    return struct.build();
  }

  private DataType encodeType(ColumnType type, String column, int depth) {
    checkDepth(column, depth);
    var out = DataType.newBuilder();
    return (switch (type.kind()) {
          case NULL -> out.setNull(DataType.Null.getDefaultInstance());
          case BOOLEAN -> out.setBoolean(DataType.Boolean.getDefaultInstance());
          case BYTE -> out.setByte(DataType.Byte.getDefaultInstance());
          case SHORT -> out.setShort(DataType.Short.getDefaultInstance());
          case INTEGER -> out.setInteger(DataType.Integer.getDefaultInstance());
          case LONG -> out.setLong(DataType.Long.getDefaultInstance());
          case FLOAT -> out.setFloat(DataType.Float.getDefaultInstance());
          case DOUBLE -> out.setDouble(DataType.Double.getDefaultInstance());
          case BINARY -> out.setBinary(DataType.Binary.getDefaultInstance());
          case DATE -> out.setDate(DataType.Date.getDefaultInstance());
          case TIMESTAMP -> out.setTimestamp(DataType.Timestamp.getDefaultInstance());
          case TIMESTAMP_NTZ -> out.setTimestampNtz(DataType.TimestampNtz.getDefaultInstance());
          case CALENDAR_INTERVAL ->
              out.setCalendarInterval(DataType.CalendarInterval.getDefaultInstance());
          case DECIMAL -> {
            var decimal = (ColumnType.Decimal) type;
            yield out.setDecimal(
                DataType.Decimal.newBuilder()
                    .setPrecision(decimal.precision())
                    .setScale(decimal.scale()));
          }
          case STRING -> {
            String collation =
                type.equals(ColumnType.STRING) ? "" : ((ColumnType.Text) type).collation();
            yield out.setString(DataType.String.newBuilder().setCollation(collation));
          }
          case YEAR_MONTH_INTERVAL -> {
            var interval = (ColumnType.YearMonthInterval) type;
            yield out.setYearMonthInterval(
                DataType.YearMonthInterval.newBuilder()
                    .setStartField(interval.startField())
                    .setEndField(interval.endField()));
          }
          case DAY_TIME_INTERVAL -> {
            var interval = (ColumnType.DayTimeInterval) type;
            yield out.setDayTimeInterval(
                DataType.DayTimeInterval.newBuilder()
                    .setStartField(interval.startField())
                    .setEndField(interval.endField()));
          }
          case ARRAY -> {
            var array = (ColumnType.Array) type;
            yield out.setArray(
                DataType.Array.newBuilder()
                    .setElementType(encodeType(array.element(), column, depth + 1))
                    .setContainsNull(array.containsNull()));
          }
          case MAP -> {
            var map = (ColumnType.Map) type;
            yield out.setMap(
                DataType.Map.newBuilder()
                    .setKeyType(encodeType(map.key(), column, depth + 1))
                    .setValueType(encodeType(map.value(), column, depth + 1))
                    .setValueContainsNull(map.valueContainsNull()));
          }
          case STRUCT ->
              out.setStruct(encodeFields(((ColumnType.Struct) type).fields(), column, depth + 1));
          case UNSUPPORTED -> out;
        })
        .build();
  }

  private List<Column> decodeFields(Messages.StructType struct, String column, int depth) {
    count(struct.getFieldsCount());
    List<Column> fields = new ArrayList<>();
    for (Messages.StructField field : struct.getFieldsList()) {
      String top = depth == 0 ? field.getName() : column;
      try {
        fields.add(
            new Column(
                field.getName(), decodeType(field.getDataType(), top, depth), field.getNullable()));
      } catch (IllegalArgumentException e) {
        throw Fault.violation("in column " + top + ", " + e.getMessage());
      }
    }
    return fields;
  }

  private ColumnType decodeType(DataType type, String column, int depth) {
    checkDepth(column, depth);
    return switch (type.getKindCase()) {
      case NULL -> ColumnType.NULL;
      case BOOLEAN -> ColumnType.BOOLEAN;
      case BYTE -> ColumnType.BYTE;
      case SHORT -> ColumnType.SHORT;
      case INTEGER -> ColumnType.INTEGER;
      case LONG -> ColumnType.LONG;
      case FLOAT -> ColumnType.FLOAT;
      case DOUBLE -> ColumnType.DOUBLE;
      case BINARY -> ColumnType.BINARY;
      case DATE -> ColumnType.DATE;
      case TIMESTAMP -> ColumnType.TIMESTAMP;
      case TIMESTAMP_NTZ -> ColumnType.TIMESTAMP_NTZ;
      case CALENDAR_INTERVAL -> ColumnType.CALENDAR_INTERVAL;
      case DECIMAL ->
          new ColumnType.Decimal(type.getDecimal().getPrecision(), type.getDecimal().getScale());
      case STRING -> new ColumnType.Text(type.getString().getCollation());
      case YEAR_MONTH_INTERVAL ->
          new ColumnType.YearMonthInterval(
              type.getYearMonthInterval().getStartField(),
              type.getYearMonthInterval().getEndField());
      case DAY_TIME_INTERVAL ->
          new ColumnType.DayTimeInterval(
              type.getDayTimeInterval().getStartField(), type.getDayTimeInterval().getEndField());
      case ARRAY ->
          new ColumnType.Array(
              decodeType(type.getArray().getElementType(), column, depth + 1),
              type.getArray().getContainsNull());
      case MAP ->
          new ColumnType.Map(
              decodeType(type.getMap().getKeyType(), column, depth + 1),
              decodeType(type.getMap().getValueType(), column, depth + 1),
              type.getMap().getValueContainsNull());
      case STRUCT -> new ColumnType.Struct(decodeFields(type.getStruct(), column, depth + 1));
      case KIND_NOT_SET -> ColumnType.UNSUPPORTED;
    };
  }
}
