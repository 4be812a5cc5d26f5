package dev.nativesource.spi;

import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.jspecify.annotations.Nullable;

/**
 * An Arrow array as plain buffers, which a {@link BatchMemory} owns. Its type is known from
 * elsewhere.
 *
 * <p>It is never a slice: it starts at element 0 of its buffers, its offsets start at 0, and each
 * child is exactly as long as it needs, except the child of a list view. Each buffer's capacity is
 * its true size. Offsets between the first and the last, views and dictionary indices are
 * unchecked.
 *
 * @param validity null when no value is null, and for the null type, where all are
 * @param buffers the buffers that follow the validity in Arrow's layout of the type
 * @param dictionary the values, when {@code buffers} holds indices
 */
public record ArrayData(
    int length,
    int nullCount,
    @Nullable ArrowBuf validity,
    List<ArrowBuf> buffers,
    List<ArrayData> children,
    @Nullable ArrayData dictionary) {

  /** Returns an array of the null type. */
  public static ArrayData nulls(int length) {
    return new ArrayData(length, length, null, List.of(), List.of(), null);
  }

  /** Returns an array without a dictionary, and counts its nulls. */
  public static ArrayData of(
      int length, ArrowBuf validity, List<ArrowBuf> buffers, List<ArrayData> children) {
    int nulls = Bitmaps.countClear(validity.memoryAddress(), length);
    return new ArrayData(length, nulls, nulls == 0 ? null : validity, buffers, children, null);
  }

  public ArrowBuf buffer(int index) {
    return buffers.get(index);
  }

  /** Returns the address of a buffer. */
  public long address(int index) {
    return buffers.get(index).memoryAddress();
  }

  public ArrayData child(int index) {
    return children.get(index);
  }

  /** Returns whether a row is null. The row is not checked against the length. */
  public boolean isNull(int row) {
    return validity == null ? nullCount != 0 : !Bitmaps.get(validity.memoryAddress(), row);
  }

  /** Returns an array with the same nulls and other contents. */
  public ArrayData with(List<ArrowBuf> buffers, List<ArrayData> children) {
    return new ArrayData(length, nullCount, validity, buffers, children, null);
  }
}
