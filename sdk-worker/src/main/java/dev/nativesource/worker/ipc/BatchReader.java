package dev.nativesource.worker.ipc;

import static dev.nativesource.worker.ipc.Messages.require;

import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.Batch;
import dev.nativesource.spi.BatchMemory;
import dev.nativesource.spi.Layout;
import dev.nativesource.spi.SharedMemory;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Reads what {@link BatchWriter} wrote. Each body becomes one allocation, of which the buffers are
 * parts. It is checked after that copy, so its sender cannot change what was checked.
 */
public final class BatchReader {
  private final List<Layout> columns;
  private final BufferAllocator allocator;
  private final boolean checksBounds;

  private BatchReader(List<Field> fields, BufferAllocator allocator, boolean checksBounds) {
    columns = fields.stream().map(field -> Layout.of(field, field.getName())).toList();
    this.allocator = allocator;
    this.checksBounds = checksBounds;
  }

  /** Reads a worker's batches, and checks their {@link Bounds}. */
  public static BatchReader ofWorker(List<Field> fields, BufferAllocator allocator) {
    return new BatchReader(fields, allocator, true);
  }

  /** Reads a host's batches, whose every value the API has checked. */
  public static BatchReader ofHost(List<Field> fields, BufferAllocator allocator) {
    return new BatchReader(fields, allocator, false);
  }

  /** Returns a batch that the caller owns. A damaged message is a {@link ProtocolException}. */
  public Batch read(ByteSource source) throws IOException {
    var memory = new BatchMemory(allocator);
    try {
      return read(MessageHeader.RecordBatch, columns, source, memory);
    } catch (IOException | RuntimeException | Error e) {
      memory.close();
      throw e;
    }
  }

  private Batch read(byte type, List<Layout> layouts, ByteSource source, BatchMemory memory)
      throws IOException {
    Queue<ArrayData> dictionaries = new ArrayDeque<>();
    readDictionaries(layouts, source, memory, dictionaries);
    Metadata metadata = Metadata.parse(Messages.readMetadata(source), type);
    ArrowBuf body = allocator.buffer(metadata.bodyBytes);
    var shared = new SharedMemory(allocator);
    shared.chargeTo(body);
    memory.hold(shared);
    source.read(body.memoryAddress(), metadata.bodyBytes);
    var tree = new Tree(metadata, shared, body.memoryAddress(), dictionaries);
    List<ArrayData> arrays = tree.arrays(layouts);
    tree.requireEnd();
    for (ArrayData array : arrays) {
      require(array.length() == metadata.rowCount, "a column of another length than its batch");
    }
    return new Batch(metadata.rowCount, arrays, memory);
  }

  private void readDictionaries(
      List<Layout> layouts, ByteSource source, BatchMemory memory, Queue<ArrayData> found)
      throws IOException {
    for (Layout layout : layouts) {
      readDictionaries(layout.children(), source, memory, found);
      if (layout.dictionary() != null) {
        found.addAll(
            read(MessageHeader.DictionaryBatch, List.of(layout.dictionary()), source, memory)
                .columns());
      }
    }
  }

  /** Deals the flat lists of one message out to its arrays. */
  private final class Tree {
    private final Metadata metadata;
    private final SharedMemory body;
    private final Queue<ArrayData> dictionaries;
    private long address;
    private int nodes;
    private int buffers;
    private int views;

    Tree(Metadata metadata, SharedMemory body, long address, Queue<ArrayData> dictionaries) {
      this.metadata = metadata;
      this.body = body;
      this.address = address;
      this.dictionaries = dictionaries;
    }

    List<ArrayData> arrays(List<Layout> layouts) throws ProtocolException {
      List<ArrayData> arrays = new ArrayList<>(layouts.size());
      for (Layout layout : layouts) {
        arrays.add(array(layout));
      }
      return arrays;
    }

    private ArrayData array(Layout layout) throws ProtocolException {
      require(nodes < metadata.lengths.length, "too few arrays");
      int length = metadata.lengths[nodes];
      int nullCount = metadata.nullCounts[nodes++];
      ArrowBuf validity = layout.shape().buffers == 0 ? null : buffer();
      int count = layout.shape().buffers - 1;
      if (layout.shape() == Layout.Shape.BYTE_VIEWS) {
        require(views < metadata.dataBufferCounts.length, "too few counts of data buffers");
        count = 1 + metadata.dataBufferCounts[views++];
      }
      List<ArrowBuf> rest = new ArrayList<>();
      for (int i = 0; i < count; i++) {
        rest.add(buffer());
      }
      var array =
          new ArrayData(
              length,
              nullCount,
              nullCount == 0 ? null : validity,
              rest,
              arrays(layout.children()),
              layout.dictionary() == null ? null : dictionaries.remove());
      if (checksBounds) {
        Bounds.check(layout, array);
      }
      return array;
    }

    private ArrowBuf buffer() throws ProtocolException {
      require(buffers < metadata.bufferBytes.length, "too few buffers");
      long bytes = metadata.bufferBytes[buffers++];
      ArrowBuf buffer = bytes == 0 ? allocator.getEmpty() : body.view(address, bytes);
      address += Messages.padded(bytes);
      return buffer;
    }

    void requireEnd() throws ProtocolException {
      require(
          nodes == metadata.lengths.length && buffers == metadata.bufferBytes.length,
          "too many arrays or buffers");
    }
  }
}
