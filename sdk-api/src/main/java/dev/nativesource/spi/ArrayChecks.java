package dev.nativesource.spi;

import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.util.MemoryUtil;

/**
 * Checks that no reader of an array can leave its buffers. Each method looks at one array and not
 * inside its children, and throws a {@link Fault}. The levels build on each other:
 *
 * <ol>
 *   <li>{@link #checkSizes} takes constant time.
 *   <li>{@link #checkBounds} reads each offset and view.
 *   <li>The runtime's {@code FullChecks} read each value.
 * </ol>
 *
 * <p>Code that follows only some offsets or views checks those with {@link #checkRange} and {@link
 * #addressOfView}, as it goes.
 */
public final class ArrayChecks {
  /** The most bytes that a string or binary view holds itself. */
  public static final int LONGEST_INLINE_VIEW = 12;

  private static final long BOTH_SIGNS = 0x8000_0000_8000_0000L;

  /** How a buffer or a child must compare with what its array needs. */
  public enum Fit {
    EXACTLY,
    AT_LEAST;

    private void check(Layout layout, String what, long needed, long found) {
      if (this == EXACTLY ? found != needed : found < needed) {
        throw Fault.inColumn(
            layout.path(), what + (this == EXACTLY ? " of " : " of at least ") + needed, found);
      }
    }
  }

  private ArrayChecks() {}

  /** Counts the nulls in a validity buffer, after checking its size. */
  public static int countNulls(Layout layout, ArrowBuf validity, int length, Fit fit) {
    checkSize(layout, validity, Bitmaps.bytes(length), fit);
    return Bitmaps.countClear(validity.memoryAddress(), length);
  }

  /** Checks the sizes of the buffers after the validity, and the lengths of the children. */
  public static void checkSizes(Layout layout, ArrayData data, Fit fit) {
    long length = data.length();
    long elements = length * layout.width();
    switch (layout.shape()) {
      case NULL -> {}
      case BITS -> checkSize(layout, data.buffer(0), Bitmaps.bytes(length), fit);
      case FIXED_WIDTH, BYTE_VIEWS -> checkSize(layout, data.buffer(0), elements, fit);
      case BYTES, LIST -> {
        checkSize(layout, data.buffer(0), elements + layout.width(), fit);
        if (fit == Fit.EXACTLY) {
          fit.check(layout, "a first offset", 0, offset(layout, data, 0));
          fit.check(layout, "a last offset", extent(layout, data), offset(layout, data, length));
        }
      }
      case LIST_VIEW -> {
        checkSize(layout, data.buffer(0), elements, fit);
        checkSize(layout, data.buffer(1), elements, fit);
      }
      case FIXED_SIZE_LIST -> checkChild(layout, data, 0, elements, fit);
      case RUN_ENDS -> checkChild(layout, data, 1, data.child(0).length(), fit);
      case STRUCT -> {
        for (int i = 0; i < data.children().size(); i++) {
          checkChild(layout, data, i, length, fit);
        }
      }
    }
  }

  /** Checks that a child has the values that its parent refers to. */
  public static void checkLength(Layout child, long needed, long length, Fit fit) {
    fit.check(child, "a length", needed, length);
  }

  private static void checkChild(Layout layout, ArrayData data, int index, long needed, Fit fit) {
    checkLength(layout.children().get(index), needed, data.child(index).length(), fit);
  }

  private static void checkSize(Layout layout, ArrowBuf buffer, long bytes, Fit fit) {
    fit.check(layout, "a buffer size", bytes, buffer.capacity());
  }

  /**
   * Checks the offsets and views that engines follow without a check. Indices, run ends and list
   * views need none, because only the runtime's decoders follow them.
   */
  public static void checkBounds(Layout layout, ArrayData data) {
    switch (layout.shape()) {
      case BYTES, LIST -> checkOffsets(layout, data);
      case BYTE_VIEWS -> {
        for (int row = 0; row < data.length(); row++) {
          // The view of a null may hold anything.
          if (!data.isNull(row)) {
            addressOfView(layout, data, row);
          }
        }
      }
      default -> {}
    }
  }

  /** Offsets must be in order under nulls too. */
  private static void checkOffsets(Layout layout, ArrayData data) {
    long extent = extent(layout, data);
    boolean endsFit = offset(layout, data, 0) >= 0 && offset(layout, data, data.length()) <= extent;
    int row = endsFit && layout.width() == Integer.BYTES ? ascendingRows(data) : 0;
    for (; row < data.length(); row++) {
      checkRange(layout, offset(layout, data, row), offset(layout, data, row + 1L), extent);
    }
  }

  /**
   * Clears all rows but an odd last one, or none. It takes two rows at a time: a half can borrow
   * from the other only when it is negative itself.
   */
  private static int ascendingRows(ArrayData data) {
    long offsets = data.address(0);
    int pairs = data.length() / 2;
    long signs = 0;
    for (int pair = 0; pair < pairs; pair++) {
      long ends = MemoryUtil.getLong(offsets + 8L * pair + 4);
      signs |= ends | (ends - MemoryUtil.getLong(offsets + 8L * pair));
    }
    return (signs & BOTH_SIGNS) == 0 ? 2 * pairs : 0;
  }

  /** Returns how many bytes or elements the offsets of an array may reach. */
  private static long extent(Layout layout, ArrayData data) {
    return layout.shape() == Layout.Shape.BYTES
        ? data.buffer(1).capacity()
        : data.child(0).length();
  }

  private static long offset(Layout layout, ArrayData data, long row) {
    return layout.offset(data.address(0), row);
  }

  /** Checks the start and the end of one value, among this many bytes or elements. */
  public static void checkRange(Layout layout, long start, long end, long extent) {
    if (start < 0 || start > end || end > extent) {
      throw Fault.inColumn(
          layout.path(), "ascending offsets from 0 to " + extent, start + " then " + end);
    }
  }

  /** Returns where the bytes of a string or binary view are, after checking the view. */
  public static long addressOfView(Layout layout, ArrayData data, long row) {
    long view = data.address(0) + row * layout.width();
    int length = MemoryUtil.getInt(view);
    if (length < 0) {
      throw Fault.inColumn(layout.path(), "a view of length 0 or more", length);
    }
    if (length <= LONGEST_INLINE_VIEW) {
      return view + 4;
    }
    int index = MemoryUtil.getInt(view + 8);
    int dataBuffers = data.buffers().size() - 1;
    if (index < 0 || index >= dataBuffers) {
      throw Fault.inColumn(
          layout.path(), "a view into one of " + dataBuffers + " data buffers", "buffer " + index);
    }
    long start = MemoryUtil.getInt(view + 12);
    ArrowBuf values = data.buffer(1 + index);
    checkRange(layout, start, start + length, values.capacity());
    return values.memoryAddress() + start;
  }
}
