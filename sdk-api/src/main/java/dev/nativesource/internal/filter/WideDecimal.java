package dev.nativesource.internal.filter;

import dev.nativesource.internal.binding.TimeUnits;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.spi.ArrayData;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/**
 * An exact number in 128 bits: a constant, or a cursor over integers, decimals or times. A number
 * that those bits cannot hold is kept beside them, and decides where they tie.
 */
final class WideDecimal implements Comparable<WideDecimal> {
  /** Beyond any decimal of 128 bits, yet within them. */
  private static final BigInteger BOUND = BigInteger.TEN.pow(ColumnType.Decimal.MAX_PRECISION);

  private final @Nullable Keys integers;
  private final long[] integer = new long[1];
  private final long address;
  private final long unit;
  private final int scale;
  private final boolean has256Bits;

  /** The value of a constant, or of a row of 256 bits. */
  private @Nullable BigDecimal exact;

  /** Whether the value has more digits than the scale, so that it lies just above the words. */
  private boolean roundedDown;

  private long high;
  private long low;

  WideDecimal(BigDecimal value, int scale) {
    this.scale = scale;
    integers = null;
    address = 0;
    unit = 1;
    has256Bits = false;
    set(value);
  }

  WideDecimal(ArrayData array, ColumnType type) {
    address = array.address(0);
    unit = TimeUnits.nanosecondsIn(type);
    integers = type.arrowType() instanceof ArrowType.Decimal ? null : Keys.integers(address, type);
    scale = Decimals.scaleOf(type);
    has256Bits = Decimals.has256Bits(type);
  }

  void moveTo(int row) {
    if (integers != null) {
      integers.read(row, 1, integer);
      low = integer[0] * unit;
      high = Math.multiplyHigh(integer[0], unit);
    } else if (has256Bits) {
      set(Decimals.read256Bits(address, row, scale));
    } else if (exact == null) {
      low = MemoryUtil.getLong(address + 16L * row);
      high = MemoryUtil.getLong(address + 16L * row + 8);
    }
  }

  private void set(BigDecimal value) {
    BigDecimal floor = value.setScale(scale, RoundingMode.FLOOR);
    BigInteger unscaled = floor.unscaledValue().min(BOUND).max(BOUND.negate());
    exact = value;
    roundedDown = floor.compareTo(value) != 0;
    high = unscaled.shiftRight(64).longValue();
    low = unscaled.longValue();
  }

  @Override
  public int compareTo(WideDecimal other) {
    if (scale != other.scale) {
      return toBigDecimal().compareTo(other.toBigDecimal());
    }
    if (high != other.high) {
      return Long.compare(high, other.high);
    }
    if (low != other.low) {
      return Long.compareUnsigned(low, other.low);
    }
    return exact != null && other.exact != null
        ? exact.compareTo(other.exact)
        : Boolean.compare(roundedDown, other.roundedDown);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof WideDecimal that && scale == that.scale && compareTo(that) == 0;
  }

  @Override
  public int hashCode() {
    return Long.hashCode((high * 31 + low) * 0x9E37_79B9_7F4A_7C15L);
  }

  private BigDecimal toBigDecimal() {
    return exact != null ? exact : Decimals.of(high, low, scale);
  }
}
