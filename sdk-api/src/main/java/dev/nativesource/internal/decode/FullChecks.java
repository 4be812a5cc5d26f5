package dev.nativesource.internal.decode;

import static java.util.Objects.requireNonNull;

import dev.nativesource.spi.ArrayChecks;
import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.Fault;
import dev.nativesource.spi.Layout;
import java.math.BigDecimal;
import java.math.BigInteger;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * The dearest level of {@link ArrayChecks}, which reads every value at every depth: bounds,
 * indices, run ends, UTF-8 and decimal precision.
 */
public final class FullChecks {
  private FullChecks() {}

  public static void check(Field field, ArrayData data) {
    check(field, data, field.getName());
  }

  private static void check(Field field, ArrayData data, String path) {
    DictionaryEncoding encoding = field.getDictionary();
    if (encoding != null) {
      DictionaryDecoder.lookUp(
          data, Integers.of(encoding.getIndexType()), Decoder.firstRows(data.length()), path);
    }
    ArrayData values = encoding == null ? data : requireNonNull(data.dictionary());
    checkValues(field, values, path);
    for (int i = 0; i < field.getChildren().size(); i++) {
      Field child = field.getChildren().get(i);
      check(child, values.child(i), path + "." + child.getName());
    }
  }

  private static void checkValues(Field field, ArrayData data, String path) {
    ArrowType type = field.getType();
    Layout layout = Layout.of(type, path);
    int length = data.length();
    ArrayChecks.checkBounds(layout, data);
    if (Decoders.STRINGS.contains(type.getTypeID())) {
      checkUtf8(layout, data);
    } else if (layout.shape() == Layout.Shape.LIST_VIEW) {
      ListDecoder.locate(layout, data, Decoder.firstRows(length), new int[length], new int[length]);
    } else if (type instanceof ArrowType.RunEndEncoded) {
      RunEndDecoder.readEnds(
          data, Integers.of((ArrowType.Int) field.getChildren().get(0).getType()), path);
    } else if (type instanceof ArrowType.Decimal decimal) {
      checkPrecision(decimal, data, path);
    }
  }

  private static void checkUtf8(Layout layout, ArrayData data) {
    if (layout.width() == Integer.BYTES && isUtf8AsAWhole(data)) {
      return;
    }
    int length = data.length();
    int[] rows = Selection.withNulls(data, Decoder.firstRows(length));
    long[] addresses = new long[length];
    int[] lengths = new int[length];
    BytesDecoder.locate(layout, data, rows, addresses, lengths);
    for (int row = 0; row < length; row++) {
      if (!Utf8.isValid(addresses[row], lengths[row])) {
        throw Fault.inColumn(layout.path(), "UTF-8", "other bytes at position " + row);
      }
    }
  }

  /** Clears most plain arrays. The others are checked row by row, which finds the culprit. */
  private static boolean isUtf8AsAWhole(ArrayData data) {
    long offsets = data.address(0);
    long values = data.address(1);
    int end = MemoryUtil.getInt(offsets + 4L * data.length());
    if (data.length() == 0 || Utf8.isAscii(values, end)) {
      return true;
    }
    for (int row = 0; row < data.length(); row++) {
      int start = MemoryUtil.getInt(offsets + 4L * row);
      if (start < end && Utf8.isContinuation(MemoryUtil.getByte(values + start))) {
        return false;
      }
    }
    return Utf8.isValid(values, end);
  }

  private static void checkPrecision(ArrowType.Decimal type, ArrayData data, String path) {
    BigInteger bound = BigInteger.TEN.pow(type.getPrecision());
    int width = type.getBitWidth() / 8;
    long longBound = bound.min(BigInteger.valueOf(Long.MAX_VALUE)).longValue();
    long values = data.address(0);
    for (int row = 0; row < data.length(); row++) {
      long address = values + (long) row * width;
      if (width == 16) {
        long low = MemoryUtil.getLong(address);
        if (MemoryUtil.getLong(address + 8) == low >> 63 && low < longBound && low > -longBound) {
          continue;
        }
      }
      BigInteger value = DecimalConversion.read(address, width);
      if (!data.isNull(row) && value.abs().compareTo(bound) >= 0) {
        throw Fault.inColumn(
            path,
            "a precision of at most " + type.getPrecision() + " digits",
            new BigDecimal(value, type.getScale()));
      }
    }
  }
}
