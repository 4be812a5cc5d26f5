package dev.nativesource.worker.ipc;

import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.BatchMemory;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.util.MemoryUtil;

/** Keeps a few string or binary views from taking the data of a much larger array with them. */
final class Views {
  static final int LONGEST_INLINE = 12;

  private static final int WIDTH = 16;

  /** Up to this much data for each row is sent without a look at the views. */
  private static final long CHEAP_BYTES = 64;

  private Views() {}

  /** Returns the same values, with data buffers that are in proportion to them. */
  static ArrayData compact(ArrayData data, BatchMemory memory) {
    long held = data.buffers().stream().skip(1).mapToLong(ArrowBuf::capacity).sum();
    if (held <= CHEAP_BYTES * data.length()) {
      return data;
    }
    long used = usedBytes(data);
    return used > Math.min(held / 2, Integer.MAX_VALUE) ? data : gather(data, used, memory);
  }

  /** A view out of bounds counts as endless, so that the reader gets it as it is and reports it. */
  private static long usedBytes(ArrayData data) {
    long used = 0;
    for (int row = 0; row < data.length(); row++) {
      long view = data.address(0) + (long) row * WIDTH;
      int length = MemoryUtil.getInt(view);
      if (length > LONGEST_INLINE && !data.isNull(row)) {
        int buffer = MemoryUtil.getInt(view + 8);
        long start = MemoryUtil.getInt(view + 12);
        if (buffer < 0
            || buffer >= data.buffers().size() - 1
            || start < 0
            || start + length > data.buffer(1 + buffer).capacity()) {
          return Long.MAX_VALUE;
        }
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
      } else if (length > LONGEST_INLINE) {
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
