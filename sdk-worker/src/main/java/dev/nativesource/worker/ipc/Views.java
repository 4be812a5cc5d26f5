package dev.nativesource.worker.ipc;

import dev.nativesource.spi.ArrayChecks;
import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.BatchMemory;
import dev.nativesource.spi.Fault;
import dev.nativesource.spi.Layout;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.util.MemoryUtil;

/** Keeps a few string or binary views from taking the data of a much larger array with them. */
final class Views {
  private static final int WIDTH = 16;

  /** Up to this much data for each row is sent without a look at the views. */
  private static final long CHEAP_BYTES = 64;

  private Views() {}

  /** Returns the same values, with data buffers that are in proportion to them. */
  static ArrayData compact(Layout layout, ArrayData data, BatchMemory memory) {
    long held = data.buffers().stream().skip(1).mapToLong(ArrowBuf::capacity).sum();
    if (held <= CHEAP_BYTES * data.length()) {
      return data;
    }
    try {
      ArrayChecks.checkBounds(layout, data);
    } catch (Fault outOfBounds) {
      // The reader gets the array as it is, and reports it.
      return data;
    }
    long used = usedBytes(data);
    return used > Math.min(held / 2, Integer.MAX_VALUE) ? data : gather(data, used, memory);
  }

  private static long usedBytes(ArrayData data) {
    long used = 0;
    for (int row = 0; row < data.length(); row++) {
      int length = MemoryUtil.getInt(data.address(0) + (long) row * WIDTH);
      if (length > ArrayChecks.LONGEST_INLINE_VIEW && !data.isNull(row)) {
        used += length;
      }
    }
    return used;
  }

  private static ArrayData gather(ArrayData data, long used, BatchMemory memory) {
    ArrowBuf views = memory.allocate(data.buffer(0).capacity());
    ArrowBuf values = memory.allocate(used);
    MemoryUtil.copyMemory(data.address(0), views.memoryAddress(), views.capacity());
    int end = 0;
    for (int row = 0; row < data.length(); row++) {
      long view = views.memoryAddress() + (long) row * WIDTH;
      int length = MemoryUtil.getInt(view);
      if (data.isNull(row)) {
        MemoryUtil.setMemory(view, WIDTH, (byte) 0);
      } else if (length > ArrayChecks.LONGEST_INLINE_VIEW) {
        long value = data.address(1 + MemoryUtil.getInt(view + 8)) + MemoryUtil.getInt(view + 12);
        MemoryUtil.copyMemory(value, values.memoryAddress() + end, length);
        MemoryUtil.putInt(view + 8, 0);
        MemoryUtil.putInt(view + 12, end);
        end += length;
      }
    }
    return data.with(List.of(views, values), List.of());
  }
}
