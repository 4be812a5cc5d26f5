package dev.nativesource.spark.row;

import static java.util.Objects.requireNonNull;

import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.spark.error.NativeSparkException;
import dev.nativesource.spark.version.Shapes;
import dev.nativesource.spark.version.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.CalendarInterval;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Collects one column of a batch.
 *
 * <p>One class switches on the type, because a call that could reach a class for each type would be
 * a virtual call for every value.
 */
final class ColumnBuilder implements AutoCloseable {
  private static final int FIRST_CAPACITY = 64;

  /** The column's name, after those of the columns that hold it. */
  private final String path;

  private final Column column;
  private final ColumnType.Kind kind;

  /** The kind whose buffers it has, which for an extension is that of its storage. */
  private final ColumnType.Kind layout;

  private final @Nullable Ticks ticks;
  private final BufferAllocator allocator;

  /** The bytes of a value, or of an offset. */
  private final int width;

  /**
   * The least unscaled value with too many digits, for a decimal that a long holds. Otherwise 0.
   */
  private final long decimalBound;

  private final Buffer validity;

  /** Values, or offsets. */
  private final Buffer slots;

  /** The contents of strings and binaries. */
  private final Buffer bytes;

  private final ColumnBuilder[] children;
  private int capacity;
  private int count;
  private int nulls;

  /** The last offset. */
  private int end;

  ColumnBuilder(
      String path, Column column, BufferAllocator allocator, boolean checksSmallDecimals) {
    this.path = path;
    this.column = column;
    this.allocator = allocator;
    kind = column.type().kind();
    layout = column.type() instanceof ColumnType.Extension it ? it.storage().kind() : kind;
    ticks = kind == ColumnType.Kind.ARROW ? Ticks.of(path, column.type()) : null;
    width =
        switch (layout) {
          case NULL, STRUCT, UNSUPPORTED, EXTENSION -> 0;
          case BOOLEAN, BYTE -> 1;
          case SHORT -> 2;
          case INTEGER, FLOAT, DATE, YEAR_MONTH_INTERVAL, STRING, BINARY, ARRAY, MAP -> 4;
          case LONG, DOUBLE, TIMESTAMP, TIMESTAMP_NTZ, DAY_TIME_INTERVAL, ARROW -> 8;
          case DECIMAL, CALENDAR_INTERVAL -> 16;
        };
    decimalBound =
        column.type() instanceof ColumnType.Decimal decimal
                && decimal.precision() <= Decimal.MAX_LONG_DIGITS()
            ? (checksSmallDecimals
                ? BigInteger.TEN.pow(decimal.precision()).longValue()
                : Long.MAX_VALUE)
            : 0;
    validity = new Buffer(allocator);
    slots = new Buffer(allocator);
    bytes = new Buffer(allocator);
    children =
        column.children().stream()
            .map(
                child ->
                    new ColumnBuilder(
                        path + "." + child.name(), child, allocator, checksSmallDecimals))
            .toArray(ColumnBuilder[]::new);
    grow();
  }

  /** Appends one field of some rows, and returns about how many bytes it takes. */
  long append(StagedRows rows, int field) {
    boolean holdsBytes = kind == ColumnType.Kind.STRING || kind == ColumnType.Kind.BINARY;
    boolean holdsWords =
        width == Long.BYTES
            || decimalBound > 0
            || (width == Integer.BYTES && !holdsBytes && children.length == 0);
    boolean isConverted = kind == ColumnType.Kind.ARROW || kind == ColumnType.Kind.EXTENSION;
    if (isConverted || (!holdsBytes && !holdsWords)) {
      long size = 0;
      for (int i = 0; i < rows.count; i++) {
        size += append(rows.row(i), field);
      }
      return size;
    }
    while (count + rows.count > capacity) {
      grow();
    }
    if (rows.hasNull(field)) {
      for (int i = 0; i < rows.count; i++) {
        if (rows.isNull(i, field)) {
          setBit(validity, count + i, false);
          nulls++;
          // Zero is an empty value of each of these types.
          rows.words[rows.starts[i] + rows.nullWords + field] = 0;
        }
      }
    }
    long slot = slots.address + (long) width * count;
    count += rows.count;
    long size = (long) width * rows.count;
    if (holdsBytes) {
      return size + copyBytes(rows, rows.nullWords + field, slot);
    }
    if (decimalBound > 0) {
      copyDecimals(rows, field, slot);
    } else {
      copyWords(rows, rows.nullWords + field, slot);
    }
    return size;
  }

  private void copyDecimals(StagedRows rows, int field, long slot) {
    long[] words = rows.words;
    int[] starts = rows.starts;
    int word = rows.nullWords + field;
    for (int i = 0; i < rows.count; i++) {
      long unscaled = words[starts[i] + word];
      if (!putUnscaled(unscaled, slot + 16L * i)) {
        putDecimal(rows.row(i), field, slot + 16L * i);
      }
    }
  }

  /** Returns false for a value with too many digits. */
  private boolean putUnscaled(long unscaled, long slot) {
    Platform.putLong(null, slot, unscaled);
    Platform.putLong(null, slot + 8, unscaled >> 63);
    return unscaled < decimalBound && unscaled > -decimalBound;
  }

  private void copyWords(StagedRows rows, int word, long slot) {
    long[] words = rows.words;
    int[] starts = rows.starts;
    int length = rows.count;
    if (width == Long.BYTES) {
      for (int i = 0; i < length; i++) {
        Platform.putLong(null, slot + 8L * i, words[starts[i] + word]);
      }
    } else {
      for (int i = 0; i < length; i++) {
        Platform.putInt(null, slot + 4L * i, (int) words[starts[i] + word]);
      }
    }
  }

  /** A row pads each value to whole words, and the next value overwrites that padding here. */
  private long copyBytes(StagedRows rows, int word, long slot) {
    long[] words = rows.words;
    int[] starts = rows.starts;
    int length = rows.count;
    bytes.reserve(end + (long) Long.BYTES * starts[length]);
    long target = bytes.address;
    int position = end;
    for (int i = 0; i < length; i++) {
      long offsetAndSize = words[starts[i] + word];
      int from = starts[i] + (int) (offsetAndSize >>> Integer.SIZE) / Long.BYTES;
      int size = (int) offsetAndSize;
      for (int copied = 0; copied < size; copied += Long.BYTES) {
        Platform.putLong(null, target + position + copied, words[from++]);
      }
      position += size;
      Platform.putInt(null, slot + 4L * i + 4, position);
    }
    int added = position - end;
    end = position;
    return added;
  }

  /** Appends one value, and returns about how many bytes it takes. */
  long append(SpecializedGetters row, int ordinal) {
    if (row.isNullAt(ordinal)) {
      return appendNull();
    }
    long slot = nextSlot();
    switch (kind) {
      case LONG, TIMESTAMP, TIMESTAMP_NTZ, DAY_TIME_INTERVAL ->
          Platform.putLong(null, slot, row.getLong(ordinal));
      case INTEGER, DATE, YEAR_MONTH_INTERVAL -> Platform.putInt(null, slot, row.getInt(ordinal));
      case DOUBLE -> Platform.putDouble(null, slot, row.getDouble(ordinal));
      case STRING -> {
        UTF8String text = row.getUTF8String(ordinal);
        return appendBytes(slot, text.getBaseObject(), text.getBaseOffset(), text.numBytes());
      }
      default -> {
        return appendOther(row, ordinal, slot);
      }
    }
    return width;
  }

  /** These are apart so that the common types stay small enough to inline. */
  private long appendOther(SpecializedGetters row, int ordinal, long slot) {
    switch (kind) {
      case BOOLEAN -> setBit(slots, count - 1, row.getBoolean(ordinal));
      case BYTE -> Platform.putByte(null, slot, row.getByte(ordinal));
      case SHORT -> Platform.putShort(null, slot, row.getShort(ordinal));
      case FLOAT -> Platform.putFloat(null, slot, row.getFloat(ordinal));
      case DECIMAL -> putDecimal(row, ordinal, slot);
      case CALENDAR_INTERVAL -> putInterval(row.getInterval(ordinal), slot);
      case BINARY -> {
        return appendBytes(slot, row.getBinary(ordinal));
      }
      case ARRAY -> {
        ArrayData elements = row.getArray(ordinal);
        advance(slot, elements.numElements());
        return width + children[0].appendAll(elements);
      }
      case MAP -> {
        MapData map = row.getMap(ordinal);
        advance(slot, map.numElements());
        ColumnBuilder entries = children[0];
        for (int i = 0; i < map.numElements(); i++) {
          entries.nextSlot();
        }
        return width
            + entries.children[0].appendAll(map.keyArray())
            + entries.children[1].appendAll(map.valueArray());
      }
      case STRUCT -> {
        InternalRow fields = row.getStruct(ordinal, children.length);
        long size = 0;
        for (int i = 0; i < children.length; i++) {
          size += children[i].append(fields, i);
        }
        return size;
      }
      case ARROW -> Platform.putLong(null, slot, requireNonNull(ticks).get(row, ordinal));
      case EXTENSION -> {
        return appendExtension(row, ordinal, slot);
      }
      default -> throw new AssertionError(column);
    }
    return width;
  }

  /** Appends a variant's metadata and value, or a shape's well-known binary. */
  private long appendExtension(SpecializedGetters row, int ordinal, long slot) {
    if (layout == ColumnType.Kind.STRUCT) {
      Values.Variant variant = Values.variant(row, ordinal);
      return children[0].appendBytes(children[0].nextSlot(), variant.metadata())
          + children[1].appendBytes(children[1].nextSlot(), variant.value());
    }
    return appendBytes(slot, Shapes.toWkb(row, ordinal));
  }

  long appendAll(ArrayData elements) {
    long size = 0;
    for (int i = 0; i < elements.numElements(); i++) {
      size += append(elements, i);
    }
    return size;
  }

  private long appendNull() {
    long slot = nextSlot();
    setBit(validity, count - 1, false);
    nulls++;
    long size = width;
    switch (layout) {
      case STRING, BINARY, ARRAY, MAP -> advance(slot, 0);
      case BOOLEAN -> setBit(slots, count - 1, false);
      case STRUCT -> {
        for (ColumnBuilder child : children) {
          size += child.appendNull();
        }
      }
      default -> Platform.setMemory(slot, (byte) 0, width);
    }
    return size;
  }

  /** Adds a value that is not null, and returns the address of its slot. */
  private long nextSlot() {
    if (count == capacity) {
      grow();
    }
    return slots.address + (long) width * count++;
  }

  /** Validity starts as all ones, so that only a null costs a write. */
  private void grow() {
    if (capacity > Integer.MAX_VALUE / 2) {
      throw tooLarge();
    }
    int larger = Math.max(FIRST_CAPACITY, 2 * capacity);
    validity.reserve(larger / Byte.SIZE);
    Platform.setMemory(
        validity.address + capacity / Byte.SIZE, (byte) -1, (larger - capacity) / Byte.SIZE);
    slots.reserve(width * (larger + 1L));
    if (capacity == 0) {
      Platform.setMemory(slots.address, (byte) 0, width);
    }
    capacity = larger;
  }

  private static void setBit(Buffer bitmap, int index, boolean value) {
    long address = bitmap.address + (index >>> 3);
    int mask = 1 << (index & 7);
    int old = Platform.getByte(null, address);
    Platform.putByte(null, address, (byte) (value ? old | mask : old & ~mask));
  }

  private long appendBytes(long slot, byte[] value) {
    return appendBytes(slot, value, Platform.BYTE_ARRAY_OFFSET, value.length);
  }

  private long appendBytes(long slot, @Nullable Object base, long offset, int length) {
    int start = end;
    advance(slot, length);
    bytes.reserve(end);
    Platform.copyMemory(base, offset, null, bytes.address + start, length);
    return width + (long) length;
  }

  /** Writes the offset after a slot. */
  private void advance(long slot, int length) {
    end += length;
    if (end < 0) {
      throw tooLarge();
    }
    Platform.putInt(null, slot + width, end);
  }

  private RuntimeException tooLarge() {
    return NativeSparkException.raise(
        "A value of column " + path + " is too large for an Arrow batch");
  }

  private void putDecimal(SpecializedGetters row, int ordinal, long slot) {
    var type = (ColumnType.Decimal) column.type();
    Decimal value = row.getDecimal(ordinal, type.precision(), type.scale());
    if (decimalBound > 0
        && value.precision() <= Decimal.MAX_LONG_DIGITS()
        && value.scale() == type.scale()
        && putUnscaled(value.toUnscaledLong(), slot)) {
      return;
    }
    // Spark's own readers pass on what a file holds, whatever its type says.
    BigDecimal given = value.toJavaBigDecimal();
    BigDecimal scaled = given.setScale(type.scale(), RoundingMode.DOWN);
    if (scaled.precision() > type.precision() || scaled.compareTo(given) != 0) {
      throw NativeSparkException.raise(
          "The value %s in column %s does not fit decimal(%d,%d)"
              .formatted(given.toPlainString(), path, type.precision(), type.scale()));
    }
    BigInteger unscaled = scaled.unscaledValue();
    Platform.putLong(null, slot, unscaled.longValue());
    Platform.putLong(null, slot + 8, unscaled.shiftRight(Long.SIZE).longValue());
  }

  private void putInterval(CalendarInterval value, long slot) {
    long nanoseconds = value.microseconds * 1_000;
    if (nanoseconds / 1_000 != value.microseconds) {
      throw NativeSparkException.raise(
          "The time part of " + value + " in column " + path + " does not fit Arrow's nanoseconds");
    }
    Platform.putInt(null, slot, value.months);
    Platform.putInt(null, slot + 4, value.days);
    Platform.putLong(null, slot + 8, nanoseconds);
  }

  /** Lends the values to a vector until the next append, and starts again. */
  void finish(FieldVector vector) {
    // A vector makes its own validity when there are no nulls, and ours can then stay as it is.
    ArrowBuf bits = nulls == 0 ? allocator.getEmpty() : copyValidity();
    List<ArrowBuf> buffers =
        switch (layout) {
          case NULL -> List.of();
          case STRUCT -> List.of(bits);
          case STRING, BINARY -> List.of(bits, slots.memory(), bytes.memory());
          default -> List.of(bits, slots.memory());
        };
    try (bits) {
      vector.loadFieldBuffers(new ArrowFieldNode(count, nulls), buffers);
    }
    for (int i = 0; i < children.length; i++) {
      children[i].finish(vector.getChildrenFromFields().get(i));
    }
    count = 0;
    nulls = 0;
    end = 0;
  }

  private ArrowBuf copyValidity() {
    long size = (count + 7L) / Byte.SIZE;
    ArrowBuf copy = allocator.buffer(size);
    copy.setBytes(0, validity.memory(), 0, size);
    Platform.setMemory(validity.address, (byte) -1, size);
    return copy;
  }

  @Override
  public void close() {
    validity.close();
    slots.close();
    bytes.close();
    Stream.of(children).forEach(ColumnBuilder::close);
  }
}
