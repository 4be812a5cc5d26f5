package dev.nativesource.internal.filter;

import dev.nativesource.schema.ColumnType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.stream.DoubleStream;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Arithmetic on exact numbers, held as an unscaled integer in a high and a low word. */
final class Decimals {
  /** The powers of ten that a double holds exactly. */
  private static final double[] POWERS = DoubleStream.iterate(1, p -> p * 10).limit(23).toArray();

  private static final long EXACT_IN_DOUBLE = 1L << 53;
  private static final int DIGITS_IN_LONG = 18;

  private Decimals() {}

  static int scaleOf(ColumnType type) {
    return type.arrowType() instanceof ArrowType.Decimal decimal ? decimal.getScale() : 0;
  }

  static boolean isWide(ColumnType type) {
    return type instanceof ColumnType.Decimal decimal && decimal.precision() > DIGITS_IN_LONG;
  }

  static boolean has256Bits(ColumnType type) {
    return type.kind() == ColumnType.Kind.ARROW && type.arrowType() instanceof ArrowType.Decimal;
  }

  static BigDecimal read256Bits(long address, int row, int scale) {
    ByteBuffer bigEndian = ByteBuffer.allocate(32);
    for (int word = 3; word >= 0; word--) {
      bigEndian.putLong(MemoryUtil.getLong(address + 32L * row + 8L * word));
    }
    return new BigDecimal(new BigInteger(bigEndian.array()), scale);
  }

  /** Returns whether a constant is whole at this scale, and clear of the keys that saturate. */
  static boolean isKey(Number constant, int scale) {
    BigDecimal unscaled = of(constant).movePointRight(scale);
    long key = unscaled.longValue();
    return key != Long.MIN_VALUE
        && key != Long.MAX_VALUE
        && unscaled.compareTo(BigDecimal.valueOf(key)) == 0;
  }

  static BigDecimal of(Number exact) {
    return exact instanceof BigDecimal decimal ? decimal : BigDecimal.valueOf(exact.longValue());
  }

  static BigDecimal of(long high, long low, int scale) {
    return high == low >> 63
        ? BigDecimal.valueOf(low, scale)
        : new BigDecimal(
            new BigInteger(ByteBuffer.allocate(16).putLong(high).putLong(low).array()), scale);
  }

  static double toDouble(long high, long low, int scale) {
    // Dividing two exact doubles rounds once, so it agrees with BigDecimal.
    return high == low >> 63
            && -EXACT_IN_DOUBLE < low
            && low < EXACT_IN_DOUBLE
            && scale < POWERS.length
        ? low / POWERS[scale]
        : of(high, low, scale).doubleValue();
  }
}
