package dev.nativesource.internal.decode;

import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.BatchMemory;
import dev.nativesource.spi.Bitmaps;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;

/** Decodes an array of the null type as any type, with every value null. */
final class NullDecoder extends Decoder {
  private static final int WIDEST_VALUE = 16;

  private final Column declared;

  NullDecoder(Column declared) {
    this.declared = declared;
  }

  @Override
  boolean isPlain() {
    return declared.type().kind() == ColumnType.Kind.NULL;
  }

  @Override
  ArrayData take(ArrayData data, int[] rows, BatchMemory memory) {
    return nulls(declared, rows.length, memory);
  }

  private static ArrayData nulls(Column column, int length, BatchMemory memory) {
    ColumnType.Kind kind = column.type().kind();
    if (kind == ColumnType.Kind.NULL) {
      return ArrayData.nulls(length);
    }
    List<ArrowBuf> buffers =
        switch (kind) {
          case STRUCT -> List.of();
          case ARRAY, MAP -> List.of(memory.allocateZeros(4L * length + 4));
          case STRING, BINARY -> List.of(memory.allocateZeros(4L * length + 4), memory.allocate(0));
          default -> List.of(memory.allocateZeros((long) WIDEST_VALUE * length));
        };
    int childLength = kind == ColumnType.Kind.STRUCT ? length : 0;
    List<ArrayData> children =
        column.children().stream().map(child -> nulls(child, childLength, memory)).toList();
    ArrowBuf validity = length == 0 ? null : memory.allocateZeros(Bitmaps.bytes(length));
    return new ArrayData(length, length, validity, buffers, children, null);
  }
}
