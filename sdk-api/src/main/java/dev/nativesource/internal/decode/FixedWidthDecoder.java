package dev.nativesource.internal.decode;

import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.BatchMemory;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.util.MemoryUtil;
import org.jspecify.annotations.Nullable;

/** Decodes values that all have the same number of bytes. */
final class FixedWidthDecoder extends Decoder {
  /** Converts one value between two addresses. The target starts as zeros. */
  interface Conversion {
    void convert(long in, long out);
  }

  private final int inWidth;
  private final int outWidth;
  private final @Nullable Conversion conversion;

  private FixedWidthDecoder(int inWidth, int outWidth, @Nullable Conversion conversion) {
    this.inWidth = inWidth;
    this.outWidth = outWidth;
    this.conversion = conversion;
  }

  static Decoder plain(int width) {
    return new FixedWidthDecoder(width, width, null);
  }

  static Decoder converting(int inWidth, int outWidth, Conversion conversion) {
    return new FixedWidthDecoder(inWidth, outWidth, conversion);
  }

  @Override
  boolean isPlain() {
    return conversion == null;
  }

  @Override
  ArrayData take(ArrayData data, int[] wanted, BatchMemory memory) {
    var selection = new Selection(data, wanted, memory);
    int[] rows = selection.rows;
    ArrowBuf values = memory.allocateZeros((long) rows.length * outWidth);
    long source = data.address(0);
    long target = values.memoryAddress();
    for (int i = 0; i < rows.length; i++) {
      if (rows[i] != NULL_ROW) {
        move(source + (long) rows[i] * inWidth, target + (long) i * outWidth);
      }
    }
    return selection.toArray(values);
  }

  private void move(long in, long out) {
    if (conversion != null) {
      conversion.convert(in, out);
      return;
    }
    switch (outWidth) {
      case 1 -> MemoryUtil.putByte(out, MemoryUtil.getByte(in));
      case 2 -> MemoryUtil.putShort(out, MemoryUtil.getShort(in));
      case 4 -> MemoryUtil.putInt(out, MemoryUtil.getInt(in));
      case 8 -> MemoryUtil.putLong(out, MemoryUtil.getLong(in));
      case 16 -> {
        MemoryUtil.putLong(out, MemoryUtil.getLong(in));
        MemoryUtil.putLong(out + 8, MemoryUtil.getLong(in + 8));
      }
      default -> MemoryUtil.copyMemory(in, out, outWidth);
    }
  }
}
