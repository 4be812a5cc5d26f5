package dev.nativesource.flink.row;

import dev.nativesource.schema.SourceSchema;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.DurationVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.IntervalYearVector;
import org.apache.arrow.vector.SmallIntVector;
import org.apache.arrow.vector.TimeMilliVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.TinyIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Collects rows as an Arrow batch. The caller closes it. Not thread-safe. */
public final class BatchBuilder implements AutoCloseable {
  private static final int MOST_ROWS = 8192;
  private static final long MOST_BYTES = 16 << 20;

  private final VectorSchemaRoot root;
  private final Setter fields;
  private int rows;

  /** About how much the strings, binaries and elements of the batch take. */
  private long bytes;

  /** Stores a value, in Flink's internal form, at a position of a vector. */
  private interface Setter {
    void set(int index, Object value);

    /** A position that is never set is null. */
    default void setUnlessNull(int index, @Nullable Object value) {
      if (value != null) {
        set(index, value);
      }
    }
  }

  /** {@code schema} is what {@link FlinkTypes#toSchema} gives for the type. */
  public BatchBuilder(RowType type, SourceSchema schema, BufferAllocator allocator) {
    root = VectorSchemaRoot.create(schema.toArrow(), allocator);
    fields = fields(type, root.getFieldVectors(), "");
  }

  public void add(RowData row) {
    fields.set(rows++, row);
  }

  public boolean isEmpty() {
    return rows == 0;
  }

  public boolean isFull() {
    return rows >= MOST_ROWS || bytes >= MOST_BYTES;
  }

  /** Lends the batch, and starts another. */
  public void drainTo(Consumer<VectorSchemaRoot> consumer) {
    root.setRowCount(rows);
    consumer.accept(root);
    root.getFieldVectors().forEach(FieldVector::reset);
    rows = 0;
    bytes = 0;
  }

  private Setter fields(RowType type, List<FieldVector> vectors, String prefix) {
    List<String> names = type.getFieldNames();
    // A getter of a NOT NULL type would turn a null into a zero. The SDK refuses it by name.
    RowData.FieldGetter[] getters =
        IntStream.range(0, names.size())
            .mapToObj(i -> RowData.createFieldGetter(type.getTypeAt(i).copy(true), i))
            .toArray(RowData.FieldGetter[]::new);
    Setter[] setters =
        IntStream.range(0, names.size())
            .mapToObj(i -> setter(type.getTypeAt(i), vectors.get(i), prefix + names.get(i)))
            .toArray(Setter[]::new);
    return (index, row) -> {
      for (int i = 0; i < setters.length; i++) {
        setters[i].setUnlessNull(index, getters[i].getFieldOrNull((RowData) row));
      }
    };
  }

  private Setter setter(LogicalType type, FieldVector vector, String name) {
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> (i, value) -> ((BitVector) vector).setSafe(i, (boolean) value ? 1 : 0);
      case TINYINT -> (i, value) -> ((TinyIntVector) vector).setSafe(i, (byte) value);
      case SMALLINT -> (i, value) -> ((SmallIntVector) vector).setSafe(i, (short) value);
      case INTEGER -> (i, value) -> ((IntVector) vector).setSafe(i, (int) value);
      case BIGINT -> (i, value) -> ((BigIntVector) vector).setSafe(i, (long) value);
      case FLOAT -> (i, value) -> ((Float4Vector) vector).setSafe(i, (float) value);
      case DOUBLE -> (i, value) -> ((Float8Vector) vector).setSafe(i, (double) value);
      case DECIMAL -> decimal((DecimalVector) vector, name);
      case CHAR, VARCHAR -> (i, value) -> setBytes(vector, i, ((StringData) value).toBytes());
      case BINARY, VARBINARY -> (i, value) -> setBytes(vector, i, (byte[]) value);
      case DATE -> (i, value) -> ((DateDayVector) vector).setSafe(i, (int) value);
      case TIME_WITHOUT_TIME_ZONE ->
          (i, value) -> ((TimeMilliVector) vector).setSafe(i, TimeOfDay.check((int) value, name));
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          timestamp((TimeStampVector) vector, name);
      case INTERVAL_YEAR_MONTH ->
          (i, value) -> ((IntervalYearVector) vector).setSafe(i, (int) value);
      case INTERVAL_DAY_TIME ->
          (i, value) -> ((DurationVector) vector).setSafe(i, microseconds((long) value, 0, name));
      case ARRAY -> array(type.getChildren().get(0), (ListVector) vector, name);
      case MAP -> map(type.getChildren(), (ListVector) vector, name);
      case ROW -> {
        Setter children = fields((RowType) type, vector.getChildrenFromFields(), name + ".");
        yield (i, value) -> {
          ((StructVector) vector).setIndexDefined(i);
          children.set(i, value);
        };
      }
      default -> throw new AssertionError(type);
    };
  }

  /** A DataStream's rows may hold decimals of any type, and Flink does not check compact ones. */
  private static Setter decimal(DecimalVector vector, String name) {
    int precision = vector.getPrecision();
    int scale = vector.getScale();
    long bound = BigInteger.TEN.pow(precision).min(BigInteger.valueOf(Long.MAX_VALUE)).longValue();
    return (index, value) -> {
      var decimal = (DecimalData) value;
      if (decimal.isCompact() && decimal.scale() == scale) {
        long unscaled = decimal.toUnscaledLong();
        if (-bound < unscaled && unscaled < bound) {
          vector.setSafe(index, unscaled);
          return;
        }
      }
      BigDecimal exact = decimal.toBigDecimal();
      BigDecimal scaled = exact.setScale(scale, RoundingMode.DOWN);
      if (scaled.precision() > precision || scaled.compareTo(exact) != 0) {
        throw new ArithmeticException(
            "Column %s holds %s, which DECIMAL(%d, %d) cannot hold exactly"
                .formatted(name, exact.toPlainString(), precision, scale));
      }
      vector.setSafe(index, scaled);
    };
  }

  private void setBytes(FieldVector vector, int index, byte[] value) {
    ((BaseVariableWidthVector) vector).setSafe(index, value);
    bytes += value.length;
  }

  private static Setter timestamp(TimeStampVector vector, String name) {
    if (((ArrowType.Timestamp) vector.getField().getType()).getUnit() == TimeUnit.NANOSECOND) {
      return (index, value) -> vector.setSafe(index, nanoseconds((TimestampData) value, name));
    }
    return (index, value) -> {
      var time = (TimestampData) value;
      vector.setSafe(index, microseconds(time.getMillisecond(), time.getNanoOfMillisecond(), name));
    };
  }

  private static long nanoseconds(TimestampData time, String name) {
    try {
      return Duration.ofMillis(time.getMillisecond())
          .plusNanos(time.getNanoOfMillisecond())
          .toNanos();
    } catch (ArithmeticException overflow) {
      throw new ArithmeticException(
          "Column %s holds %s, but nanoseconds reach from 1677-09-21 to 2262-04-11. Declare it with at most 6 fractional digits"
              .formatted(name, time));
    }
  }

  private static long microseconds(long milliseconds, int nanoseconds, String name) {
    long value = milliseconds * 1_000 + nanoseconds / 1_000;
    if (nanoseconds % 1_000 != 0 || Math.floorDiv(value, 1_000) != milliseconds) {
      throw new ArithmeticException(
          "Column %s holds %d ms and %d ns, which 64 bits of microseconds cannot hold exactly"
              .formatted(name, milliseconds, nanoseconds));
    }
    return value;
  }

  private Setter array(LogicalType element, ListVector list, String name) {
    Setter elements = elements(element, list.getDataVector(), name);
    return (index, value) -> {
      elements.set(list.startNewValue(index), value);
      list.endValue(index, ((ArrayData) value).size());
    };
  }

  private Setter map(List<LogicalType> types, ListVector list, String name) {
    var entries = (StructVector) list.getDataVector();
    Setter keys = elements(types.get(0), entries.getChildrenFromFields().get(0), name);
    Setter values = elements(types.get(1), entries.getChildrenFromFields().get(1), name);
    return (index, value) -> {
      var map = (MapData) value;
      int start = list.startNewValue(index);
      for (int i = 0; i < map.size(); i++) {
        entries.setIndexDefined(start + i);
      }
      keys.set(start, map.keyArray());
      values.set(start, map.valueArray());
      list.endValue(index, map.size());
    };
  }

  /** Returns a setter of all the elements of an array, from a position on. */
  private Setter elements(LogicalType type, FieldVector vector, String name) {
    ArrayData.ElementGetter getter = ArrayData.createElementGetter(type.copy(true));
    Setter setter = setter(type, vector, name);
    return (start, value) -> {
      var array = (ArrayData) value;
      for (int i = 0; i < array.size(); i++) {
        setter.setUnlessNull(start + i, getter.getElementOrNull(array, i));
      }
      bytes += (long) Long.BYTES * array.size();
    };
  }

  @Override
  public void close() {
    root.close();
  }
}
