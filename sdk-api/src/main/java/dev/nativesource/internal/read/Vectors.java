package dev.nativesource.internal.read;

import static java.util.Objects.requireNonNull;

import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.Batch;
import dev.nativesource.spi.BatchMemory;
import dev.nativesource.spi.BatchStream;
import dev.nativesource.spi.SharedMemory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.jspecify.annotations.Nullable;

/** The vectors of a reader, into which each batch is loaded without copying it. */
final class Vectors {
  private final BufferAllocator allocator;
  private final VectorSchemaRoot root;
  private final Map<Long, Dictionary> dictionaries = new HashMap<>();
  private final Node[] columns;

  /** Takes fields as a {@link BatchStream} describes them. */
  Vectors(List<Field> fields, BufferAllocator allocator) {
    this.allocator = allocator;
    List<Field> rootFields = new ArrayList<>();
    columns = new Node[fields.size()];
    for (int i = 0; i < columns.length; i++) {
      Field field = fields.get(i);
      DictionaryEncoding encoding = field.getDictionary();
      Node values = null;
      if (encoding != null) {
        values = Node.create(Field.nullable(field.getName(), field.getType()), allocator, null);
        dictionaries.put(encoding.getId(), new Dictionary(values.vector, encoding));
        field =
            new Field(
                field.getName(),
                new FieldType(
                    field.isNullable(), encoding.getIndexType(), encoding, field.getMetadata()),
                null);
      }
      rootFields.add(field);
      columns[i] = Node.create(field, allocator, values);
    }
    root =
        new VectorSchemaRoot(
            rootFields,
            Stream.of(columns)
                .map(node -> node.vector)
                .collect(Collectors.toCollection(ArrayList::new)),
            0);
  }

  VectorSchemaRoot root() {
    return root;
  }

  Map<Long, Dictionary> dictionaries() {
    return Collections.unmodifiableMap(dictionaries);
  }

  /** Loads the first rows of a batch. The vectors take references of their own. */
  void load(Batch batch, int rows) {
    long bytes = 0;
    for (ArrayData column : batch.columns()) {
      bytes += AllValid.bytesFor(column);
    }
    var allValid = new AllValid(bytes, allocator, batch.memory());
    for (int i = 0; i < columns.length; i++) {
      columns[i].load(batch.columns().get(i), allValid);
    }
    root.setRowCount(rows);
  }

  void clear() {
    root.clear();
    dictionaries.values().forEach(dictionary -> dictionary.getVector().clear());
  }

  private static final class Node {
    final FieldVector vector;
    private final List<Field> childFields;
    private final @Nullable Node dictionary;
    private final Node[] children;

    private Node(FieldVector vector, Field field, @Nullable Node dictionary) {
      this.vector = vector;
      this.dictionary = dictionary;
      childFields = field.getChildren();
      children = new Node[childFields.size()];
      findChildren();
    }

    static Node create(Field field, BufferAllocator allocator, @Nullable Node dictionary) {
      return new Node(field.createVector(allocator), field, dictionary);
    }

    private void findChildren() {
      List<FieldVector> vectors = vector.getChildrenFromFields();
      Arrays.setAll(children, i -> new Node(vectors.get(i), childFields.get(i), null));
    }

    void load(ArrayData data, AllValid allValid) {
      // A struct vector forgets its fields when it is closed, and callers do close batches.
      if (children.length > 0 && vector instanceof StructVector struct && struct.size() == 0) {
        struct.initializeChildrenFromFields(childFields);
        findChildren();
      }
      var buffers = new ArrowBuf[vector instanceof NullVector ? 0 : 1 + data.buffers().size()];
      for (int i = 0; i < buffers.length; i++) {
        buffers[i] =
            i > 0
                ? data.buffer(i - 1)
                : data.validity() != null ? data.validity() : allValid.take(data.length());
      }
      vector.loadFieldBuffers(
          new ArrowFieldNode(data.length(), data.nullCount()), Arrays.asList(buffers));
      for (int i = 0; i < children.length; i++) {
        children[i].load(data.child(i), allValid);
      }
      if (dictionary != null) {
        dictionary.load(requireNonNull(data.dictionary()), allValid);
      }
    }
  }

  /**
   * Arrow's vectors need a validity buffer even when no value is null. One allocation serves a
   * whole batch, and each array has its own part of it, so that setting a null in one leaves the
   * others alone.
   */
  private static final class AllValid {
    private final SharedMemory memory;
    private long next;

    AllValid(long bytes, BufferAllocator allocator, BatchMemory batch) {
      ArrowBuf slab = allocator.buffer(bytes).setOne(0, bytes);
      memory = new SharedMemory(allocator);
      memory.chargeTo(slab);
      batch.hold(memory);
      next = slab.memoryAddress();
    }

    static long bytesFor(ArrayData data) {
      long bytes = data.nullCount() == 0 ? padded(data.length()) : 0;
      for (int i = 0; i < data.children().size(); i++) {
        bytes += bytesFor(data.child(i));
      }
      return data.dictionary() == null ? bytes : bytes + bytesFor(data.dictionary());
    }

    ArrowBuf take(int length) {
      ArrowBuf part = memory.view(next, padded(length));
      next += part.capacity();
      return part;
    }

    private static long padded(int bits) {
      return (bits + 63L) / 64 * Long.BYTES;
    }
  }
}
