package dev.nativesource.flink.row;

import static java.util.Objects.requireNonNull;

import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.columnar.vector.ByteColumnVector;
import org.apache.flink.table.data.columnar.vector.DecimalColumnVector;
import org.apache.flink.table.data.columnar.vector.DoubleColumnVector;
import org.apache.flink.table.data.columnar.vector.IntColumnVector;
import org.apache.flink.table.data.columnar.vector.LongColumnVector;
import org.apache.flink.table.data.columnar.vector.ShortColumnVector;
import org.apache.flink.table.types.logical.DecimalType;

/**
 * A library's partial sums, as Flink would have added them. An integer is the low bits of the exact
 * sum, which is what wrapping additions give in any order.
 *
 * @param sums decimals of 38 digits, or doubles
 * @param zeroIfEmpty whether a sum of no values is 0, and not null
 */
public record SumColumnVector(HeapColumnVector sums, boolean zeroIfEmpty)
    implements ByteColumnVector,
        ShortColumnVector,
        IntColumnVector,
        LongColumnVector,
        DoubleColumnVector,
        DecimalColumnVector {
  @Override
  public boolean isNullAt(int i) {
    return !zeroIfEmpty && sums.isNullAt(i);
  }

  @Override
  public byte getByte(int i) {
    return (byte) getLong(i);
  }

  @Override
  public short getShort(int i) {
    return (short) getLong(i);
  }

  @Override
  public int getInt(int i) {
    return (int) getLong(i);
  }

  @Override
  public long getLong(int i) {
    return getDecimal(i, DecimalType.MAX_PRECISION, 0).toBigDecimal().longValue();
  }

  @Override
  public double getDouble(int i) {
    return sums.isNullAt(i) ? 0 : sums.getDouble(i);
  }

  @Override
  public DecimalData getDecimal(int i, int precision, int scale) {
    return sums.isNullAt(i)
        ? requireNonNull(DecimalData.zero(precision, scale))
        : sums.getDecimal(i, precision, scale);
  }
}
