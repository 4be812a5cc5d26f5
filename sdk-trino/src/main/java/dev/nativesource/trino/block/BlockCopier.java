package dev.nativesource.trino.block;

import static io.trino.spi.StandardErrorCode.NUMERIC_VALUE_OUT_OF_RANGE;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_MILLISECOND;
import static io.trino.spi.type.Timestamps.PICOSECONDS_PER_DAY;

import io.airlift.slice.Slices;
import io.trino.spi.TrinoException;
import io.trino.spi.block.ArrayBlock;
import io.trino.spi.block.Bitmap;
import io.trino.spi.block.Block;
import io.trino.spi.block.ByteArrayBlock;
import io.trino.spi.block.Fixed12Block;
import io.trino.spi.block.Int128ArrayBlock;
import io.trino.spi.block.IntArrayBlock;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.block.RowBlock;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.block.ShortArrayBlock;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.BigintType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Decimals;
import io.trino.spi.type.Int128;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.TimeType;
import io.trino.spi.type.Type;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.DurationVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.TimeStampMicroTZVector;
import org.apache.arrow.vector.TimeStampNanoTZVector;
import org.apache.arrow.vector.TimeStampNanoVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.MapVector;
import org.apache.arrow.vector.complex.StructVector;

/** Copies the vectors of one column to blocks, a whole buffer at once where the layouts agree. */
public final class BlockCopier {
  private final String column;

  private BlockCopier(String column) {
    this.column = column;
  }

  /**
   * Copies a range of a vector, or of the field that these names lead to within its structs. That
   * has the Arrow type that readers give for this type, or is a narrower integer for a bigint.
   */
  public static Block copy(
      Type type, FieldVector vector, List<String> fields, int start, int count) {
    RowRange rows = RowRange.all(start, count);
    FieldVector values = vector;
    for (String field : fields) {
      rows = rows.validIn(values);
      values = ((StructVector) values).getChild(field);
    }
    return new BlockCopier(vector.getName()).copy(type, values, rows);
  }

  private Block copy(Type type, FieldVector vector, RowRange range) {
    if (range.count == 0) {
      return type.createBlockBuilder(null, 0).build();
    }
    if (vector instanceof NullVector) {
      return RunLengthEncodedBlock.create(type, null, range.count);
    }
    RowRange rows = range.validIn(vector);
    return switch (vector) {
      case BitVector _ -> booleans(vector.getDataBuffer(), rows);
      case DecimalVector _ -> decimals((DecimalType) type, vector.getDataBuffer(), rows);
      case TimeStampMicroTZVector _ -> instants(vector.getDataBuffer(), rows);
      case TimeStampNanoTZVector _ ->
          nanoseconds(vector.getDataBuffer(), rows, Times::encodeInstantNanoseconds);
      case TimeStampNanoVector _ ->
          nanoseconds(vector.getDataBuffer(), rows, Times::encodeLocalNanoseconds);
      case BaseFixedWidthVector fixed when type instanceof TimeType time ->
          times(time, fixed, rows);
      case FixedSizeBinaryVector _ -> uuids(vector.getDataBuffer(), rows);
      case DurationVector _ -> durations(vector.getDataBuffer(), rows);
      case BaseFixedWidthVector fixed
          when type instanceof BigintType && fixed.getTypeWidth() < Long.BYTES ->
          widened(fixed.getDataBuffer(), fixed.getTypeWidth(), rows);
      case BaseFixedWidthVector fixed -> asItIs(fixed.getDataBuffer(), fixed.getTypeWidth(), rows);
      case BaseVariableWidthVector _ -> bytes(vector, rows);
      case MapVector map -> map((MapType) type, map, rows);
      case ListVector list -> array((ArrayType) type, list, rows);
      case StructVector struct -> row((RowType) type, struct, rows);
      default -> throw new IllegalArgumentException("Unexpected vector " + vector.getField());
    };
  }

  private static Block asItIs(ArrowBuf data, int width, RowRange rows) {
    return switch (width) {
      case Byte.BYTES -> {
        byte[] values = new byte[rows.count];
        data.getBytes(rows.start, values);
        yield new ByteArrayBlock(rows.count, rows.valid, values);
      }
      case Short.BYTES -> {
        short[] values = new short[rows.count];
        rows.view(data, width).asShortBuffer().get(values);
        yield new ShortArrayBlock(rows.count, rows.valid, values);
      }
      case Integer.BYTES -> {
        int[] values = new int[rows.count];
        rows.view(data, width).asIntBuffer().get(values);
        yield new IntArrayBlock(rows.count, rows.valid, values);
      }
      default -> new LongArrayBlock(rows.count, rows.valid, longs(data, rows));
    };
  }

  private static Block widened(ArrowBuf data, int width, RowRange rows) {
    ByteBuffer narrow = rows.view(data, width);
    long[] values = new long[rows.count];
    for (int row = 0; row < values.length; row++) {
      values[row] =
          switch (width) {
            case Byte.BYTES -> narrow.get(row);
            case Short.BYTES -> narrow.getShort(row * Short.BYTES);
            default -> narrow.getInt(row * Integer.BYTES);
          };
    }
    return new LongArrayBlock(rows.count, rows.valid, values);
  }

  private static long[] longs(ArrowBuf data, RowRange rows) {
    long[] values = new long[rows.count];
    rows.view(data, Long.BYTES).asLongBuffer().get(values);
    return values;
  }

  private static Block booleans(ArrowBuf data, RowRange rows) {
    long[] bits = rows.bits(data);
    byte[] values = new byte[rows.count];
    for (int row = 0; row < values.length; row++) {
      values[row] = (byte) (Bitmap.isSet(bits, 0, row) ? 1 : 0);
    }
    return new ByteArrayBlock(rows.count, rows.valid, values);
  }

  /** Arrow has the low half of a decimal first. Trino has it last, or alone up to 18 digits. */
  private Block decimals(DecimalType type, ArrowBuf data, RowRange rows) {
    LongBuffer halves = rows.view(data, DecimalVector.TYPE_WIDTH).asLongBuffer();
    if (type.isShort()) {
      long bound = Decimals.longTenToNth(type.getPrecision());
      long[] values = new long[rows.count];
      for (int row = 0; row < values.length; row++) {
        long low = halves.get(2 * row);
        boolean fits = -bound < low && low < bound && halves.get(2 * row + 1) == low >> 63;
        if (!fits && rows.isValid(row)) {
          throw tooManyDigits(type);
        }
        values[row] = low;
      }
      return new LongArrayBlock(rows.count, rows.valid, values);
    }
    Int128 above = Int128.valueOf(Decimals.bigIntegerTenToNth(type.getPrecision()));
    Int128 below = Int128.valueOf(above.toBigInteger().negate());
    long[] values = new long[2 * rows.count];
    for (int row = 0; row < rows.count; row++) {
      long low = halves.get(2 * row);
      long high = halves.get(2 * row + 1);
      boolean fits =
          Int128.compare(high, low, above.getHigh(), above.getLow()) < 0
              && Int128.compare(high, low, below.getHigh(), below.getLow()) > 0;
      if (!fits && rows.isValid(row)) {
        throw tooManyDigits(type);
      }
      values[2 * row] = high;
      values[2 * row + 1] = low;
    }
    return new Int128ArrayBlock(rows.count, rows.valid, values);
  }

  private TrinoException tooManyDigits(DecimalType type) {
    return unfit("a value with more digits than " + type.getDisplayName());
  }

  private Block instants(ArrowBuf data, RowRange rows) {
    long[] microseconds = longs(data, rows);
    int[] values = new int[3 * rows.count];
    for (int row = 0; row < rows.count; row++) {
      if (rows.isValid(row)) {
        try {
          Times.encodeInstantMicroseconds(microseconds[row], values, row);
        } catch (IllegalArgumentException _) {
          throw unfit("a timestamp " + microseconds[row] + " microseconds from 1970");
        }
      }
    }
    return new Fixed12Block(rows.count, rows.valid, values);
  }

  private interface Fixed12Encoder {
    void encode(long count, int[] values, int position);
  }

  /** Trino holds any 64 bits of nanoseconds, so it does not matter what lies under a null. */
  private static Block nanoseconds(ArrowBuf data, RowRange rows, Fixed12Encoder encoder) {
    long[] counts = longs(data, rows);
    int[] values = new int[3 * rows.count];
    for (int row = 0; row < rows.count; row++) {
      encoder.encode(counts[row], values, row);
    }
    return new Fixed12Block(rows.count, rows.valid, values);
  }

  private Block times(TimeType type, BaseFixedWidthVector vector, RowRange rows) {
    long unit = Times.picosecondsPerUnit(type);
    long unitsPerDay = PICOSECONDS_PER_DAY / unit;
    int width = vector.getTypeWidth();
    ByteBuffer counts = rows.view(vector.getDataBuffer(), width);
    long[] values = new long[rows.count];
    for (int row = 0; row < values.length; row++) {
      long count = width == Long.BYTES ? counts.getLong() : counts.getInt();
      if ((count < 0 || count >= unitsPerDay) && rows.isValid(row)) {
        String seconds = BigDecimal.valueOf(count, type.getPrecision()).toPlainString();
        throw unfit("a time " + seconds + " seconds from midnight");
      }
      values[row] = count * unit;
    }
    return new LongArrayBlock(rows.count, rows.valid, values);
  }

  /** Trino keeps the bytes of a UUID in Arrow's order, as two little-endian longs. */
  private static Block uuids(ArrowBuf data, RowRange rows) {
    long[] values = new long[2 * rows.count];
    rows.view(data, Int128ArrayBlock.INT128_BYTES).asLongBuffer().get(values);
    return new Int128ArrayBlock(rows.count, rows.valid, values);
  }

  private Block durations(ArrowBuf data, RowRange rows) {
    long[] values = longs(data, rows);
    for (int row = 0; row < values.length; row++) {
      if (values[row] % MICROSECONDS_PER_MILLISECOND != 0 && rows.isValid(row)) {
        throw unfit("an interval of " + values[row] + " microseconds");
      }
      values[row] /= MICROSECONDS_PER_MILLISECOND;
    }
    return new LongArrayBlock(rows.count, rows.valid, values);
  }

  private TrinoException unfit(String value) {
    return new TrinoException(
        NUMERIC_VALUE_OUT_OF_RANGE,
        "Column " + column + " has " + value + ", which Trino cannot hold");
  }

  private static Block bytes(FieldVector vector, RowRange rows) {
    int[] offsets = rows.offsets(vector.getOffsetBuffer());
    RowRange span = rows.children(offsets);
    byte[] bytes = new byte[span.count];
    vector.getDataBuffer().getBytes(span.start, bytes);
    if (span.valid.isPresent()) {
      for (int from = 0, to = 0; from < bytes.length; from++) {
        if (span.isValid(from)) {
          bytes[to++] = bytes[from];
        }
      }
    }
    rows.compact(offsets, span);
    return new VariableWidthBlock(rows.count, Slices.wrappedBuffer(bytes), offsets, rows.valid);
  }

  private Block array(ArrayType type, ListVector vector, RowRange rows) {
    int[] offsets = rows.offsets(vector.getOffsetBuffer());
    RowRange span = rows.children(offsets);
    rows.compact(offsets, span);
    return ArrayBlock.fromElementBlock(
        rows.count,
        rows.valid,
        offsets,
        elements(type.getElementType(), vector.getDataVector(), span));
  }

  private Block map(MapType type, MapVector vector, RowRange rows) {
    int[] offsets = rows.offsets(vector.getOffsetBuffer());
    RowRange span = rows.children(offsets);
    rows.compact(offsets, span);
    List<FieldVector> entry = vector.getDataVector().getChildrenFromFields();
    return type.createBlockFromKeyValue(
        rows.valid,
        offsets,
        elements(type.getKeyType(), entry.get(0), span),
        elements(type.getValueType(), entry.get(1), span));
  }

  private Block elements(Type type, FieldVector vector, RowRange span) {
    Block elements = copy(type, vector, span);
    if (span.valid.isEmpty()) {
      return elements;
    }
    int[] used = IntStream.range(0, span.count).filter(span::isValid).toArray();
    return elements.copyPositions(used, 0, used.length);
  }

  private Block row(RowType type, StructVector vector, RowRange rows) {
    List<FieldVector> children = vector.getChildrenFromFields();
    var fields = new Block[children.size()];
    for (int i = 0; i < fields.length; i++) {
      fields[i] = copy(type.getFields().get(i).getType(), children.get(i), rows);
    }
    return RowBlock.fromNotNullSuppressedFieldBlocks(rows.count, rows.valid, fields);
  }
}
