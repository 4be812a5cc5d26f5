package dev.nativesource.internal.decode;

import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.BatchMemory;
import dev.nativesource.spi.Bitmaps;
import org.apache.arrow.memory.ArrowBuf;

/** Takes rows of a bitmap. */
final class BooleanDecoder extends Decoder {
  @Override
  boolean isPlain() {
    return true;
  }

  @Override
  ArrayData take(ArrayData data, int[] wanted, BatchMemory memory) {
    var selection = new Selection(data, wanted, memory);
    int[] rows = selection.rows;
    ArrowBuf values = memory.allocateZeros(Bitmaps.bytes(rows.length));
    long source = data.address(0);
    for (int i = 0; i < rows.length; i++) {
      if (rows[i] != NULL_ROW && Bitmaps.get(source, rows[i])) {
        Bitmaps.set(values.memoryAddress(), i);
      }
    }
    return selection.toArray(values);
  }
}
