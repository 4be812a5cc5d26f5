package dev.nativesource.schema;

import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.AbstractStructVector.ConflictPolicy;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.IntervalUnit;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.util.CallBack;
import org.jspecify.annotations.Nullable;

/** Gives each column its one Arrow form. */
final class ArrowFields {
  private ArrowFields() {}

  static Field of(Column column) {
    List<Column> children = column.children();
    boolean nullable = column.nullable() || column.type().kind() == ColumnType.Kind.NULL;
    boolean repeatsName = children.stream().map(Column::name).distinct().count() < children.size();
    return new Field(
        column.name(),
        repeatsName
            ? new StructWithRepeatedNames(nullable)
            : new FieldType(nullable, type(column), null),
        children.stream().map(ArrowFields::of).toList());
  }

  private static ArrowType type(Column column) {
    return switch (column.type().kind()) {
      case NULL -> ArrowType.Null.INSTANCE;
      case BOOLEAN -> ArrowType.Bool.INSTANCE;
      case BYTE -> new ArrowType.Int(8, true);
      case SHORT -> new ArrowType.Int(16, true);
      case INTEGER -> new ArrowType.Int(32, true);
      case LONG -> new ArrowType.Int(64, true);
      case FLOAT -> new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE);
      case DOUBLE -> new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
      case DECIMAL -> {
        var decimal = (ColumnType.Decimal) column.type();
        yield new ArrowType.Decimal(decimal.precision(), decimal.scale(), 128);
      }
      case STRING -> ArrowType.Utf8.INSTANCE;
      case BINARY -> ArrowType.Binary.INSTANCE;
      case DATE -> new ArrowType.Date(DateUnit.DAY);
      case TIMESTAMP -> new ArrowType.Timestamp(TimeUnit.MICROSECOND, "UTC");
      case TIMESTAMP_NTZ -> new ArrowType.Timestamp(TimeUnit.MICROSECOND, null);
      case YEAR_MONTH_INTERVAL -> new ArrowType.Interval(IntervalUnit.YEAR_MONTH);
      case DAY_TIME_INTERVAL -> new ArrowType.Duration(TimeUnit.MICROSECOND);
      case CALENDAR_INTERVAL -> new ArrowType.Interval(IntervalUnit.MONTH_DAY_NANO);
      case ARRAY -> ArrowType.List.INSTANCE;
      case MAP -> new ArrowType.Map(false);
      case STRUCT -> ArrowType.Struct.INSTANCE;
      case UNSUPPORTED ->
          throw new IllegalArgumentException(
              "Column " + column.name() + " has an unsupported type");
    };
  }

  /** Arrow's default struct vector drops a field when a later one has the same name. */
  private static final class StructWithRepeatedNames extends FieldType {
    StructWithRepeatedNames(boolean nullable) {
      super(nullable, ArrowType.Struct.INSTANCE, null);
    }

    @Override
    public FieldVector createNewSingleVector(
        String name, BufferAllocator allocator, @Nullable CallBack callBack) {
      return new StructVector(
          name, allocator, this, callBack, ConflictPolicy.CONFLICT_APPEND, true);
    }

    @Override
    public FieldVector createNewSingleVector(
        Field field, BufferAllocator allocator, @Nullable CallBack callBack) {
      return createNewSingleVector(field.getName(), allocator, callBack);
    }
  }
}
