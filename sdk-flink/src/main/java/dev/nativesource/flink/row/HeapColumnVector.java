package dev.nativesource.flink.row;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.flink.table.data.columnar.ColumnarArrayData;
import org.apache.flink.table.data.columnar.ColumnarMapData;
import org.apache.flink.table.data.columnar.ColumnarRowData;
import org.apache.flink.table.data.columnar.vector.ArrayColumnVector;
import org.apache.flink.table.data.columnar.vector.BooleanColumnVector;
import org.apache.flink.table.data.columnar.vector.ByteColumnVector;
import org.apache.flink.table.data.columnar.vector.BytesColumnVector;
import org.apache.flink.table.data.columnar.vector.ColumnVector;
import org.apache.flink.table.data.columnar.vector.DecimalColumnVector;
import org.apache.flink.table.data.columnar.vector.DoubleColumnVector;
import org.apache.flink.table.data.columnar.vector.FloatColumnVector;
import org.apache.flink.table.data.columnar.vector.IntColumnVector;
import org.apache.flink.table.data.columnar.vector.LongColumnVector;
import org.apache.flink.table.data.columnar.vector.MapColumnVector;
import org.apache.flink.table.data.columnar.vector.RowColumnVector;
import org.apache.flink.table.data.columnar.vector.ShortColumnVector;
import org.apache.flink.table.data.columnar.vector.TimestampColumnVector;
import org.apache.flink.table.data.columnar.vector.VectorizedColumnBatch;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TimeType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * An Arrow vector's buffers, copied whole to the heap. Immutable once its batch is complete.
 *
 * <p>Flink never says when it is done with a record, and its strings must be heap arrays anyway. A
 * row over these columns is valid for as long as anybody holds it. One class serves every type, so
 * that the calls which all of Flink's columnar rows share have one target and are inlined.
 */
public final class HeapColumnVector
    implements BooleanColumnVector,
        ByteColumnVector,
        ShortColumnVector,
        IntColumnVector,
        LongColumnVector,
        FloatColumnVector,
        DoubleColumnVector,
        DecimalColumnVector,
        BytesColumnVector,
        TimestampColumnVector,
        ArrayColumnVector,
        MapColumnVector,
        RowColumnVector {
  private static final int LONG_DIGITS = 18;

  private record Unit(String name, int digits) {
    static final Unit MILLISECONDS = new Unit("milliseconds", 3);
    static final Unit MICROSECONDS = new Unit("microseconds", 6);
    static final Unit NANOSECONDS = new Unit("nanoseconds", 9);
  }

  private static final int[] POWERS_OF_TEN = {
    1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000, 1_000_000_000
  };

  private final String name;
  private final LogicalType declared;

  /**
   * The greatest length of a string or binary, or the greatest unscaled compact decimal. A value is
   * checked when it is read, since what lies under a null at any depth may be anything.
   */
  private final long largest;

  private final boolean isDuration;
  private final boolean isTime;
  private final boolean isNanoseconds;
  private final VectorizedColumnBatch children;
  private boolean hasNulls;
  private byte[] validity = {};
  private byte[] bytes = {};
  private short[] shorts = {};
  private int[] ints = {};
  private long[] longs = {};

  /** Copies a batch whose vectors have the types that {@link FlinkTypes} gives these columns. */
  public static VectorizedColumnBatch copyOf(VectorSchemaRoot root, RowType columns) {
    return copyOf(
        root.getFieldVectors(), columns.getChildren(), root.getRowCount(), ValueVector::getName);
  }

  private static VectorizedColumnBatch copyOf(
      List<FieldVector> vectors,
      List<LogicalType> types,
      int rows,
      Function<FieldVector, String> names) {
    var columns = new ColumnVector[vectors.size()];
    Arrays.setAll(
        columns,
        i -> new HeapColumnVector(vectors.get(i), types.get(i), names.apply(vectors.get(i))));
    var batch = new VectorizedColumnBatch(columns);
    batch.setNumRows(rows);
    return batch;
  }

  private HeapColumnVector(FieldVector vector, LogicalType declared, String name) {
    this.name = name;
    this.declared = declared;
    largest = largest(declared);
    ArrowType type = vector.getField().getType();
    int count = vector.getValueCount();
    hasNulls = vector.getNullCount() > 0;
    isDuration = type instanceof ArrowType.Duration;
    isTime = type instanceof ArrowType.Time;
    isNanoseconds =
        type instanceof ArrowType.Timestamp timestamp && timestamp.getUnit() == TimeUnit.NANOSECOND;
    children =
        copyOf(
            vector.getChildrenFromFields(),
            childTypes(declared),
            count,
            child -> declared instanceof RowType ? name + "." + child.getName() : name);
    if (hasNulls) {
      validity = copyBits(vector.getValidityBuffer(), count);
    }
    if (count == 0) {
      return;
    }
    switch (type.getTypeID()) {
      case Bool -> bytes = copyBits(vector.getDataBuffer(), count);
      case Int -> copyValues(vector.getDataBuffer(), count, ((ArrowType.Int) type).getBitWidth());
      case FloatingPoint ->
          copyValues(
              vector.getDataBuffer(),
              count,
              vector instanceof Float4Vector ? Float.SIZE : Double.SIZE);
      case Date, Time, Interval -> copyValues(vector.getDataBuffer(), count, Integer.SIZE);
      case Timestamp, Duration -> copyValues(vector.getDataBuffer(), count, Long.SIZE);
      case Decimal -> copyDecimals(vector.getDataBuffer(), count, (ArrowType.Decimal) type);
      case Utf8, Binary -> copyStrings(vector, count);
      case List, Map -> copyValues(vector.getOffsetBuffer(), count + 1, Integer.SIZE);
      case Struct -> {}
      default -> throw new IllegalArgumentException("Column " + name + " has the type " + type);
    }
  }

  /** Arrow has a struct between a map and its keys and values. */
  private static List<LogicalType> childTypes(LogicalType type) {
    return type instanceof MapType map
        ? List.of(RowType.of(map.getKeyType(), map.getValueType()))
        : type.getChildren();
  }

  private static long largest(LogicalType type) {
    return switch (type.getTypeRoot()) {
      case CHAR, VARCHAR, BINARY, VARBINARY -> LogicalTypeChecks.getLength(type);
      case DECIMAL ->
          BigInteger.TEN
                  .pow(Math.min(LogicalTypeChecks.getPrecision(type), LONG_DIGITS))
                  .longValueExact()
              - 1;
      default -> 0;
    };
  }

  private static byte[] copyBits(ArrowBuf buffer, int count) {
    var bits = new byte[(int) ((count + 7L) / Byte.SIZE)];
    buffer.getBytes(0, bits);
    return bits;
  }

  private void copyValues(ArrowBuf buffer, int count, int bits) {
    ByteBuffer values =
        buffer.nioBuffer(0, Math.multiplyExact(count, bits / 8)).order(ByteOrder.nativeOrder());
    switch (bits) {
      case Byte.SIZE -> {
        bytes = new byte[count];
        values.get(bytes);
      }
      case Short.SIZE -> {
        shorts = new short[count];
        values.asShortBuffer().get(shorts);
      }
      case Integer.SIZE -> {
        ints = new int[count];
        values.asIntBuffer().get(ints);
      }
      default -> {
        longs = new long[count];
        values.asLongBuffer().get(longs);
      }
    }
  }

  private void copyDecimals(ArrowBuf buffer, int count, ArrowType.Decimal type) {
    if (type.getPrecision() > LONG_DIGITS) {
      copyValues(buffer, 2 * count, Long.SIZE);
      return;
    }
    longs = new long[count];
    for (int i = 0; i < count; i++) {
      long low = buffer.getLong(16L * i);
      // A value beyond 64 bits becomes one that no compact decimal can hold.
      longs[i] = buffer.getLong(16L * i + Long.BYTES) == low >> 63 ? low : Long.MAX_VALUE;
    }
  }

  /** A slice of a long array does not start at offset 0, and only its own bytes are copied. */
  private void copyStrings(FieldVector vector, int count) {
    copyValues(vector.getOffsetBuffer(), count + 1, Integer.SIZE);
    bytes = new byte[ints[count] - ints[0]];
    if (bytes.length > 0) {
      vector.getDataBuffer().getBytes(ints[0], bytes);
    }
  }

  private static boolean isSet(byte[] bits, int i) {
    return (bits[i >>> 3] & (1 << (i & 7))) != 0;
  }

  /** Returns a field of this struct as a column, which is null wherever the struct is. */
  public HeapColumnVector extractField(int index) {
    var field = (HeapColumnVector) children.columns[index];
    if (hasNulls && field.hasNulls) {
      for (int i = 0; i < validity.length; i++) {
        field.validity[i] &= validity[i];
      }
    } else if (hasNulls) {
      field.validity = validity.clone();
      field.hasNulls = true;
    }
    return field;
  }

  @Override
  public boolean isNullAt(int i) {
    return hasNulls && !isSet(validity, i);
  }

  @Override
  public boolean getBoolean(int i) {
    return isSet(bytes, i);
  }

  @Override
  public byte getByte(int i) {
    return bytes[i];
  }

  @Override
  public short getShort(int i) {
    return shorts[i];
  }

  @Override
  public int getInt(int i) {
    return isTime && !isNullAt(i) ? time(i) : ints[i];
  }

  private int time(int i) {
    requirePrecision(i, ints[i], Unit.MILLISECONDS, ((TimeType) declared).getPrecision());
    return TimeOfDay.check(ints[i], name);
  }

  /** Flink counts day-time intervals in milliseconds. */
  @Override
  public long getLong(int i) {
    if (isDuration) {
      requirePrecision(i, longs[i], Unit.MICROSECONDS, FlinkTypes.MILLISECONDS);
      return longs[i] / 1_000;
    }
    return longs[i];
  }

  @Override
  public float getFloat(int i) {
    return Float.intBitsToFloat(ints[i]);
  }

  @Override
  public double getDouble(int i) {
    return Double.longBitsToDouble(longs[i]);
  }

  @Override
  public DecimalData getDecimal(int i, int precision, int scale) {
    if (precision > LONG_DIGITS) {
      return wideDecimal(i, precision, scale);
    }
    long value = longs[i];
    if ((value > largest || value < -largest) && !isNullAt(i)) {
      throw tooManyDigits();
    }
    return DecimalData.fromUnscaledLong(value, precision, scale);
  }

  private DecimalData wideDecimal(int i, int precision, int scale) {
    byte[] bigEndian =
        ByteBuffer.allocate(16).putLong(longs[2 * i + 1]).putLong(longs[2 * i]).array();
    var value = new BigDecimal(new BigInteger(bigEndian), scale);
    DecimalData decimal = DecimalData.fromBigDecimal(value, precision, scale);
    if (decimal == null) {
      throw tooManyDigits();
    }
    return decimal;
  }

  private ArithmeticException tooManyDigits() {
    return new ArithmeticException(
        "Column %s holds a value with more digits than its type, %s"
            .formatted(name, declared.asSummaryString()));
  }

  @Override
  public Bytes getBytes(int i) {
    var value = new Bytes(bytes, ints[i] - ints[0], ints[i + 1] - ints[i]);
    if (value.len > largest && !isNullAt(i)) {
      requireDeclaredLength(value);
    }
    return value;
  }

  /** The planner trusts a declared length, and may cut a longer value to it. */
  private void requireDeclaredLength(Bytes value) {
    int length =
        declared.is(LogicalTypeFamily.CHARACTER_STRING)
            ? BinaryStringData.fromBytes(value.data, value.offset, value.len).numChars()
            : value.len;
    if (length > largest) {
      throw new IllegalArgumentException(
          "Column %s holds a value of length %d, which is longer than its type, %s"
              .formatted(name, length, declared.asSummaryString()));
    }
  }

  @Override
  public TimestampData getTimestamp(int i, int precision) {
    long value = longs[i];
    if (isNanoseconds) {
      requirePrecision(i, value, Unit.NANOSECONDS, precision);
      return TimestampData.fromEpochMillis(
          Math.floorDiv(value, 1_000_000), Math.floorMod(value, 1_000_000));
    }
    requirePrecision(i, value, Unit.MICROSECONDS, precision);
    return TimestampData.fromEpochMillis(
        Math.floorDiv(value, 1_000), Math.floorMod(value, 1_000) * 1_000);
  }

  /** Flink would drop the digits beyond a type's precision in some operators and not in others. */
  private void requirePrecision(int i, long count, Unit unit, int precision) {
    if (precision < unit.digits
        && count % POWERS_OF_TEN[unit.digits - precision] != 0
        && !isNullAt(i)) {
      throw new ArithmeticException(
          "Column %s holds %d %s, which its type cannot hold in %d fractional digits"
              .formatted(name, count, unit.name, precision));
    }
  }

  @Override
  public ArrayData getArray(int i) {
    return new ColumnarArrayData(children.columns[0], ints[i], ints[i + 1] - ints[i]);
  }

  @Override
  public MapData getMap(int i) {
    ColumnVector[] entry = ((HeapColumnVector) children.columns[0]).children.columns;
    return new ColumnarMapData(entry[0], entry[1], ints[i], ints[i + 1] - ints[i]);
  }

  @Override
  public ColumnarRowData getRow(int i) {
    return new ColumnarRowData(children, i);
  }
}
