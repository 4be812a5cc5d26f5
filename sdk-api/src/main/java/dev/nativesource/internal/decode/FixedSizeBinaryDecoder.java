package dev.nativesource.internal.decode;

import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.BatchMemory;
import dev.nativesource.spi.Fault;
import dev.nativesource.spi.Layout;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.util.MemoryUtil;

/** Decodes binaries that may have any length to a fixed size, which each of them must have. */
final class FixedSizeBinaryDecoder extends Decoder {
  private final Layout layout;
  private final int size;

  FixedSizeBinaryDecoder(Layout layout, int size) {
    this.layout = layout;
    this.size = size;
  }

  @Override
  ArrayData take(ArrayData data, int[] wanted, BatchMemory memory) {
    var selection = new Selection(data, wanted, memory);
    int[] rows = selection.rows;
    long[] addresses = new long[rows.length];
    int[] lengths = new int[rows.length];
    BytesDecoder.locate(layout, data, rows, addresses, lengths);
    ArrowBuf values = memory.allocateZeros((long) rows.length * size);
    for (int i = 0; i < rows.length; i++) {
      if (rows[i] != NULL_ROW) {
        if (lengths[i] != size) {
          throw Fault.inColumn(layout.path(), "a value of " + size + " bytes", lengths[i]);
        }
        MemoryUtil.copyMemory(addresses[i], values.memoryAddress() + (long) i * size, size);
      }
    }
    return selection.toArray(values);
  }
}
