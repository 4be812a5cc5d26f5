package dev.nativesource.spark.replace;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;

/** A column without its first rows. It owns nothing. */
final class ShiftedVector extends ColumnVector {
  private final ColumnVector whole;
  private final int first;
  private final int rows;

  private ShiftedVector(ColumnVector whole, int first, int rows) {
    super(whole.dataType());
    this.whole = whole;
    this.first = first;
    this.rows = rows;
  }

  static ColumnarBatch drop(ColumnarBatch batch, int count) {
    int rows = batch.numRows() - count;
    var columns = new ColumnVector[batch.numCols()];
    Arrays.setAll(columns, i -> new ShiftedVector(batch.column(i), count, rows));
    return new ColumnarBatch(columns, rows);
  }

  @Override
  public void close() {}

  @Override
  public boolean hasNull() {
    return IntStream.range(0, rows).anyMatch(this::isNullAt);
  }

  @Override
  public int numNulls() {
    return (int) IntStream.range(0, rows).filter(this::isNullAt).count();
  }

  @Override
  public boolean isNullAt(int row) {
    return whole.isNullAt(first + row);
  }

  @Override
  public boolean getBoolean(int row) {
    return whole.getBoolean(first + row);
  }

  @Override
  public byte getByte(int row) {
    return whole.getByte(first + row);
  }

  @Override
  public short getShort(int row) {
    return whole.getShort(first + row);
  }

  @Override
  public int getInt(int row) {
    return whole.getInt(first + row);
  }

  @Override
  public long getLong(int row) {
    return whole.getLong(first + row);
  }

  @Override
  public float getFloat(int row) {
    return whole.getFloat(first + row);
  }

  @Override
  public double getDouble(int row) {
    return whole.getDouble(first + row);
  }

  @Override
  public UTF8String getUTF8String(int row) {
    return whole.getUTF8String(first + row);
  }

  @Override
  public byte[] getBinary(int row) {
    return whole.getBinary(first + row);
  }

  @Override
  public ColumnarArray getArray(int row) {
    return whole.getArray(first + row);
  }

  @Override
  public ColumnarMap getMap(int row) {
    return whole.getMap(first + row);
  }

  @Override
  public Decimal getDecimal(int row, int precision, int scale) {
    return whole.getDecimal(first + row, precision, scale);
  }

  /** Spark reaches the fields of a struct this way, and the elements of an array by the array. */
  @Override
  public ColumnVector getChild(int ordinal) {
    return new ShiftedVector(whole.getChild(ordinal), first, rows);
  }
}
