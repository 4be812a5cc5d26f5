package dev.nativesource.internal.filter;

import dev.nativesource.internal.binding.ByteStrings;
import dev.nativesource.predicate.Literal;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.BatchMemory;
import dev.nativesource.spi.Bitmaps;
import dev.nativesource.spi.Layout;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;

/** Makes a plain array of literals, for a {@link RowFilter} to read. */
public final class LiteralArrays {
  private LiteralArrays() {}

  /** The literals all have this type. */
  public static ArrayData of(ColumnType type, List<Literal> literals, BatchMemory memory) {
    Layout layout = Layout.of(type.arrowType(), "");
    int count = literals.size();
    if (layout.shape() == Layout.Shape.NULL) {
      return ArrayData.nulls(count);
    }
    ArrowBuf validity = memory.allocateZeros(Bitmaps.bytes(count));
    ArrowBuf bits = memory.allocateZeros(Bitmaps.bytes(count));
    ArrowBuf offsets = memory.allocateZeros(4L * count + 4);
    var bytes = new ByteArrayOutputStream();
    for (int row = 0; row < count; row++) {
      Object value = literals.get(row).value();
      if (value == null) {
        bytes.writeBytes(new byte[layout.shape() == Layout.Shape.BYTES ? 0 : layout.width()]);
      } else {
        Bitmaps.set(validity.memoryAddress(), row);
        if (value instanceof Number number) {
          BigInteger word = bitsOf(number);
          IntStream.range(0, layout.width())
              .forEach(i -> bytes.write(word.shiftRight(8 * i).intValue()));
        } else if (!(value instanceof Boolean flag)) {
          bytes.writeBytes(ByteStrings.of(value));
        } else if (flag) {
          Bitmaps.set(bits.memoryAddress(), row);
        }
      }
      offsets.setInt(4L * row + 4, bytes.size());
    }
    ArrowBuf values = memory.allocate(bytes.size());
    values.setBytes(0, bytes.toByteArray());
    List<ArrowBuf> buffers =
        switch (layout.shape()) {
          case BITS -> List.of(bits);
          case BYTES -> List.of(offsets, values);
          default -> List.of(values);
        };
    return ArrayData.of(count, validity, buffers, List.of());
  }

  private static BigInteger bitsOf(Number number) {
    if (number instanceof BigDecimal decimal) {
      return decimal.unscaledValue();
    }
    if (number instanceof Float single) {
      return BigInteger.valueOf(Float.floatToRawIntBits(single));
    }
    return BigInteger.valueOf(
        number instanceof Double wide ? Double.doubleToRawLongBits(wide) : number.longValue());
  }
}
