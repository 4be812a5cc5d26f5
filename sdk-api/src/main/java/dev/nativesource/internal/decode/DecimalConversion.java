package dev.nativesource.internal.decode;

import dev.nativesource.schema.ColumnType;
import dev.nativesource.spi.Fault;
import java.math.BigDecimal;
import java.math.BigInteger;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/**
 * Converts integers and decimals of any width and scale to decimal128 or decimal256, and never
 * rounds.
 */
public final class DecimalConversion implements FixedWidthDecoder.Conversion {
  private static final int LONG_DIGITS = 18;

  private final int width;
  private final int scale;
  private final @Nullable Integers narrow;
  private final ColumnType declared;
  private final ArrowType.Decimal to;
  private final int outWidth;
  private final String path;

  /** Values of at most 64 bits that are nearer to zero than this need only a sign extension. */
  private final long simpleBound;

  private DecimalConversion(
      int width, int scale, @Nullable Integers narrow, ColumnType declared, String path) {
    this.width = width;
    this.scale = scale;
    this.narrow = narrow;
    this.declared = declared;
    this.path = path;
    to = (ArrowType.Decimal) declared.arrowType();
    outWidth = to.getBitWidth() / 8;
    simpleBound =
        scale == to.getScale()
            ? BigInteger.TEN.pow(Math.min(to.getPrecision(), LONG_DIGITS)).longValueExact()
            : 0;
  }

  static @Nullable Decoder decoder(ArrowType sent, ColumnType declared, String path) {
    var to = (ArrowType.Decimal) declared.arrowType();
    DecimalConversion conversion;
    if (sent instanceof ArrowType.Int integer) {
      conversion =
          new DecimalConversion(integer.getBitWidth() / 8, 0, Integers.of(integer), declared, path);
    } else if (sent instanceof ArrowType.Decimal decimal) {
      int width = decimal.getBitWidth() / 8;
      if (decimal.getBitWidth() == to.getBitWidth()
          && decimal.getScale() == to.getScale()
          && decimal.getPrecision() <= to.getPrecision()) {
        return FixedWidthDecoder.plain(width);
      }
      Integers narrow = width == 4 ? Integers.INT32 : width == 8 ? Integers.INT64 : null;
      conversion = new DecimalConversion(width, decimal.getScale(), narrow, declared, path);
    } else {
      return null;
    }
    return FixedWidthDecoder.converting(conversion.width, conversion.outWidth, conversion);
  }

  /** Reads a little-endian two's complement number. */
  public static BigInteger read(long address, int width) {
    byte[] bigEndian = new byte[width];
    for (int i = 0; i < width; i++) {
      bigEndian[width - 1 - i] = MemoryUtil.getByte(address + i);
    }
    return new BigInteger(bigEndian);
  }

  @Override
  public void convert(long in, long out) {
    if (narrow == null) {
      rescale(read(in, width), out);
      return;
    }
    long value = narrow.get(in, 0);
    if (value < simpleBound && value > (narrow == Integers.UINT64 ? -1 : -simpleBound)) {
      MemoryUtil.putLong(out, value);
      for (int at = Long.BYTES; at < outWidth; at += Long.BYTES) {
        MemoryUtil.putLong(out + at, value >> 63);
      }
    } else {
      rescale(new BigInteger(narrow.format(value)), out);
    }
  }

  private void rescale(BigInteger unscaled, long out) {
    var value = new BigDecimal(unscaled, scale);
    BigDecimal shortest = value.stripTrailingZeros();
    long wholeDigits = (long) shortest.precision() - shortest.scale();
    if (value.signum() != 0
        && (shortest.scale() > to.getScale() || wholeDigits > to.getPrecision() - to.getScale())) {
      throw Fault.inColumn(path, "a value that fits " + declared + " exactly", value);
    }
    BigInteger result = shortest.setScale(to.getScale()).unscaledValue();
    for (int at = 0; at < outWidth; at += Long.BYTES) {
      MemoryUtil.putLong(out + at, result.shiftRight(Byte.SIZE * at).longValue());
    }
  }
}
