package dev.nativesource.internal.decode;

import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.BatchMemory;
import dev.nativesource.spi.Fault;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/** Decodes strings and binaries. It checks each range that it follows. */
final class BytesDecoder extends Decoder {
  /** How an array says where each value is. */
  enum Layout {
    OFFSETS,
    LARGE_OFFSETS,
    VIEWS,
    FIXED_SIZE
  }

  private static final int VIEW_WIDTH = 16;
  private static final int LONGEST_INLINE_VIEW = 12;

  private final Layout layout;
  private final int fixedSize;
  private final String path;
  private final boolean kept;

  private BytesDecoder(Layout layout, int fixedSize, String path, boolean kept) {
    this.layout = layout;
    this.fixedSize = fixedSize;
    this.path = path;
    this.kept = kept;
  }

  static @Nullable BytesDecoder ofString(ArrowType type, String path) {
    return switch (type.getTypeID()) {
      case Utf8 -> new BytesDecoder(Layout.OFFSETS, 0, path, false);
      case LargeUtf8 -> new BytesDecoder(Layout.LARGE_OFFSETS, 0, path, false);
      case Utf8View -> new BytesDecoder(Layout.VIEWS, 0, path, false);
      default -> null;
    };
  }

  static @Nullable BytesDecoder ofBinary(ArrowType type, String path) {
    return switch (type.getTypeID()) {
      case Binary -> new BytesDecoder(Layout.OFFSETS, 0, path, false);
      case LargeBinary -> new BytesDecoder(Layout.LARGE_OFFSETS, 0, path, false);
      case BinaryView -> new BytesDecoder(Layout.VIEWS, 0, path, false);
      case FixedSizeBinary ->
          new BytesDecoder(
              Layout.FIXED_SIZE, ((ArrowType.FixedSizeBinary) type).getByteWidth(), path, false);
      default -> null;
    };
  }

  Layout layout() {
    return layout;
  }

  /** Returns a decoder that passes whole arrays on as they are. */
  Decoder keeping() {
    return new BytesDecoder(layout, fixedSize, path, true);
  }

  @Override
  boolean isPlain() {
    return layout == Layout.OFFSETS || kept;
  }

  @Override
  ArrayData take(ArrayData data, int[] wanted, BatchMemory memory) {
    var selection = new Selection(data, wanted, memory);
    int count = selection.rows.length;
    long[] addresses = new long[count];
    int[] lengths = new int[count];
    int total = checkSize(locate(data, selection.rows, addresses, lengths), "bytes", path);
    ArrowBuf offsets = memory.allocate(4L * count + 4);
    ArrowBuf values = memory.allocate(total);
    int end = 0;
    MemoryUtil.putInt(offsets.memoryAddress(), 0);
    for (int i = 0; i < count; i++) {
      MemoryUtil.copyMemory(addresses[i], values.memoryAddress() + end, lengths[i]);
      end += lengths[i];
      MemoryUtil.putInt(offsets.memoryAddress() + 4L * i + 4, end);
    }
    return selection.toArray(offsets, values);
  }

  /** Finds the address and the length of each row, and returns the sum of the lengths. */
  long locate(ArrayData data, int[] rows, long[] addresses, int[] lengths) {
    long index = data.address(0);
    Integers offsets = layout == Layout.OFFSETS ? Integers.INT32 : Integers.INT64;
    long total = 0;
    for (int i = 0; i < rows.length; i++) {
      long row = rows[i];
      if (row == NULL_ROW) {
        continue;
      }
      switch (layout) {
        case OFFSETS, LARGE_OFFSETS -> {
          long start = offsets.get(index, row);
          long end = offsets.get(index, row + 1);
          addresses[i] = addressOf(data.buffer(1), start, end);
          lengths[i] = checkSize(end - start, "bytes", path);
        }
        case VIEWS -> {
          lengths[i] = MemoryUtil.getInt(index + row * VIEW_WIDTH);
          addresses[i] = addressOfView(data, index + row * VIEW_WIDTH, lengths[i]);
        }
        case FIXED_SIZE -> {
          addresses[i] = index + row * fixedSize;
          lengths[i] = fixedSize;
        }
      }
      total += lengths[i];
    }
    return total;
  }

  private long addressOfView(ArrayData data, long view, int length) {
    if (length < 0) {
      throw Fault.inColumn(path, "a view of length 0 or more", length);
    }
    if (length <= LONGEST_INLINE_VIEW) {
      return view + 4;
    }
    int buffer = MemoryUtil.getInt(view + 8);
    int dataBuffers = data.buffers().size() - 1;
    if (buffer < 0 || buffer >= dataBuffers) {
      throw Fault.inColumn(
          path, "a view into one of " + dataBuffers + " data buffers", "buffer " + buffer);
    }
    long start = MemoryUtil.getInt(view + 12);
    return addressOf(data.buffer(1 + buffer), start, start + length);
  }

  private long addressOf(ArrowBuf values, long start, long end) {
    if (start < 0 || start > end || end > values.capacity()) {
      throw Fault.inColumn(
          path, "ascending offsets from 0 to " + values.capacity(), start + " then " + end);
    }
    return values.memoryAddress() + start;
  }
}
