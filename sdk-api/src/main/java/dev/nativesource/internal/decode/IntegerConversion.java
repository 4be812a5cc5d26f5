package dev.nativesource.internal.decode;

import dev.nativesource.schema.ColumnType;
import dev.nativesource.spi.Fault;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Changes the width or the unit of an integer, and fails where that would change its value. */
record IntegerConversion(
    Integers from,
    Integers to,
    long multiplier,
    long divisor,
    ArrowType sent,
    ColumnType declared,
    String path)
    implements FixedWidthDecoder.Conversion {

  Decoder decoder() {
    return FixedWidthDecoder.converting(from.width, to.width, this);
  }

  @Override
  public void convert(long in, long out) {
    long value = from.get(in, 0);
    long result = divisor == 1 ? value * multiplier : value / divisor;
    boolean exact =
        divisor == 1
            ? Math.multiplyHigh(value, multiplier) == result >> 63
            : result * divisor == value;
    to.put(out, result);
    if (!exact || to.get(out, 0) != result || (from == Integers.UINT64 && value < 0)) {
      throw Fault.inColumn(
          path, "a value that fits " + declared + " exactly", from.format(value) + " as " + sent);
    }
  }
}
