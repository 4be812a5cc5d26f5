package dev.nativesource.trino.catalog;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.DateType.DATE;
import static io.trino.spi.type.DoubleType.DOUBLE;
import static io.trino.spi.type.IntegerType.INTEGER;
import static io.trino.spi.type.RealType.REAL;
import static io.trino.spi.type.SmallintType.SMALLINT;
import static io.trino.spi.type.StandardTypes.INTERVAL_DAY_TO_SECOND;
import static io.trino.spi.type.StandardTypes.INTERVAL_YEAR_TO_MONTH;
import static io.trino.spi.type.TimestampType.TIMESTAMP_MICROS;
import static io.trino.spi.type.TimestampType.TIMESTAMP_NANOS;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MICROS;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_NANOS;
import static io.trino.spi.type.TinyintType.TINYINT;
import static io.trino.spi.type.VarbinaryType.VARBINARY;
import static io.trino.spi.type.VarcharType.VARCHAR;

import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.TimeType;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeDescriptor;
import io.trino.spi.type.TypeManager;
import io.trino.spi.type.UuidType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;

/**
 * Matches the contract's types with Trino's. Only types that hold and compare the same values
 * match.
 */
final class TypeMapping {
  private static final List<ColumnType> SCALARS =
      List.of(
          ColumnType.BOOLEAN,
          ColumnType.BYTE,
          ColumnType.SHORT,
          ColumnType.INTEGER,
          ColumnType.LONG,
          ColumnType.FLOAT,
          ColumnType.DOUBLE,
          ColumnType.STRING,
          ColumnType.BINARY,
          ColumnType.DATE,
          ColumnType.TIMESTAMP,
          ColumnType.TIMESTAMP_NTZ,
          new ColumnType.YearMonthInterval(0, 1),
          new ColumnType.DayTimeInterval(0, 3),
          ColumnType.parse("timestamp(9)"),
          ColumnType.parse("timestamp_ntz(9)"),
          ColumnType.parse("time(0)"),
          ColumnType.parse("time(3)"),
          ColumnType.parse("time(6)"),
          ColumnType.parse("time(9)"),
          ColumnType.UUID);

  private final TypeManager manager;

  TypeMapping(TypeManager manager) {
    this.manager = manager;
  }

  /** Returns a column as Trino reads and writes it: in its basic form, except for Trino's types. */
  static Column exchanged(Column column) {
    return column.basic(type -> beyondBasic(type).isPresent());
  }

  /**
   * JSON is not among these. Trino compares {@code json} by its bytes, and so counts on a canonical
   * form that a source's text does not have.
   */
  private static Optional<Type> beyondBasic(ColumnType type) {
    if (type.equals(ColumnType.UUID)) {
      return Optional.of(UuidType.UUID);
    }
    if (!(type instanceof ColumnType.Arrow)) {
      return Optional.empty();
    }
    return Optional.ofNullable(
        switch (type.arrowType()) {
          case ArrowType.Timestamp timestamp when timestamp.getUnit() == TimeUnit.NANOSECOND ->
              type.basic().equals(ColumnType.TIMESTAMP) ? TIMESTAMP_TZ_NANOS : TIMESTAMP_NANOS;
          case ArrowType.Time time ->
              switch (time.getUnit()) {
                case SECOND -> TimeType.TIME_SECONDS;
                case MILLISECOND -> TimeType.TIME_MILLIS;
                case MICROSECOND -> TimeType.TIME_MICROS;
                case NANOSECOND -> TimeType.TIME_NANOS;
              };
          default -> null;
        });
  }

  /** Takes the type of an {@link #exchanged} column. */
  Optional<Type> toTrino(ColumnType type) {
    return switch (type) {
      case ColumnType.Primitive primitive -> primitive(primitive.kind());
      // Trino would compare, group and order a collated string by its bytes.
      case ColumnType.Text _ ->
          type.equals(ColumnType.STRING) ? Optional.of(VARCHAR) : Optional.empty();
      case ColumnType.Decimal(int precision, int scale) ->
          Optional.of(DecimalType.createDecimalType(precision, scale));
      case ColumnType.YearMonthInterval _ -> Optional.of(named(INTERVAL_YEAR_TO_MONTH));
      case ColumnType.DayTimeInterval _ -> Optional.of(named(INTERVAL_DAY_TO_SECOND));
      case ColumnType.Array array -> toTrino(array.element()).map(ArrayType::new);
      case ColumnType.Map map ->
          toTrino(map.key())
              .flatMap(
                  key ->
                      toTrino(map.value())
                          .map(value -> new MapType(key, value, manager.getTypeOperators())));
      case ColumnType.Struct struct -> row(struct.fields());
      case ColumnType.Arrow _, ColumnType.Extension _ -> beyondBasic(type);
    };
  }

  private Optional<Type> primitive(ColumnType.Kind kind) {
    return Optional.ofNullable(
        switch (kind) {
          case NULL -> named("unknown");
          case BOOLEAN -> BOOLEAN;
          case BYTE -> TINYINT;
          case SHORT -> SMALLINT;
          case INTEGER -> INTEGER;
          case LONG -> BIGINT;
          case FLOAT -> REAL;
          case DOUBLE -> DOUBLE;
          case BINARY -> VARBINARY;
          case DATE -> DATE;
          case TIMESTAMP -> TIMESTAMP_TZ_MICROS;
          case TIMESTAMP_NTZ -> TIMESTAMP_MICROS;
          default -> null;
        });
  }

  /** Returns a type whose class is not in Trino's SPI. */
  private Type named(String name) {
    return manager.getType(new TypeDescriptor(name));
  }

  private Optional<Type> row(List<Column> columns) {
    List<RowType.Field> fields = new ArrayList<>();
    for (Column column : columns) {
      toTrino(column.type()).ifPresent(type -> fields.add(RowType.field(column.name(), type)));
    }
    return fields.isEmpty() || fields.size() < columns.size()
        ? Optional.empty()
        : Optional.of(RowType.from(fields));
  }

  /** Reads a list such as {@code id bigint, tags array(varchar)} with Trino's own parser. */
  SourceSchema parseColumns(String columns) {
    return new SourceSchema(fields((RowType) manager.fromSqlType("row(" + columns + ")"), ""));
  }

  private List<Column> fields(RowType row, String prefix) {
    List<Column> columns = new ArrayList<>();
    for (RowType.Field field : row.getFields()) {
      String name =
          field
              .getName()
              .orElseThrow(() -> new IllegalArgumentException(row + " has a field without a name"));
      columns.add(Column.optional(name, fromTrino(field.getType(), prefix + name)));
    }
    return columns;
  }

  private ColumnType fromTrino(Type type, String path) {
    return switch (type) {
      case DecimalType decimal ->
          new ColumnType.Decimal(decimal.getPrecision(), decimal.getScale());
      case ArrayType array -> new ColumnType.Array(fromTrino(array.getElementType(), path), true);
      case MapType map ->
          new ColumnType.Map(
              fromTrino(map.getKeyType(), path), fromTrino(map.getValueType(), path), true);
      case RowType row -> new ColumnType.Struct(fields(row, path + "."));
      default ->
          SCALARS.stream()
              .filter(scalar -> toTrino(scalar).orElseThrow().equals(type))
              .findFirst()
              .orElseThrow(
                  () ->
                      new IllegalArgumentException(
                          "column %s has the type %s, which native sources lack. Their varchar has no length, their timestamps have precision 6 or 9, and their times 0, 3, 6 or 9"
                              .formatted(path, type.getDisplayName())));
    };
  }
}
