package dev.nativesource.testlibrary;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.LongStream;

/** Builds well-formed arrays without nulls, for tests to add nulls to, slice or corrupt. */
public final class RawArrays {
  private static final byte[] NO_VALIDITY = null;
  private static final int LONGEST_INLINE_VIEW = 12;

  private RawArrays() {}

  /** Returns little-endian integers of this many bytes each. */
  public static byte[] pack(int width, long... values) {
    return pack(width, Arrays.stream(values).mapToObj(BigInteger::valueOf).toList());
  }

  public static byte[] pack(int width, List<BigInteger> values) {
    byte[] bytes = new byte[width * values.size()];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = values.get(i / width).shiftRight(8 * (i % width)).byteValue();
    }
    return bytes;
  }

  public static RawArray fixed(String format, int width, long... values) {
    return new RawArray(format, values.length, NO_VALIDITY, pack(width, values));
  }

  public static RawArray fixed(String format, int width, List<BigInteger> values) {
    return new RawArray(format, values.size(), NO_VALIDITY, pack(width, values));
  }

  public static RawArray ints(long... values) {
    return fixed("i", 4, values);
  }

  public static RawArray longs(long... values) {
    return fixed("l", 8, values);
  }

  public static RawArray range(long start, long end) {
    return longs(LongStream.range(start, end).toArray());
  }

  public static RawArray doubles(double... values) {
    return fixed("g", 8, Arrays.stream(values).mapToLong(Double::doubleToRawLongBits).toArray());
  }

  public static RawArray booleans(BitSet values, int length) {
    byte[] bits = Arrays.copyOf(values.toByteArray(), (length + 7) / 8);
    return new RawArray("b", length, NO_VALIDITY, bits);
  }

  public static RawArray nulls(int length) {
    return new RawArray("n", length).nullCount(length);
  }

  public static RawArray strings(String... values) {
    return stringsAs("u", values);
  }

  public static RawArray stringsAs(String format, String... values) {
    return binaries(format, Arrays.stream(values).map(value -> value.getBytes(UTF_8)).toList());
  }

  /** Lays values out in any of the string and binary formats. */
  public static RawArray binaries(String format, List<byte[]> values) {
    if (format.startsWith("v")) {
      return views(format, values);
    }
    var data = new ByteArrayOutputStream();
    long[] offsets = new long[values.size() + 1];
    for (int i = 0; i < values.size(); i++) {
      data.writeBytes(values.get(i));
      offsets[i + 1] = data.size();
    }
    if (format.startsWith("w:")) {
      return new RawArray(format, values.size(), NO_VALIDITY, data.toByteArray());
    }
    int width = Character.isUpperCase(format.charAt(0)) ? 8 : 4;
    return new RawArray(
        format, values.size(), NO_VALIDITY, pack(width, offsets), data.toByteArray());
  }

  /** Long values go to three data buffers in turn. */
  private static RawArray views(String format, List<byte[]> values) {
    var data = new ByteArrayOutputStream[3];
    Arrays.setAll(data, i -> new ByteArrayOutputStream());
    int used = 0;
    ByteBuffer views = ByteBuffer.allocate(16 * values.size()).order(ByteOrder.LITTLE_ENDIAN);
    for (int i = 0; i < values.size(); i++) {
      byte[] value = values.get(i);
      views.position(16 * i).putInt(value.length);
      if (value.length <= LONGEST_INLINE_VIEW) {
        views.put(value);
      } else {
        int index = used++ % data.length;
        views.put(value, 0, 4).putInt(index).putInt(data[index].size());
        data[index].writeBytes(value);
      }
    }
    var array = new RawArray(format, values.size(), NO_VALIDITY, views.array());
    long[] sizes = new long[Math.min(used, data.length)];
    for (int i = 0; i < sizes.length; i++) {
      array.buffer(2 + i, data[i].toByteArray());
      sizes[i] = data[i].size();
    }
    return array.buffer(2 + sizes.length, pack(8, sizes));
  }

  public static RawArray list(RawArray elements, long... offsets) {
    return listAs("+l", elements, offsets);
  }

  /** Returns a list ({@code +l}), a large list ({@code +L}) or a map ({@code +m}). */
  public static RawArray listAs(String format, RawArray elements, long... offsets) {
    byte[] packed = pack(format.equals("+L") ? 8 : 4, offsets);
    return new RawArray(format, offsets.length - 1, NO_VALIDITY, packed)
        .children(elements.named("item"));
  }

  /** Returns a list view ({@code +vl}) or a large one ({@code +vL}). */
  public static RawArray listView(String format, RawArray elements, long[] offsets, long[] sizes) {
    int width = format.equals("+vL") ? 8 : 4;
    return new RawArray(
            format, offsets.length, NO_VALIDITY, pack(width, offsets), pack(width, sizes))
        .children(elements.named("item"));
  }

  public static RawArray fixedSizeList(int size, int length, RawArray elements) {
    return new RawArray("+w:" + size, length, NO_VALIDITY).children(elements.named("item"));
  }

  public static RawArray map(RawArray keys, RawArray values, long... offsets) {
    RawArray entries = struct(keys.named("key").required(), values.named("value")).required();
    RawArray map = listAs("+m", entries, offsets);
    entries.named("entries");
    return map;
  }

  /** Returns a struct that is as long as its first field. */
  public static RawArray struct(RawArray... fields) {
    long length = fields.length == 0 ? 0 : fields[0].length();
    return new RawArray("+s", length, NO_VALIDITY).children(fields);
  }

  public static RawArray runs(long length, RawArray ends, RawArray values) {
    return new RawArray("+r", length)
        .children(ends.named("run_ends").required(), values.named("values"));
  }
}
