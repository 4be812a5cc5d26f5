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
  private static final long NO_NULLS = 0;
  private static final long ONLY_NULLS = -1;

  /** The column's name, after those of the columns that hold it. */
  final String path;

  private final FieldVector vector;

  /** The address of the bitmap, or {@link #NO_NULLS} or {@link #ONLY_NULLS}. */
  private final long validity;

  View(String path, DataType type, FieldVector vector) {
    super(type);
    this.path = path;
    this.vector = vector;
    validity = vector instanceof NullVector ? ONLY_NULLS : bitmapWithNulls(vector);
  }

  /** Arrow would count all the nulls, and check its buffer for each word. */
  private static long bitmapWithNulls(FieldVector vector) {
    long bitmap = vector.getValidityBuffer().memoryAddress();
    int rows = vector.getValueCount();
    int row = 0;
    while (rows - row >= Long.SIZE && Platform.getLong(null, bitmap + (row >>> 3)) == -1) {
      row += Long.SIZE;
    }
    while (row < rows && bit(bitmap, row)) {
      row++;
    }
    return row < rows ? bitmap : NO_NULLS;
  }

  static boolean bit(long address, int index) {
    return bitValue(address, index) != 0;
  }

  static int bitValue(long address, int index) {
    return (Platform.getByte(null, address + (index >>> 3)) >>> (index & 7)) & 1;
  }

  /** Final, so that the compiler can inline it in code that sees several kinds of view. */
  @Override
  public final boolean isNullAt(int row) {
    return validity > 0 ? !bit(validity, row) : validity == ONLY_NULLS;
  }

  /** Returns 1 for a null and 0 for a value, in a column of any type but the null type. */
  final int nullBit(int row) {
    return validity == NO_NULLS ? 0 : 1 - bitValue(validity, row);
  }

  @Override
  public boolean hasNull() {
    return validity != NO_NULLS;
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
