package dev.nativesource.internal.value;

import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.Bitmaps;
import dev.nativesource.spi.Fault;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.ExtensionTypeVector;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.jspecify.annotations.Nullable;

/**
 * The addresses of one plain column in the current batch, and the caches that outlast a batch. Not
 * thread-safe.
 *
 * <p>Loading checks the sizes of the buffers, and each offset is checked when it is used. The
 * caller answers for the row, and for the memory staying alive.
 */
final class Cells {
  private static final long NO_VALIDITY = 0;

  final ColumnPath path;
  final Cells[] children;
  int length;

  /** The fixed-width values, or the bytes of strings and binaries. */
  long values;

  private long validity;
  private boolean allNull;
  private long offsets;
  private long maxOffset;
  private @Nullable StringDecoder strings;
  private @Nullable DecimalCache decimals;
  private @Nullable DateCache dates;

  Cells(ColumnPath path) {
    this.path = path;
    children = new Cells[path.column().children().size()];
    Arrays.setAll(children, i -> new Cells(path.child(i)));
  }

  /** Loads the columns of a row, each from a vector that has at least this many values. */
  void loadColumns(List<? extends ValueVector> vectors, int rows) {
    for (int i = 0; i < children.length; i++) {
      loadChild(i, vectors.get(i), rows);
      if (vectors.get(i).getNullCount() == 0) {
        children[i].validity = NO_VALIDITY;
      }
    }
  }

  void load(ValueVector vector) {
    if (vector instanceof BaseFixedWidthVector fixed) {
      loadValidity(fixed.getValueCount(), fixed.getValidityBuffer());
      long width = fixed.getTypeWidth();
      values = address(fixed.getDataBuffer(), width == 0 ? Bitmaps.bytes(length) : width * length);
    } else if (vector instanceof BaseVariableWidthVector bytes) {
      loadValidity(bytes.getValueCount(), bytes.getValidityBuffer());
      loadBytes(bytes.getOffsetBuffer(), bytes.getDataBuffer());
    } else if (vector instanceof ListVector list) {
      loadValidity(list.getValueCount(), list.getValidityBuffer());
      loadChild(0, list.getDataVector(), 0);
      loadOffsets(list.getOffsetBuffer(), children[0].length);
    } else if (vector instanceof FixedSizeListVector list) {
      loadValidity(list.getValueCount(), list.getValidityBuffer());
      loadChild(0, list.getDataVector(), (long) length * list.getListSize());
    } else if (vector instanceof StructVector struct) {
      loadValidity(struct.getValueCount(), struct.getValidityBuffer());
      // A closed struct has no fields.
      for (int i = 0; length > 0 && i < children.length; i++) {
        loadChild(i, struct.getChildByOrdinal(i), length);
      }
    } else if (vector instanceof ExtensionTypeVector<?> extension) {
      load(extension.getUnderlyingVector());
    } else {
      length = ((NullVector) vector).getValueCount();
      allNull = true;
    }
  }

  /** Loads an array that has no children, and whose sizes were checked. */
  void load(ArrayData data) {
    length = data.length();
    validity = data.validity() == null ? NO_VALIDITY : data.validity().memoryAddress();
    allNull = data.buffers().isEmpty();
    if (data.buffers().size() == 2) {
      loadBytes(data.buffer(0), data.buffer(1));
    } else if (!allNull) {
      values = data.address(0);
    }
  }

  private void loadValidity(int count, ArrowBuf bits) {
    length = count;
    validity = address(bits, Bitmaps.bytes(count));
  }

  private void loadBytes(ArrowBuf starts, ArrowBuf bytes) {
    values = bytes.memoryAddress();
    loadOffsets(starts, bytes.capacity());
  }

  private void loadOffsets(ArrowBuf starts, long max) {
    offsets = address(starts, length == 0 ? 0 : Integer.BYTES * (length + 1L));
    maxOffset = max;
  }

  private void loadChild(int index, ValueVector vector, long needed) {
    Cells child = children[index];
    child.load(vector);
    if (child.length < needed) {
      throw Fault.inColumn(child.path.name(), needed + " values", child.length);
    }
  }

  private long address(ArrowBuf buffer, long needed) {
    if (buffer.capacity() < needed) {
      throw Fault.inColumn(path.name(), "a buffer of " + needed + " bytes", buffer.capacity());
    }
    return buffer.memoryAddress();
  }

  boolean isNull(int row) {
    return validity == NO_VALIDITY ? allNull : !Bitmaps.get(validity, row);
  }

  int intAt(int row) {
    return MemoryUtil.getInt(values + (long) Integer.BYTES * row);
  }

  long longAt(long index) {
    return MemoryUtil.getLong(values + Long.BYTES * index);
  }

  /** Returns where a string, a binary or a list starts. It is valid if {@link #size} returns. */
  int start(int row) {
    return MemoryUtil.getInt(offsets + (long) Integer.BYTES * row);
  }

  int size(int row) {
    int start = start(row);
    int end = start(row + 1);
    if (start < 0 || end < start || end > maxOffset) {
      throw badOffsets(row);
    }
    return end - start;
  }

  private Fault badOffsets(int row) {
    return Fault.inColumn(
        path.name(), "ascending offsets up to " + maxOffset, start(row) + " and " + start(row + 1));
  }

  byte[] bytes(long start, int size) {
    byte[] bytes = new byte[size];
    MemoryUtil.copyFromMemory(values + start, bytes, 0, size);
    return bytes;
  }

  String string(int row) {
    if (strings == null) {
      strings = new StringDecoder(path);
    }
    int start = start(row);
    return strings.decode(values + start, size(row), maxOffset - start);
  }

  DecimalCache decimals(int scale) {
    if (decimals == null) {
      decimals = new DecimalCache(scale, length);
    }
    return decimals;
  }

  DateCache dates() {
    if (dates == null) {
      dates = new DateCache(length);
    }
    return dates;
  }
}
