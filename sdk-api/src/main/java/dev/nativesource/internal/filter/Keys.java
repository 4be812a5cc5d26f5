package dev.nativesource.internal.filter;

import static org.apache.arrow.memory.util.MemoryUtil.getByte;
import static org.apache.arrow.memory.util.MemoryUtil.getInt;
import static org.apache.arrow.memory.util.MemoryUtil.getLong;
import static org.apache.arrow.memory.util.MemoryUtil.getShort;

import dev.nativesource.internal.binding.Domain;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.spi.ArrayData;
import java.util.Arrays;
import org.apache.arrow.memory.util.Float16;
import org.apache.arrow.vector.types.pojo.ArrowType;

/**
 * Reads values as longs that are ordered as SQL orders the values. That leaves one small loop for
 * each type and one for each operator, instead of one for each pair.
 */
public interface Keys {
  /** Writes the keys of {@code count} rows, from row {@code first}, to the start of the array. */
  void read(int first, int count, long[] keys);

  /** The same key for every row. */
  record Constant(long key) implements Keys {
    @Override
    public void read(int first, int count, long[] keys) {
      Arrays.fill(keys, 0, count, key);
    }
  }

  static Keys ofBits(long[] mask) {
    return (first, count, keys) -> {
      for (int i = 0; i < count; i++) {
        keys[i] = mask[(first + i) >>> 6] >>> (first + i) & 1;
      }
    };
  }

  static Keys ofColumn(ArrayData array, ColumnType type, Domain domain) {
    long address = array.address(0);
    if (domain == Domain.FLOATING) {
      return floating(address, type);
    }
    return switch (type.kind()) {
      case BOOLEAN -> ofBits(Masks.setIn(array.buffer(0), Masks.all(array.length())));
      case DECIMAL ->
          (first, count, keys) -> {
            for (int i = 0; i < count; i++) {
              long low = getLong(address + 16L * first + 16L * i);
              long high = getLong(address + 16L * first + 16L * i + 8);
              // A value beyond 64 bits saturates, which still orders it against any smaller one.
              keys[i] = high == low >> 63 ? low : high >> 63 ^ Long.MAX_VALUE;
            }
          };
      default -> integers(address, type);
    };
  }

  static Keys integers(long address, ColumnType type) {
    return switch (type.kind()) {
      case BYTE ->
          (first, count, keys) -> {
            for (int i = 0; i < count; i++) {
              keys[i] = getByte(address + first + i);
            }
          };
      case SHORT ->
          (first, count, keys) -> {
            for (int i = 0; i < count; i++) {
              keys[i] = getShort(address + 2L * first + 2L * i);
            }
          };
      case INTEGER, DATE, YEAR_MONTH_INTERVAL ->
          (first, count, keys) -> {
            for (int i = 0; i < count; i++) {
              keys[i] = getInt(address + 4L * first + 4L * i);
            }
          };
      case LONG, TIMESTAMP, TIMESTAMP_NTZ, DAY_TIME_INTERVAL ->
          (first, count, keys) -> {
            for (int i = 0; i < count; i++) {
              keys[i] = getLong(address + 8L * first + 8L * i);
            }
          };
      case ARROW ->
          integers(
              address,
              type.arrowType() instanceof ArrowType.Time time && time.getBitWidth() == Integer.SIZE
                  ? ColumnType.INTEGER
                  : ColumnType.LONG);
      default -> throw new AssertionError(type);
    };
  }

  private static Keys floating(long address, ColumnType type) {
    int scale = Decimals.scaleOf(type);
    return switch (type.kind()) {
      case FLOAT ->
          (first, count, keys) -> {
            for (int i = 0; i < count; i++) {
              keys[i] = ofDouble(Float.intBitsToFloat(getInt(address + 4L * first + 4L * i)));
            }
          };
      case DOUBLE ->
          (first, count, keys) -> {
            for (int i = 0; i < count; i++) {
              keys[i] = ofDoubleBits(getLong(address + 8L * first + 8L * i));
            }
          };
      case DECIMAL ->
          (first, count, keys) -> {
            for (int i = 0; i < count; i++) {
              long at = address + 16L * first + 16L * i;
              keys[i] = ofDouble(Decimals.toDouble(getLong(at + 8), getLong(at), scale));
            }
          };
      case ARROW ->
          Decimals.has256Bits(type)
              ? (first, count, keys) -> {
                for (int i = 0; i < count; i++) {
                  keys[i] = ofDouble(Decimals.read256Bits(address, first + i, scale).doubleValue());
                }
              }
              : (first, count, keys) -> {
                for (int i = 0; i < count; i++) {
                  keys[i] = ofDouble(Float16.toFloat(getShort(address + 2L * first + 2L * i)));
                }
              };
      default -> {
        Keys integers = integers(address, type);
        yield (first, count, keys) -> {
          integers.read(first, count, keys);
          for (int i = 0; i < count; i++) {
            keys[i] = ofDouble((double) keys[i]);
          }
        };
      }
    };
  }

  static long ofDouble(double value) {
    return ofDoubleBits(Double.doubleToRawLongBits(value));
  }

  /** Returns the number that has a key. */
  static double toDouble(long key) {
    return key == Long.MAX_VALUE
        ? Double.NaN
        : Math.copySign(Double.longBitsToDouble(Math.abs(key)), (double) Long.signum(key));
  }

  /** Negates the magnitude by the sign, so both zeros meet. Every NaN gets the largest key. */
  private static long ofDoubleBits(long bits) {
    long magnitude = bits & Long.MAX_VALUE;
    long sign = bits >> 63;
    return magnitude > 0x7FF0_0000_0000_0000L ? Long.MAX_VALUE : (magnitude ^ sign) - sign;
  }
}
