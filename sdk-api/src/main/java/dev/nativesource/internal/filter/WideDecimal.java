package dev.nativesource.internal.filter;

import dev.nativesource.internal.binding.Domain;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.spi.ArrayData;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import org.apache.arrow.memory.util.MemoryUtil;
import org.jspecify.annotations.Nullable;

/** An exact number in 128 bits: a constant, or a cursor over integers, decimals or times. */
final class WideDecimal implements Comparable<WideDecimal> {
  /** Beyond any decimal, yet within 128 bits. */
  private static final BigInteger BOUND = BigInteger.TEN.pow(ColumnType.Decimal.MAX_PRECISION);

  private final @Nullable BigDecimal constant;
  private final @Nullable Keys integers;
  private final long[] integer = new long[1];
  private final long address;
  private final long unit;
  private final int scale;

  /** Whether a constant has more digits than the scale, so that it lies just above the words. */
  private final boolean roundedDown;

  private long high;
  private long low;

  WideDecimal(BigDecimal value, int scale) {
    BigDecimal floor = value.setScale(scale, RoundingMode.FLOOR);
    BigInteger unscaled = floor.unscaledValue().min(BOUND).max(BOUND.negate());
    this.scale = scale;
    constant = value;
    integers = null;
    address = 0;
    unit = 1;
    roundedDown = floor.compareTo(value) != 0;
    high = unscaled.shiftRight(64).longValue();
    low = unscaled.longValue();
  }

  WideDecimal(ArrayData array, ColumnType type) {
    constant = null;
    address = array.address(0);
    unit = unitOf(type);
    integers = type instanceof ColumnType.Decimal ? null : Keys.integers(address, type);
    scale = Decimals.scaleOf(type);
    roundedDown = false;
  }

  /** Returns the factor that turns a date into microseconds, and leaves other numbers alone. */
  static long unitOf(ColumnType type) {
    return type.equals(ColumnType.DATE) ? Domain.MICROSECONDS_PER_DAY : 1;
  }

  void moveTo(int row) {
    if (integers != null) {
      integers.read(row, 1, integer);
      low = integer[0] * unit;
      high = Math.multiplyHigh(integer[0], unit);
    } else if (constant == null) {
      low = MemoryUtil.getLong(address + 16L * row);
      high = MemoryUtil.getLong(address + 16L * row + 8);
    }
  }

  @Override
  public int compareTo(WideDecimal other) {
    if (scale != other.scale) {
      return toBigDecimal().compareTo(other.toBigDecimal());
    }
    if (high != other.high) {
      return Long.compare(high, other.high);
    }
    return low != other.low
        ? Long.compareUnsigned(low, other.low)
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
    return constant != null ? constant : Decimals.of(high, low, scale);
  }
}
