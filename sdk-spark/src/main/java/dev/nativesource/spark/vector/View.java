package dev.nativesource.spark.vector;

import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.NullVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * The nulls of a column, and a refusal for each getter that a subclass does not have.
 *
 * <p>Arrow's getters check bounds, a reference count and the validity again for every value. Spark
 * has the row count and asks for nulls itself, so these are single loads.
 */
abstract class View extends ColumnVector {
  /** The column's name, after those of the columns that hold it. */
  final String path;

  private final FieldVector vector;
  private final boolean hasNull;
  private final long validity;

  View(String path, DataType type, FieldVector vector) {
    super(type);
    this.path = path;
    this.vector = vector;
    hasNull = vector instanceof NullVector || vector.getNullCount() > 0;
    validity = vector instanceof NullVector ? 0 : vector.getValidityBuffer().memoryAddress();
  }

  static boolean bit(long address, int index) {
    return (Platform.getByte(null, address + (index >>> 3)) & (1 << (index & 7))) != 0;
  }

  /** Final, so that the compiler can inline it in code that sees several kinds of view. */
  @Override
  public final boolean isNullAt(int row) {
    return hasNull && (validity == 0 || !bit(validity, row));
  }

  /** Returns 1 for a null and 0 for a value, in a column of any type but the null type. */
  final int nullBit(int row) {
    return hasNull ? ~Platform.getByte(null, validity + (row >>> 3)) >>> (row & 7) & 1 : 0;
  }

  @Override
  public boolean hasNull() {
    return hasNull;
  }

  @Override
  public int numNulls() {
    return vector.getNullCount();
  }

  /** Spark closes each batch, but the reader owns the memory and refills the vectors. */
  @Override
  public void close() {}

  @Override
  public boolean getBoolean(int row) {
    throw wrongType();
  }

  @Override
  public byte getByte(int row) {
    throw wrongType();
  }

  @Override
  public short getShort(int row) {
    throw wrongType();
  }

  @Override
  public int getInt(int row) {
    throw wrongType();
  }

  @Override
  public long getLong(int row) {
    throw wrongType();
  }

  @Override
  public float getFloat(int row) {
    throw wrongType();
  }

  @Override
  public double getDouble(int row) {
    throw wrongType();
  }

  @Override
  public @Nullable Decimal getDecimal(int row, int precision, int scale) {
    throw wrongType();
  }

  @Override
  public @Nullable UTF8String getUTF8String(int row) {
    throw wrongType();
  }

  @Override
  public byte @Nullable [] getBinary(int row) {
    throw wrongType();
  }

  @Override
  public @Nullable ColumnarArray getArray(int row) {
    throw wrongType();
  }

  @Override
  public @Nullable ColumnarMap getMap(int row) {
    throw wrongType();
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    throw wrongType();
  }

  /** Returns what this is a view of. */
  ArrowColumn arrow() {
    return new ArrowColumn(vector, null);
  }

  private UnsupportedOperationException wrongType() {
    return new UnsupportedOperationException(
        "Column " + path + " has the type " + type.simpleString());
  }

  /** The null type, which has no buffers. */
  static final class Nulls extends View {
    Nulls(String path, DataType type, FieldVector vector) {
      super(path, type, vector);
    }
  }
}
