package dev.nativesource.internal.decode;

import dev.nativesource.spi.ArrayChecks;
import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.BatchMemory;
import dev.nativesource.spi.Layout;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.util.MemoryUtil;

/** Decodes strings and binaries. It checks each range that it follows. */
final class BytesDecoder extends Decoder {
  private final Layout layout;
  private final boolean kept;

  BytesDecoder(Layout layout) {
    this(layout, false);
  }

  private BytesDecoder(Layout layout, boolean kept) {
    this.layout = layout;
    this.kept = kept;
  }

  boolean hasViews() {
    return layout.shape() == Layout.Shape.BYTE_VIEWS;
  }

  /** Returns a decoder that passes whole arrays on as they are. */
  Decoder keeping() {
    return new BytesDecoder(layout, true);
  }

  @Override
  boolean isPlain() {
    return kept || (layout.shape() == Layout.Shape.BYTES && layout.width() == Integer.BYTES);
  }

  @Override
  ArrayData take(ArrayData data, int[] wanted, BatchMemory memory) {
    var selection = new Selection(data, wanted, memory);
    int count = selection.rows.length;
    long[] addresses = new long[count];
    int[] lengths = new int[count];
    int total =
        checkSize(locate(layout, data, selection.rows, addresses, lengths), "bytes", layout.path());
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
  static long locate(Layout layout, ArrayData data, int[] rows, long[] addresses, int[] lengths) {
    long index = data.address(0);
    long total = 0;
    for (int i = 0; i < rows.length; i++) {
      long row = rows[i];
      if (row == NULL_ROW) {
        continue;
      }
      switch (layout.shape()) {
        case BYTES -> {
          long start = layout.offset(index, row);
          long end = layout.offset(index, row + 1);
          ArrowBuf values = data.buffer(1);
          ArrayChecks.checkRange(layout, start, end, values.capacity());
          addresses[i] = values.memoryAddress() + start;
          lengths[i] = checkSize(end - start, "bytes", layout.path());
        }
        case BYTE_VIEWS -> {
          addresses[i] = ArrayChecks.addressOfView(layout, data, row);
          lengths[i] = MemoryUtil.getInt(index + row * layout.width());
        }
        default -> {
          addresses[i] = index + row * layout.width();
          lengths[i] = layout.width();
        }
      }
      total += lengths[i];
    }
    return total;
  }
}
