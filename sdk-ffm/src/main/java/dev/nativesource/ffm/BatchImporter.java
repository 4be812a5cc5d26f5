package dev.nativesource.ffm;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.ffm.CStructs.ArrowArray;
import dev.nativesource.spi.ArrayChecks;
import dev.nativesource.spi.ArrayChecks.Fit;
import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.Batch;
import dev.nativesource.spi.BatchMemory;
import dev.nativesource.spi.Bitmaps;
import dev.nativesource.spi.Fault;
import dev.nativesource.spi.Layout;
import dev.nativesource.spi.SharedMemory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.util.MemoryUtil;
import org.jspecify.annotations.Nullable;

/**
 * Imports one batch: checks its C structs, and describes its buffers where they are.
 *
 * <p>Slices are resolved here, because Arrow Java has no offsets. That moves pointers, and copies
 * only what cannot be pointed at: bitmaps that start inside a byte, and offsets that do not start
 * at zero. All of the library's buffers share one reference count and one charge to the allocator.
 */
final class BatchImporter {
  private static final int MAX_LENGTH = Integer.MAX_VALUE - 8;

  /** Far past any real array, and small enough that an offset times a width cannot overflow. */
  private static final long MAX_OFFSET = 1L << 48;

  private final BufferAllocator allocator;
  private final StrictChecks strictChecks;
  private final BatchMemory memory;
  private final SharedMemory foreign;
  private long foreignBytes;

  BatchImporter(BufferAllocator allocator, StrictChecks strictChecks) {
    this.allocator = allocator;
    this.strictChecks = strictChecks;
    memory = new BatchMemory(allocator);
    foreign = new SharedMemory(allocator);
    memory.hold(foreign);
  }

  /**
   * On success, the release runs when the last buffer is closed. On failure, it is the caller's.
   */
  Batch importBatch(Layout layout, long array, Runnable release) {
    try {
      ArrayData struct = importWhole(layout, array);
      if (struct.nullCount() > 0) {
        throw Fault.inColumn("", "no null rows", struct.nullCount());
      }
      foreign.chargeForeign(array, foreignBytes, release);
      return new Batch(struct.length(), struct.children(), memory);
    } catch (RuntimeException | Error e) {
      memory.close();
      throw e;
    }
  }

  private ArrayData importWhole(Layout layout, long array) {
    return importRange(layout, array, 0, checkStruct(layout, array));
  }

  /** Imports the part of a child that its parent refers to. */
  private ArrayData importChild(Layout parent, long array, int index, long from, long count) {
    Layout layout = parent.children().get(index);
    long child = child(array, index);
    ArrayChecks.checkLength(layout, from + count, checkStruct(layout, child), Fit.AT_LEAST);
    return importRange(layout, child, from, count);
  }

  private static long child(long array, int index) {
    return Native.pointerAt(Native.getLong(array + ArrowArray.CHILDREN), index);
  }

  /** Checks what a struct says of itself, and returns its length. */
  private static long checkStruct(Layout layout, long array) {
    String path = layout.path();
    if (array == 0 || Native.getLong(array + ArrowArray.RELEASE) == 0) {
      throw Fault.inColumn(path, "an array", array == 0 ? "NULL" : "one that is released");
    }
    long length = Native.getLong(array + ArrowArray.LENGTH);
    long offset = Native.getLong(array + ArrowArray.OFFSET);
    long nullCount = Native.getLong(array + ArrowArray.NULL_COUNT);
    if (length < 0 || length > MAX_OFFSET) {
      throw Fault.inColumn(path, "a length from 0 to 2^48", length);
    }
    if (offset < 0 || offset > MAX_OFFSET) {
      throw Fault.inColumn(path, "an offset from 0 to 2^48", offset);
    }
    if (nullCount < -1 || nullCount > length) {
      throw Fault.inColumn(path, "a null count from -1 to " + length, nullCount);
    }
    long buffers = Native.getLong(array + ArrowArray.N_BUFFERS);
    int expected = layout.shape().buffers;
    if (layout.shape() == Layout.Shape.BYTE_VIEWS ? buffers < expected : buffers != expected) {
      throw Fault.inColumn(path, expected + " buffers", buffers);
    }
    if (buffers > 0 && Native.getLong(array + ArrowArray.BUFFERS) == 0) {
      throw Fault.inColumn(path, buffers + " buffers", "NULL");
    }
    long children = Native.getLong(array + ArrowArray.N_CHILDREN);
    if (children != layout.children().size()) {
      throw Fault.inColumn(path, layout.children().size() + " children", children);
    }
    if (children > 0 && Native.getLong(array + ArrowArray.CHILDREN) == 0) {
      throw Fault.inColumn(path, children + " children", "NULL");
    }
    boolean hasDictionary = Native.getLong(array + ArrowArray.DICTIONARY) != 0;
    if (hasDictionary != (layout.dictionary() != null)) {
      throw Fault.inColumn(
          path, hasDictionary ? "no dictionary" : "a dictionary", hasDictionary ? "one" : "none");
    }
    return length;
  }

  private ArrayData importRange(Layout layout, long array, long from, long count) {
    if (count > MAX_LENGTH) {
      String what =
          layout.path().isEmpty()
              ? "a batch has " + count + " rows"
              : "column " + layout.path() + " has " + count + " values in one batch";
      throw new Fault(ErrorCode.LIMIT_EXCEEDED, what + ", and the limit is 2^31");
    }
    strictChecks.array(layout.path(), array);
    int length = (int) count;
    long start = Native.getLong(array + ArrowArray.OFFSET) + from;
    if (layout.shape() == Layout.Shape.NULL) {
      return ArrayData.nulls(length);
    }
    if (layout.shape() == Layout.Shape.RUN_ENDS) {
      return importRuns(layout, array, start, length);
    }
    ArrowBuf validity =
        buffer(array, 0) == 0 || length == 0 ? null : bits(layout, array, 0, start, length);
    int nullCount = validity == null ? 0 : Bitmaps.countClear(validity.memoryAddress(), length);
    checkNullCount(layout, array, length, nullCount, validity);
    List<ArrowBuf> buffers = List.of();
    List<ArrayData> children = List.of();
    switch (layout.shape()) {
      case FIXED_WIDTH -> buffers = List.of(elements(layout, array, 1, start, length));
      case BITS -> buffers = List.of(bits(layout, array, 1, start, length));
      case BYTE_VIEWS -> buffers = viewBuffers(layout, array, start, length);
      case BYTES, LIST -> {
        long first = offsetAt(layout, array, start, length, 0);
        long last = offsetAt(layout, array, start, length, length);
        if (first < 0 || last < first || last > MAX_OFFSET) {
          throw Fault.inColumn(layout.path(), "ascending offsets from 0", first + " then " + last);
        }
        ArrowBuf offsets = offsets(layout, array, start, length, first);
        if (layout.shape() == Layout.Shape.BYTES) {
          buffers = List.of(offsets, view(layout, array, 2, first, last - first));
        } else {
          buffers = List.of(offsets);
          children = List.of(importChild(layout, array, 0, first, last - first));
        }
      }
      case LIST_VIEW -> {
        buffers =
            List.of(
                elements(layout, array, 1, start, length),
                elements(layout, array, 2, start, length));
        children = List.of(importWhole(layout.children().get(0), child(array, 0)));
      }
      case FIXED_SIZE_LIST ->
          children =
              List.of(importChild(layout, array, 0, scale(layout, start), scale(layout, length)));
      case STRUCT -> {
        var fields = new ArrayData[layout.children().size()];
        for (int i = 0; i < fields.length; i++) {
          fields[i] = importChild(layout, array, i, start, length);
        }
        children = Arrays.asList(fields);
      }
      case NULL, RUN_ENDS -> throw new AssertionError(layout);
    }
    ArrayData dictionary =
        layout.dictionary() == null
            ? null
            : importWhole(layout.dictionary(), Native.getLong(array + ArrowArray.DICTIONARY));
    return new ArrayData(
        length, nullCount, nullCount == 0 ? null : validity, buffers, children, dictionary);
  }

  /**
   * Readers trust either the count or the bitmap, so an array where they differ has no one meaning.
   */
  private static void checkNullCount(
      Layout layout, long array, int length, int counted, @Nullable ArrowBuf validity) {
    long stated = Native.getLong(array + ArrowArray.NULL_COUNT);
    if (stated == counted || stated == -1 || length == 0) {
      return;
    }
    if (validity == null) {
      throw Fault.inColumn(
          layout.path(), "a validity buffer for a null count of " + stated, "NULL");
    }
    if (counted > stated || length == Native.getLong(array + ArrowArray.LENGTH)) {
      throw Fault.inColumn(
          layout.path(), "a null count of " + counted + ", as in the validity buffer,", stated);
    }
  }

  private static long buffer(long array, long index) {
    return Native.pointerAt(Native.getLong(array + ArrowArray.BUFFERS), index);
  }

  private static long scale(Layout layout, long elements) {
    if (Math.multiplyHigh(elements, layout.width()) != 0
        || (elements * layout.width()) >>> 60 != 0) {
      throw Fault.inColumn(layout.path(), "an offset that memory can hold", elements);
    }
    return elements * layout.width();
  }

  /**
   * Describes a range of bytes in one of the library's buffers, which may be NULL only if it is
   * empty.
   */
  private ArrowBuf view(Layout layout, long array, long index, long from, long bytes) {
    if (bytes == 0) {
      return allocator.getEmpty();
    }
    long address = buffer(array, index);
    if (address == 0) {
      throw Fault.inColumn(layout.path(), bytes + " bytes in buffer " + index, "NULL");
    }
    foreignBytes += bytes;
    return foreign.view(address + from, bytes);
  }

  private ArrowBuf elements(Layout layout, long array, int index, long start, long count) {
    return view(layout, array, index, scale(layout, start), count * layout.width());
  }

  private ArrowBuf bits(Layout layout, long array, int index, long start, int length) {
    int shift = length == 0 ? 0 : (int) (start & 7);
    ArrowBuf source = view(layout, array, index, start >>> 3, Bitmaps.bytes((long) shift + length));
    if (shift == 0) {
      return source;
    }
    ArrowBuf shifted = memory.allocate(Bitmaps.bytes(length));
    for (long i = 0; i < shifted.capacity(); i++) {
      int next = i + 1 < source.capacity() ? source.getByte(i + 1) : 0;
      shifted.setByte(i, (source.getByte(i) & 0xff) >>> shift | next << (8 - shift));
    }
    return shifted;
  }

  /** An empty array need not have even one offset. */
  private static long offsetAt(Layout layout, long array, long start, int length, int index) {
    if (length == 0) {
      return 0;
    }
    if (buffer(array, 1) == 0) {
      throw Fault.inColumn(layout.path(), "offsets in buffer 1", "NULL");
    }
    return integerAt(buffer(array, 1), layout.width(), start + index);
  }

  /**
   * Offsets start at zero, or each slice of a large array would be charged for all that precedes
   * it.
   */
  private ArrowBuf offsets(Layout layout, long array, long start, int length, long first) {
    if (length == 0) {
      return memory.allocateZeros(layout.width());
    }
    return minus(elements(layout, array, 1, start, length + 1L), layout.width(), first);
  }

  private ArrowBuf minus(ArrowBuf integers, int width, long base) {
    if (base == 0) {
      return integers;
    }
    ArrowBuf result = memory.allocate(integers.capacity());
    for (long i = 0; i < integers.capacity() / width; i++) {
      long value = integerAt(integers.memoryAddress(), width, i) - base;
      long at = result.memoryAddress() + i * width;
      switch (width) {
        case 2 -> MemoryUtil.putShort(at, (short) value);
        case 4 -> MemoryUtil.putInt(at, (int) value);
        default -> MemoryUtil.putLong(at, value);
      }
    }
    return result;
  }

  private static long integerAt(long address, int width, long index) {
    long at = address + index * width;
    return switch (width) {
      case 2 -> MemoryUtil.getShort(at);
      case 4 -> MemoryUtil.getInt(at);
      default -> MemoryUtil.getLong(at);
    };
  }

  private List<ArrowBuf> viewBuffers(Layout layout, long array, long start, int length) {
    long last = Native.getLong(array + ArrowArray.N_BUFFERS) - 1;
    long sizes = buffer(array, last);
    List<ArrowBuf> buffers = new ArrayList<>();
    buffers.add(elements(layout, array, 1, start, length));
    for (long index = 2; index < last; index++) {
      long size = sizes == 0 ? -1 : Native.pointerAt(sizes, index - 2);
      if (size < 0 || size > MAX_OFFSET) {
        throw Fault.inColumn(
            layout.path(), "the size of data buffer " + (index - 2), sizes == 0 ? "NULL" : size);
      }
      buffers.add(view(layout, array, index, 0, size));
    }
    return buffers;
  }

  /** Keeps only the runs that the range touches, and counts their ends from its start. */
  private ArrayData importRuns(Layout layout, long array, long start, int length) {
    Layout endsLayout = layout.children().get(0);
    ArrayData ends = importWhole(endsLayout, child(array, 0));
    if (ends.nullCount() > 0) {
      throw Fault.inColumn(layout.path(), "no null run ends", ends.nullCount());
    }
    int width = endsLayout.width();
    int first = runOf(ends, width, start);
    int runs = length == 0 ? 0 : runOf(ends, width, start + length - 1) + 1 - first;
    if (runs < 0 || first + runs > ends.length()) {
      throw Fault.inColumn(layout.path(), "runs that cover " + (start + length) + " rows", "fewer");
    }
    ArrowBuf kept =
        minus(ends.buffer(0).slice((long) first * width, (long) runs * width), width, start);
    var keptEnds = new ArrayData(runs, 0, null, List.of(kept), List.of(), null);
    return new ArrayData(
        length,
        0,
        null,
        List.of(),
        List.of(keptEnds, importChild(layout, array, 1, first, runs)),
        null);
  }

  /** Returns the first run that ends after a row. */
  private static int runOf(ArrayData ends, int width, long row) {
    int low = 0;
    int high = ends.length();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (integerAt(ends.address(0), width, middle) > row) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }
}
