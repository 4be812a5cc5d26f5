package dev.nativesource.spark.vector;

import dev.nativesource.spark.error.NativeSparkException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/** Booleans, numbers, dates, timestamps and ANSI intervals. */
final class FixedWidthView extends View {
  private final long values;

  /** The bytes of a value, or 0 for a boolean. */
  private final int width;

  /** The least unscaled value with too many digits, for a decimal that a long holds. */
  private final long bound;

  FixedWidthView(String path, DataType type, FieldVector vector) {
    super(path, type, vector);
    values = vector.getDataBuffer().memoryAddress();
    width = ((BaseFixedWidthVector) vector).getTypeWidth();
    bound =
        type instanceof DecimalType decimal
            ? BigInteger.TEN.pow(decimal.precision()).longValue()
            : 0;
  }

  /** Returns a value as the word of an UnsafeRow, if it fits one. For a null it is arbitrary. */
  long word(int row) {
    return switch (width) {
      case Long.BYTES -> getLong(row);
      case Integer.BYTES -> Integer.toUnsignedLong(getInt(row));
      case Short.BYTES -> Short.toUnsignedLong(getShort(row));
      case Byte.BYTES -> Byte.toUnsignedLong(getByte(row));
      case 0 -> bitValue(values, row);
      default -> {
        var decimal = (DecimalType) type;
        Decimal value = getDecimal(row, decimal.precision(), decimal.scale());
        yield value == null ? 0 : value.toUnscaledLong();
      }
    };
  }

  @Override
  public boolean getBoolean(int row) {
    return bit(values, row);
  }

  @Override
  public byte getByte(int row) {
    return Platform.getByte(null, values + row);
  }

  @Override
  public short getShort(int row) {
    return Platform.getShort(null, values + 2L * row);
  }

  @Override
  public int getInt(int row) {
    return Platform.getInt(null, values + 4L * row);
  }

  @Override
  public long getLong(int row) {
    return Platform.getLong(null, values + 8L * row);
  }

  @Override
  public float getFloat(int row) {
    return Platform.getFloat(null, values + 4L * row);
  }

  @Override
  public double getDouble(int row) {
    return Platform.getDouble(null, values + 8L * row);
  }

  @Override
  public @Nullable Decimal getDecimal(int row, int precision, int scale) {
    if (isNullAt(row)) {
      return null;
    }
    long low = Platform.getLong(null, values + 16L * row);
    long high = Platform.getLong(null, values + 16L * row + 8);
    if (precision <= Decimal.MAX_LONG_DIGITS()
        && high == low >> 63
        && low < bound
        && low > -bound) {
      return Decimal.createUnsafe(low, precision, scale);
    }
    return wideDecimal(high, low, precision, scale);
  }

  private Decimal wideDecimal(long high, long low, int precision, int scale) {
    BigDecimal value =
        high == low >> 63
            ? BigDecimal.valueOf(low, scale)
            : new BigDecimal(
                new BigInteger(ByteBuffer.allocate(16).putLong(high).putLong(low).array()), scale);
    if (value.precision() > precision) {
      throw NativeSparkException.raise(
          "The value %s in column %s does not fit %s"
              .formatted(value.toPlainString(), path, type.simpleString()));
    }
    return Decimal.apply(value, precision, scale);
  }
}
