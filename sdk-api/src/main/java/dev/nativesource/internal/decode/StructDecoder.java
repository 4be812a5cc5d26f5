package dev.nativesource.internal.decode;

import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.BatchMemory;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Decodes the fields of a struct. */
final class StructDecoder extends Decoder {
  private final List<Decoder> fields;
  private final boolean plain;

  StructDecoder(List<Decoder> fields) {
    this.fields = fields;
    this.plain = fields.stream().allMatch(Decoder::isPlain);
  }

  @Override
  boolean isPlain() {
    return plain;
  }

  @Override
  ArrayData all(ArrayData data, BatchMemory memory) {
    if (plain) {
      return data;
    }
    // A field may hold anything under a null struct, so those rows must not be converted.
    int[] rows = data.nullCount() == 0 ? null : Selection.withNulls(data, firstRows(data.length()));
    List<ArrayData> children = new ArrayList<>();
    for (int i = 0; i < fields.size(); i++) {
      Decoder field = fields.get(i);
      children.add(
          rows == null || field.isPlain()
              ? field.all(data.child(i), memory)
              : field.take(data.child(i), rows, memory));
    }
    return data.with(List.of(), children);
  }

  @Override
  ArrayData take(ArrayData data, int[] wanted, BatchMemory memory) {
    var selection = new Selection(data, wanted, memory);
    return selection.toArray(
        List.of(),
        IntStream.range(0, fields.size())
            .mapToObj(i -> fields.get(i).take(data.child(i), selection.rows, memory))
            .toList());
  }
}
