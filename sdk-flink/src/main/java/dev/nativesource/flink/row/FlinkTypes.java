package dev.nativesource.flink.row;

import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getPrecision;

import dev.nativesource.Capability;
import dev.nativesource.NativeSource;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.DayTimeIntervalType;
import org.apache.flink.table.types.logical.DayTimeIntervalType.DayTimeResolution;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.FloatType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.SmallIntType;
import org.apache.flink.table.types.logical.TimeType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.TinyIntType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.table.types.logical.YearMonthIntervalType;
import org.apache.flink.table.types.logical.YearMonthIntervalType.YearMonthResolution;

/** Matches the types of Flink and of the contract. One with no match is refused by its column. */
public final class FlinkTypes {
  private static final int NANOSECONDS = 9;
  private static final int MICROSECONDS = 6;

  /**
   * All that Flink keeps of a time or a day-time interval, whatever precision its type declares.
   */
  static final int MILLISECONDS = 3;

  private static final ColumnType TIME = ColumnType.parse("time(3)");
  private static final ColumnType TIMESTAMP_NANOS = ColumnType.parse("timestamp(9)");
  private static final ColumnType TIMESTAMP_NTZ_NANOS = ColumnType.parse("timestamp_ntz(9)");

  private FlinkTypes() {}

  /** Returns these columns with nanoseconds for each timestamp of more than six digits. */
  public static SourceSchema toSchema(RowType row) {
    return new SourceSchema(toColumns(row, ""));
  }

  /** Returns these columns as a source takes them. Only one with Arrow's types has nanoseconds. */
  public static SourceSchema toSchema(RowType row, NativeSource source) {
    SourceSchema schema = toSchema(row);
    return source.capabilities().contains(Capability.ARROW_TYPES) ? schema : inMicroseconds(schema);
  }

  /** Takes a result of {@link #toSchema}, and gives all its timestamps microseconds. */
  public static SourceSchema inMicroseconds(SourceSchema schema) {
    return schema.basic(TIME::equals);
  }

  /**
   * Returns the column in which to read a source's own column as a declared one. A timestamp that
   * the source has in a coarser unit stays in microseconds, which reach beyond the year 2262.
   */
  public static Column readAs(Column declared, Column own) {
    return declared.withType(readAs(declared.type(), own.basic(FlinkTypes::isBeyondBasic).type()));
  }

  private static ColumnType readAs(ColumnType declared, ColumnType own) {
    if (declared instanceof ColumnType.Array array && own instanceof ColumnType.Array other) {
      return new ColumnType.Array(readAs(array.element(), other.element()), array.containsNull());
    }
    if (declared instanceof ColumnType.Map map && own instanceof ColumnType.Map other) {
      return new ColumnType.Map(
          readAs(map.key(), other.key()),
          readAs(map.value(), other.value()),
          map.valueContainsNull());
    }
    if (declared instanceof ColumnType.Struct struct && own instanceof ColumnType.Struct other) {
      Map<String, Column> byName = new HashMap<>();
      other.fields().forEach(field -> byName.put(field.name(), field));
      return new ColumnType.Struct(
          struct.fields().stream()
              .map(field -> readAs(field, byName.getOrDefault(field.name(), field)))
              .toList());
    }
    return isNanoseconds(declared) && own.equals(declared.basic()) ? own : declared;
  }

  /** Returns whether Flink has this type, although it is not a basic one. */
  private static boolean isBeyondBasic(ColumnType type) {
    return isNanoseconds(type)
        || (type instanceof ColumnType.Arrow && type.arrowType() instanceof ArrowType.Time);
  }

  private static boolean isNanoseconds(ColumnType type) {
    return type instanceof ColumnType.Arrow
        && type.arrowType() instanceof ArrowType.Timestamp timestamp
        && timestamp.getUnit() == TimeUnit.NANOSECOND;
  }

  private static List<Column> toColumns(RowType row, String prefix) {
    return row.getFields().stream()
        .map(
            field ->
                new Column(
                    field.getName(),
                    toContract(field.getType(), prefix + field.getName()),
                    field.getType().isNullable()))
        .toList();
  }

  private static ColumnType toContract(LogicalType type, String column) {
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> ColumnType.BOOLEAN;
      case TINYINT -> ColumnType.BYTE;
      case SMALLINT -> ColumnType.SHORT;
      case INTEGER -> ColumnType.INTEGER;
      case BIGINT -> ColumnType.LONG;
      case FLOAT -> ColumnType.FLOAT;
      case DOUBLE -> ColumnType.DOUBLE;
      case DECIMAL -> {
        var decimal = (DecimalType) type;
        yield new ColumnType.Decimal(decimal.getPrecision(), decimal.getScale());
      }
      case CHAR, VARCHAR -> ColumnType.STRING;
      case BINARY, VARBINARY -> ColumnType.BINARY;
      case DATE -> ColumnType.DATE;
      case TIMESTAMP_WITHOUT_TIME_ZONE ->
          getPrecision(type) > MICROSECONDS ? TIMESTAMP_NTZ_NANOS : ColumnType.TIMESTAMP_NTZ;
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          getPrecision(type) > MICROSECONDS ? TIMESTAMP_NANOS : ColumnType.TIMESTAMP;
      case TIME_WITHOUT_TIME_ZONE -> TIME;
      case INTERVAL_YEAR_MONTH -> new ColumnType.YearMonthInterval(0, 1);
      case INTERVAL_DAY_TIME -> new ColumnType.DayTimeInterval(0, 3);
      case ARRAY -> {
        LogicalType element = ((ArrayType) type).getElementType();
        yield new ColumnType.Array(toContract(element, column), element.isNullable());
      }
      case MAP -> {
        var map = (MapType) type;
        yield new ColumnType.Map(
            toContract(map.getKeyType(), column),
            toContract(map.getValueType(), column),
            map.getValueType().isNullable());
      }
      case ROW -> new ColumnType.Struct(toColumns((RowType) type, column + "."));
      default ->
          throw new ValidationException(
              "Column %s has the type %s, which native sources do not have"
                  .formatted(column, type.asSummaryString()));
    };
  }

  public static RowType toRowType(SourceSchema schema) {
    return new RowType(false, toFields(schema.columns(), ""));
  }

  /** Returns why Flink cannot read a column, if it cannot. */
  public static Optional<String> refusal(Column column) {
    try {
      toRowType(SourceSchema.of(column));
      return Optional.empty();
    } catch (ValidationException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }

  /** Returns why Flink cannot read them, by name, for the columns that it cannot. */
  public static Map<String, String> refusals(SourceSchema schema) {
    Map<String, String> refusals = new LinkedHashMap<>();
    Set<String> names = new HashSet<>();
    for (Column column : schema.columns()) {
      String name = column.name();
      refusal(column).ifPresent(reason -> refusals.put(name, reason));
      if (!names.add(name)) {
        refusals.put(name, "Column " + name + " is ambiguous: several have that name");
      }
    }
    return refusals;
  }

  /** Returns the columns that have no {@linkplain #refusals refusal}. */
  public static RowType usableColumns(SourceSchema schema) {
    Set<String> refused = refusals(schema).keySet();
    return toRowType(
        new SourceSchema(
            schema.columns().stream().filter(column -> !refused.contains(column.name())).toList()));
  }

  private static List<RowType.RowField> toFields(List<Column> columns, String prefix) {
    return columns.stream()
        .map(
            column ->
                new RowType.RowField(
                    column.name(),
                    toFlink(column.type(), prefix + column.name()).copy(column.nullable())))
        .toList();
  }

  private static LogicalType toFlink(ColumnType type, String column) {
    return switch (type.kind()) {
      case BOOLEAN -> new BooleanType();
      case BYTE -> new TinyIntType();
      case SHORT -> new SmallIntType();
      case INTEGER -> new IntType();
      case LONG -> new BigIntType();
      case FLOAT -> new FloatType();
      case DOUBLE -> new DoubleType();
      case DECIMAL -> {
        var decimal = (ColumnType.Decimal) type;
        yield new DecimalType(decimal.precision(), decimal.scale());
      }
      case STRING -> {
        if (!type.equals(ColumnType.STRING)) {
          throw noMatch(type, column);
        }
        yield VarCharType.STRING_TYPE;
      }
      case BINARY -> new VarBinaryType(VarBinaryType.MAX_LENGTH);
      case DATE -> new DateType();
      case TIMESTAMP -> new LocalZonedTimestampType(MICROSECONDS);
      case TIMESTAMP_NTZ -> new TimestampType(MICROSECONDS);
      // The planner takes intervals in these two forms only.
      case YEAR_MONTH_INTERVAL -> new YearMonthIntervalType(YearMonthResolution.MONTH);
      case DAY_TIME_INTERVAL ->
          new DayTimeIntervalType(
              DayTimeResolution.SECOND, DayTimeIntervalType.DEFAULT_DAY_PRECISION, MILLISECONDS);
      case ARRAY -> {
        var array = (ColumnType.Array) type;
        yield new ArrayType(toFlink(array.element(), column).copy(array.containsNull()));
      }
      case MAP -> {
        var map = (ColumnType.Map) type;
        yield new MapType(
            toFlink(map.key(), column), toFlink(map.value(), column).copy(map.valueContainsNull()));
      }
      case STRUCT -> {
        List<Column> fields = ((ColumnType.Struct) type).fields();
        if (fields.stream().map(Column::name).distinct().count() < fields.size()) {
          throw noMatch(type, column);
        }
        yield new RowType(toFields(fields, column + "."));
      }
      case ARROW, EXTENSION -> beyondBasic(type, column);
      case NULL, CALENDAR_INTERVAL, UNSUPPORTED -> throw noMatch(type, column);
    };
  }

  private static LogicalType beyondBasic(ColumnType type, String column) {
    ColumnType read = Column.optional(column, type).basic(FlinkTypes::isBeyondBasic).type();
    if (isNanoseconds(read)) {
      return read.basic().equals(ColumnType.TIMESTAMP)
          ? new LocalZonedTimestampType(NANOSECONDS)
          : new TimestampType(NANOSECONDS);
    }
    if (isBeyondBasic(read)) {
      return new TimeType(MILLISECONDS);
    }
    if (read.equals(ColumnType.UNSUPPORTED)) {
      throw noMatch(type, column);
    }
    return toFlink(read, column);
  }

  private static ValidationException noMatch(ColumnType type, String column) {
    return new ValidationException(
        "Column %s has the type %s, which Flink has no match for".formatted(column, type));
  }
}
