package dev.nativesource.trino.block;

import static io.trino.spi.StandardErrorCode.NUMERIC_VALUE_OUT_OF_RANGE;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_MILLISECOND;

import io.airlift.slice.Slice;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.block.ColumnarArray;
import io.trino.spi.block.ColumnarMap;
import io.trino.spi.block.RowBlock;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Int128;
import io.trino.spi.type.LongTimestamp;
import io.trino.spi.type.LongTimestampWithTimeZone;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.TimeType;
import io.trino.spi.type.Type;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.DurationVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.IntervalYearVector;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.SmallIntVector;
import org.apache.arrow.vector.TimeMicroVector;
import org.apache.arrow.vector.TimeMilliVector;
import org.apache.arrow.vector.TimeNanoVector;
import org.apache.arrow.vector.TimeSecVector;
import org.apache.arrow.vector.TimeStampMicroTZVector;
import org.apache.arrow.vector.TimeStampMicroVector;
import org.apache.arrow.vector.TimeStampNanoTZVector;
import org.apache.arrow.vector.TimeStampNanoVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.TinyIntVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.MapVector;
import org.apache.arrow.vector.complex.StructVector;

/** Copies the blocks of one column to vectors. */
public final class VectorFiller {
  private final String column;

  private VectorFiller(String column) {
    this.column = column;
  }

  /** Replaces the values of a vector with those of a block. The caller sets the value count. */
  public static void fill(FieldVector vector, Type type, Block block) {
    vector.reset();
    new VectorFiller(vector.getName()).copy(vector, type, block);
  }

  private void copy(FieldVector vector, Type type, Block block) {
    IntConsumer setter = setter(vector, type, block);
    for (int row = 0; row < block.getPositionCount(); row++) {
      if (!block.isNull(row)) {
        setter.accept(row);
      }
    }
  }

  /** Copies any children at once, and returns what copies one row that is not null. */
  private IntConsumer setter(FieldVector vector, Type type, Block block) {
    return switch (vector) {
      case NullVector _ -> _ -> {};
      case BitVector out -> row -> out.setSafe(row, type.getBoolean(block, row) ? 1 : 0);
      case TinyIntVector out -> row -> out.setSafe(row, (int) type.getLong(block, row));
      case SmallIntVector out -> row -> out.setSafe(row, (int) type.getLong(block, row));
      case IntVector out -> row -> out.setSafe(row, (int) type.getLong(block, row));
      case DateDayVector out -> row -> out.setSafe(row, (int) type.getLong(block, row));
      case IntervalYearVector out -> row -> out.setSafe(row, (int) type.getLong(block, row));
      case BigIntVector out -> row -> out.setSafe(row, type.getLong(block, row));
      case TimeStampMicroVector out -> row -> out.setSafe(row, type.getLong(block, row));
      case Float4Vector out ->
          row -> out.setSafe(row, Float.intBitsToFloat((int) type.getLong(block, row)));
      case Float8Vector out -> row -> out.setSafe(row, type.getDouble(block, row));
      case DecimalVector out when ((DecimalType) type).isShort() ->
          row -> out.setSafe(row, type.getLong(block, row));
      case DecimalVector out ->
          row ->
              out.setBigEndianSafe(row, ((Int128) type.getObject(block, row)).toBigEndianBytes());
      case TimeStampMicroTZVector out ->
          row ->
              out.setSafe(
                  row,
                  Times.toMicroseconds((LongTimestampWithTimeZone) type.getObject(block, row)));
      case TimeStampNanoTZVector out ->
          nanoseconds(
              out, row -> Times.toInstant((LongTimestampWithTimeZone) type.getObject(block, row)));
      case TimeStampNanoVector out ->
          nanoseconds(out, row -> Times.toInstant((LongTimestamp) type.getObject(block, row)));
      case BaseFixedWidthVector out when type instanceof TimeType time -> times(out, time, block);
      case FixedSizeBinaryVector out ->
          row -> out.setSafe(row, type.getSlice(block, row).getBytes());
      case DurationVector out -> row -> out.setSafe(row, microseconds(type.getLong(block, row)));
      case BaseVariableWidthVector out ->
          row -> {
            Slice value = type.getSlice(block, row);
            out.setSafe(row, value.byteArray(), value.byteArrayOffset(), value.length());
          };
      case MapVector out -> map(out, (MapType) type, ColumnarMap.toColumnarMap(block));
      case ListVector out -> array(out, (ArrayType) type, ColumnarArray.toColumnarArray(block));
      case StructVector out -> row(out, (RowType) type, RowBlock.getRowFieldsFromBlock(block));
      default -> throw new IllegalArgumentException("Unexpected vector " + vector.getField());
    };
  }

  private IntConsumer nanoseconds(TimeStampVector vector, IntFunction<Instant> values) {
    return row -> {
      Instant value = values.apply(row);
      try {
        vector.setSafe(row, Duration.ofSeconds(value.getEpochSecond(), value.getNano()).toNanos());
      } catch (ArithmeticException e) {
        throw new TrinoException(
            NUMERIC_VALUE_OUT_OF_RANGE,
            "Column %s cannot hold %s: its nanoseconds reach from 1677-09-21 to 2262-04-11"
                .formatted(column, value),
            e);
      }
    };
  }

  private static IntConsumer times(FieldVector vector, TimeType type, Block block) {
    long unit = Times.picosecondsPerUnit(type);
    IntToLongFunction count = row -> type.getLong(block, row) / unit;
    return switch (vector) {
      case TimeSecVector out -> row -> out.setSafe(row, (int) count.applyAsLong(row));
      case TimeMilliVector out -> row -> out.setSafe(row, (int) count.applyAsLong(row));
      case TimeMicroVector out -> row -> out.setSafe(row, count.applyAsLong(row));
      default -> row -> ((TimeNanoVector) vector).setSafe(row, count.applyAsLong(row));
    };
  }

  private long microseconds(long milliseconds) {
    try {
      return Math.multiplyExact(milliseconds, MICROSECONDS_PER_MILLISECOND);
    } catch (ArithmeticException e) {
      throw new TrinoException(
          NUMERIC_VALUE_OUT_OF_RANGE,
          "Column " + column + " cannot hold an interval of " + milliseconds + " milliseconds",
          e);
    }
  }

  private IntConsumer map(MapVector vector, MapType type, ColumnarMap maps) {
    var entries = (StructVector) vector.getDataVector();
    copy(entries.getChildrenFromFields().get(0), type.getKeyType(), maps.getKeysBlock());
    copy(entries.getChildrenFromFields().get(1), type.getValueType(), maps.getValuesBlock());
    for (int entry = 0; entry < maps.getKeysBlock().getPositionCount(); entry++) {
      entries.setIndexDefined(entry);
    }
    return lengths(vector, maps::getEntryCount);
  }

  private IntConsumer array(ListVector vector, ArrayType type, ColumnarArray arrays) {
    copy(vector.getDataVector(), type.getElementType(), arrays.getElementsBlock());
    return lengths(vector, arrays::getLength);
  }

  private static IntConsumer lengths(ListVector vector, IntUnaryOperator length) {
    return row -> {
      vector.startNewValue(row);
      vector.endValue(row, length.applyAsInt(row));
    };
  }

  private IntConsumer row(StructVector vector, RowType type, List<Block> fields) {
    List<FieldVector> children = vector.getChildrenFromFields();
    for (int i = 0; i < fields.size(); i++) {
      copy(children.get(i), type.getFields().get(i).getType(), fields.get(i));
    }
    return vector::setIndexDefined;
  }
}
