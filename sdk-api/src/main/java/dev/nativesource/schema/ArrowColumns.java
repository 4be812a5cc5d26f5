package dev.nativesource.schema;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.IntervalUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** Finds the contract's type that holds every value of an Arrow field. */
final class ArrowColumns {
  private static final int UINT64_DIGITS = 20;

  private ArrowColumns() {}

  static Column of(Field field, DictionaryProvider dictionaries, int depth) {
    return new Column(
        Objects.requireNonNullElse(field.getName(), ""),
        type(field, dictionaries, depth),
        field.isNullable());
  }

  private static ColumnType type(Field field, DictionaryProvider dictionaries, int depth) {
    if (depth > SourceSchema.MAX_DEPTH) {
      throw new IllegalArgumentException(
          "Field "
              + field.getName()
              + " nests deeper than the limit of "
              + SourceSchema.MAX_DEPTH
              + " levels");
    }
    Dictionary dictionary =
        field.getDictionary() == null ? null : dictionaries.lookup(field.getDictionary().getId());
    Field values = dictionary == null ? field : dictionary.getVector().getField();
    ArrowType type =
        values.getType() instanceof ArrowType.ExtensionType extension
            ? extension.storageType()
            : values.getType();
    List<Field> children = values.getChildren();
    return switch (type.getTypeID()) {
      case Null -> ColumnType.NULL;
      case Bool -> ColumnType.BOOLEAN;
      case Int -> integer((ArrowType.Int) type);
      case FloatingPoint ->
          ((ArrowType.FloatingPoint) type).getPrecision() == FloatingPointPrecision.DOUBLE
              ? ColumnType.DOUBLE
              : ColumnType.FLOAT;
      case Decimal -> decimal((ArrowType.Decimal) type);
      case Utf8, LargeUtf8, Utf8View -> ColumnType.STRING;
      case Binary, LargeBinary, BinaryView, FixedSizeBinary -> ColumnType.BINARY;
      case Date -> ColumnType.DATE;
      case Timestamp ->
          Objects.toString(((ArrowType.Timestamp) type).getTimezone(), "").isEmpty()
              ? ColumnType.TIMESTAMP_NTZ
              : ColumnType.TIMESTAMP;
      case Duration -> new ColumnType.DayTimeInterval(0, 3);
      case Interval ->
          ((ArrowType.Interval) type).getUnit() == IntervalUnit.YEAR_MONTH
              ? new ColumnType.YearMonthInterval(0, 1)
              : ColumnType.CALENDAR_INTERVAL;
      case List, LargeList, FixedSizeList, ListView, LargeListView -> {
        Column element = of(children.get(0), dictionaries, depth + 1);
        yield new ColumnType.Array(element.type(), element.nullable());
      }
      case Map -> {
        List<Field> entry = children.get(0).getChildren();
        Column value = of(entry.get(1), dictionaries, depth + 1);
        yield new ColumnType.Map(
            type(entry.get(0), dictionaries, depth + 1), value.type(), value.nullable());
      }
      case Struct ->
          new ColumnType.Struct(
              children.stream().map(child -> of(child, dictionaries, depth + 1)).toList());
      case RunEndEncoded -> type(children.get(1), dictionaries, depth);
      default -> ColumnType.UNSUPPORTED;
    };
  }

  private static ColumnType integer(ArrowType.Int type) {
    return switch (type.getIsSigned() ? type.getBitWidth() : 2 * type.getBitWidth()) {
      case 8 -> ColumnType.BYTE;
      case 16 -> ColumnType.SHORT;
      case 32 -> ColumnType.INTEGER;
      case 64 -> ColumnType.LONG;
      default -> new ColumnType.Decimal(UINT64_DIGITS, 0);
    };
  }

  private static ColumnType decimal(ArrowType.Decimal type) {
    int scale = Math.max(0, type.getScale());
    int precision = Math.max(0, type.getPrecision() - type.getScale()) + scale;
    return precision > ColumnType.Decimal.MAX_PRECISION
        ? ColumnType.UNSUPPORTED
        : new ColumnType.Decimal(precision, scale);
  }
}
