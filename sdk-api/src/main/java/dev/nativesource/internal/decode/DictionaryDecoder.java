package dev.nativesource.internal.decode;

import static java.util.Objects.requireNonNull;

import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.BatchMemory;
import dev.nativesource.spi.Fault;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.util.MemoryUtil;

/** Looks rows up in their dictionary. It checks each index that it follows. */
final class DictionaryDecoder extends Decoder {
  private final Integers indices;
  private final Decoder values;
  private final String path;

  DictionaryDecoder(Integers indices, Decoder values, String path) {
    this.indices = indices;
    this.values = values;
    this.path = path;
  }

  Decoder values() {
    return values;
  }

  @Override
  ArrayData take(ArrayData data, int[] rows, BatchMemory memory) {
    return values.take(
        requireNonNull(data.dictionary()), lookUp(data, indices, rows, path), memory);
  }

  /** Returns the dictionary's row for each of these rows. */
  static int[] lookUp(ArrayData data, Integers indices, int[] wanted, String path) {
    int size = requireNonNull(data.dictionary()).length();
    long address = data.address(0);
    int[] rows = Selection.withNulls(data, wanted);
    int[] entries = new int[rows.length];
    for (int i = 0; i < rows.length; i++) {
      long index = rows[i] == NULL_ROW ? NULL_ROW : indices.get(address, rows[i]);
      if (rows[i] != NULL_ROW && (index < 0 || index >= size)) {
        throw Fault.inColumn(path, "a dictionary index below " + size, indices.format(index));
      }
      entries[i] = (int) index;
    }
    return entries;
  }

  /**
   * Returns a decoder that keeps the dictionary, with 32-bit indices that carry all of the nulls.
   */
  Decoder keeping() {
    return new Decoder() {
      @Override
      ArrayData take(ArrayData data, int[] rows, BatchMemory memory) {
        ArrayData dictionary = requireNonNull(data.dictionary());
        var entries = new Selection(dictionary, lookUp(data, indices, rows, path), memory);
        ArrowBuf buffer = memory.allocate(4L * rows.length);
        for (int i = 0; i < rows.length; i++) {
          MemoryUtil.putInt(buffer.memoryAddress() + 4L * i, Math.max(0, entries.rows[i]));
        }
        ArrayData keys = entries.toArray(buffer);
        return new ArrayData(
            keys.length(),
            keys.nullCount(),
            keys.validity(),
            keys.buffers(),
            List.of(),
            values.all(dictionary, memory));
      }
    };
  }
}
