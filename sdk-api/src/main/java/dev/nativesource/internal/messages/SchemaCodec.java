package dev.nativesource.internal.messages;

import dev.nativesource.internal.driver.SchemaLimits;
import dev.nativesource.internal.protobuf.ByteString;
import dev.nativesource.internal.wire.Extensions.ArrowSchema;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.internal.wire.Messages.DataType;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.Fault;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Converts schemas to and from their message, which stored values hold too. */
public final class SchemaCodec {
  private SchemaCodec() {}

  /**
   * Returns the form in which partitions and factories store a schema: a {@code StructType} if it
   * is {@linkplain SourceSchema#isBasic basic}, and otherwise an {@code ArrowSchema}.
   */
  public static ByteString toBytes(SourceSchema schema) {
    return (schema.isBasic() ? encode(schema) : ArrowSchemaCodec.encode(schema)).toByteString();
  }

  public static SourceSchema fromBytes(ByteString bytes, boolean basic) {
    return basic
        ? decode(Reply.parse(Messages.StructType.parser(), bytes.toByteArray()))
        : ArrowSchemaCodec.decode(Reply.parse(ArrowSchema.parser(), bytes.toByteArray()));
  }

  /** Encodes the basic form of a schema that is within {@link SchemaLimits}. */
  static Messages.StructType encode(SourceSchema schema) {
    return encodeFields(schema.basic().columns());
  }

  /** Protobuf's own limit bounds the depth until ours is checked. */
  static SourceSchema decode(Messages.StructType message) {
    return SchemaLimits.check(new SourceSchema(decodeFields(message, null)));
  }

  private static Messages.StructType encodeFields(List<Column> fields) {
    var struct = Messages.StructType.newBuilder();
    for (Column field : fields) {
      struct.addFields(
          Messages.StructField.newBuilder()
              .setName(field.name())
              .setDataType(encodeType(field.type()))
              .setNullable(field.nullable()));
    }
    return struct.build();
  }

  private static DataType encodeType(ColumnType type) {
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
                    .setElementType(encodeType(array.element()))
                    .setContainsNull(array.containsNull()));
          }
          case MAP -> {
            var map = (ColumnType.Map) type;
            yield out.setMap(
                DataType.Map.newBuilder()
                    .setKeyType(encodeType(map.key()))
                    .setValueType(encodeType(map.value()))
                    .setValueContainsNull(map.valueContainsNull()));
          }
          case STRUCT -> out.setStruct(encodeFields(((ColumnType.Struct) type).fields()));
          case UNSUPPORTED, ARROW, EXTENSION -> out;
        })
        .build();
  }

  private static List<Column> decodeFields(Messages.StructType struct, @Nullable String column) {
    List<Column> fields = new ArrayList<>();
    for (Messages.StructField field : struct.getFieldsList()) {
      String top = column == null ? field.getName() : column;
      try {
        fields.add(
            new Column(field.getName(), decodeType(field.getDataType(), top), field.getNullable()));
      } catch (IllegalArgumentException e) {
        throw Fault.violation("in column " + top + ", " + e.getMessage());
      }
    }
    return fields;
  }

  private static ColumnType decodeType(DataType type, String column) {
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
              decodeType(type.getArray().getElementType(), column),
              type.getArray().getContainsNull());
      case MAP ->
          new ColumnType.Map(
              decodeType(type.getMap().getKeyType(), column),
              decodeType(type.getMap().getValueType(), column),
              type.getMap().getValueContainsNull());
      case STRUCT -> new ColumnType.Struct(decodeFields(type.getStruct(), column));
      case KIND_NOT_SET -> ColumnType.UNSUPPORTED;
    };
  }
}
