package dev.nativesource.internal.decode;

import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.BatchMemory;
import dev.nativesource.spi.Bitmaps;
import dev.nativesource.spi.Layout;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;

/** Decodes an array of the null type as any type, with every value null. */
final class NullDecoder extends Decoder {
  private final Layout declared;

  NullDecoder(Layout declared) {
    this.declared = declared;
  }

  @Override
  boolean isPlain() {
    return declared.shape() == Layout.Shape.NULL;
  }

  @Override
  ArrayData take(ArrayData data, int[] rows, BatchMemory memory) {
    return nulls(declared, rows.length, memory);
  }

  private static ArrayData nulls(Layout layout, int length, BatchMemory memory) {
    if (layout.shape() == Layout.Shape.NULL) {
      return ArrayData.nulls(length);
    }
    long elements = (long) length * layout.width();
    List<ArrowBuf> buffers =
        switch (layout.shape()) {
          case BITS -> List.of(memory.allocateZeros(Bitmaps.bytes(length)));
          case FIXED_WIDTH -> List.of(memory.allocateZeros(elements));
          case BYTES ->
              List.of(memory.allocateZeros(elements + layout.width()), memory.allocate(0));
          case LIST -> List.of(memory.allocateZeros(elements + layout.width()));
          default -> List.of();
        };
    int childLength =
        switch (layout.shape()) {
          case STRUCT -> length;
          case FIXED_SIZE_LIST -> checkSize(elements, "elements", layout.path());
          default -> 0;
        };
    List<ArrayData> children =
        layout.children().stream().map(child -> nulls(child, childLength, memory)).toList();
    ArrowBuf validity = length == 0 ? null : memory.allocateZeros(Bitmaps.bytes(length));
    return new ArrayData(length, length, validity, buffers, children, null);
  }
}
