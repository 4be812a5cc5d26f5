package dev.nativesource.worker.ipc;

import static dev.nativesource.worker.ipc.Messages.require;

import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.Bitmaps;
import dev.nativesource.spi.Fault;
import dev.nativesource.spi.Layout;
import java.net.ProtocolException;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.util.MemoryUtil;

/**
 * Checks that no reader of an array can leave its buffers.
 *
 * <p>Sizes are worked out by the worker, so a wrong one means that the worker is damaged. Offsets
 * and views are the library's own, and reach engines that follow them without a check. Indices, run
 * ends and list views need none here, because only the API's decoders follow them.
 */
final class Bounds {
  private static final long BOTH_SIGNS = 0x8000_0000_8000_0000L;

  private Bounds() {}

  /** Checks one array, but not its children. */
  static void check(Layout layout, ArrayData data) throws ProtocolException {
    checkNulls(layout, data);
    long length = data.length();
    long elements = length * layout.width();
    switch (layout.shape()) {
      case NULL -> {}
      case BITS -> requireSize(data.buffer(0), Bitmaps.bytes(length));
      case FIXED_WIDTH -> requireSize(data.buffer(0), elements);
      case BYTES -> checkOffsets(layout, data, data.buffer(1).capacity());
      case LIST -> checkOffsets(layout, data, data.child(0).length());
      case BYTE_VIEWS -> {
        requireSize(data.buffer(0), elements);
        checkViews(layout, data);
      }
      case LIST_VIEW -> {
        requireSize(data.buffer(0), elements);
        requireSize(data.buffer(1), elements);
      }
      case FIXED_SIZE_LIST -> requireLength(data.child(0), elements);
      case RUN_ENDS -> requireLength(data.child(1), data.child(0).length());
      case STRUCT -> {
        for (ArrayData child : data.children()) {
          requireLength(child, length);
        }
      }
    }
  }

  private static void checkNulls(Layout layout, ArrayData data) throws ProtocolException {
    int nulls = layout.shape() == Layout.Shape.NULL ? data.length() : 0;
    if (data.validity() != null) {
      requireSize(data.validity(), Bitmaps.bytes(data.length()));
      nulls = Bitmaps.countClear(data.validity().memoryAddress(), data.length());
    }
    require(nulls == data.nullCount(), "a wrong count of nulls");
  }

  private static void requireSize(ArrowBuf buffer, long bytes) throws ProtocolException {
    require(buffer.capacity() == bytes, "a buffer of another size than its array needs");
  }

  private static void requireLength(ArrayData child, long length) throws ProtocolException {
    require(child.length() == length, "a child of another length than its parent needs");
  }

  private static void checkOffsets(Layout layout, ArrayData data, long end)
      throws ProtocolException {
    int width = layout.width();
    requireSize(data.buffer(0), (data.length() + 1L) * width);
    long offsets = data.address(0);
    require(
        offset(offsets, width, 0) == 0 && offset(offsets, width, data.length()) == end,
        "offsets that do not span their values");
    int row = width == Integer.BYTES ? ascendingPrefix(offsets, data.length()) : 0;
    for (; row < data.length(); row++) {
      long start = offset(offsets, width, row);
      long next = offset(offsets, width, row + 1);
      if (next < start) {
        throw Fault.inColumn(
            layout.path(), "ascending offsets from 0 to " + end, start + " then " + next);
      }
    }
  }

  /**
   * Clears all rows but an odd last one, or none. It takes two rows at a time: a half can borrow
   * from the other only when it is negative itself.
   */
  private static int ascendingPrefix(long offsets, int length) {
    int pairs = length / 2;
    long signs = 0;
    for (int pair = 0; pair < pairs; pair++) {
      long ends = MemoryUtil.getLong(offsets + 8L * pair + 4);
      signs |= ends | (ends - MemoryUtil.getLong(offsets + 8L * pair));
    }
    return (signs & BOTH_SIGNS) == 0 ? 2 * pairs : 0;
  }

  private static long offset(long offsets, int width, long row) {
    return width == Integer.BYTES
        ? MemoryUtil.getInt(offsets + row * width)
        : MemoryUtil.getLong(offsets + row * width);
  }

  /** The view of a null may hold anything. */
  private static void checkViews(Layout layout, ArrayData data) {
    long views = data.address(0);
    int dataBuffers = data.buffers().size() - 1;
    for (int row = 0; row < data.length(); row++) {
      long view = views + (long) row * layout.width();
      int length = MemoryUtil.getInt(view);
      if ((length >= 0 && length <= Views.LONGEST_INLINE) || data.isNull(row)) {
        continue;
      }
      if (length < 0) {
        throw Fault.inColumn(layout.path(), "a view of length 0 or more", length);
      }
      int buffer = MemoryUtil.getInt(view + 8);
      if (buffer < 0 || buffer >= dataBuffers) {
        throw Fault.inColumn(
            layout.path(),
            "a view into one of " + dataBuffers + " data buffers",
            "buffer " + buffer);
      }
      long start = MemoryUtil.getInt(view + 12);
      long size = data.buffer(1 + buffer).capacity();
      if (start < 0 || start + length > size) {
        throw Fault.inColumn(
            layout.path(),
            "ascending offsets from 0 to " + size,
            start + " then " + (start + length));
      }
    }
  }
}
