package dev.nativesource.worker.ipc;

import static dev.nativesource.worker.ipc.Messages.require;

import dev.nativesource.spi.ArrayChecks;
import dev.nativesource.spi.ArrayChecks.Fit;
import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.Batch;
import dev.nativesource.spi.BatchMemory;
import dev.nativesource.spi.Fault;
import dev.nativesource.spi.Layout;
import dev.nativesource.spi.SharedMemory;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Reads what {@link BatchWriter} wrote. Each body becomes one allocation, of which the buffers are
 * slices. It is checked after that copy, so its sender cannot change what was checked.
 */
public final class BatchReader implements AutoCloseable {
  private final List<Layout> columns;
  private final BufferAllocator allocator;
  private final boolean checksBounds;

  /** The latest of each of the {@link Parts}, by its number. */
  private final Map<Integer, Part> parts = new HashMap<>();

  private record Part(ArrayData values, SharedMemory body) {}

  private BatchReader(List<Field> fields, BufferAllocator allocator, boolean checksBounds) {
    columns = fields.stream().map(field -> Layout.of(field, field.getName())).toList();
    this.allocator = allocator;
    this.checksBounds = checksBounds;
  }

  /** Reads a worker's batches, and checks their sizes and bounds. */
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
      return new Delivery(source, memory).batch();
    } catch (IOException | RuntimeException | Error e) {
      memory.close();
      close();
      throw e;
    }
  }

  /** Lets go of the parts that it kept for later batches. */
  @Override
  public void close() {
    parts.values().forEach(part -> part.body().release());
    parts.clear();
  }

  /**
   * Sizes are worked out by the worker, so a wrong one means that the worker is damaged. Offsets
   * and views are the library's own, so a wrong one is its fault.
   */
  private static void check(Layout layout, ArrayData data) throws ProtocolException {
    try {
      int nulls = layout.shape() == Layout.Shape.NULL ? data.length() : 0;
      if (data.validity() != null) {
        nulls = ArrayChecks.countNulls(layout, data.validity(), data.length(), Fit.EXACTLY);
      }
      require(nulls == data.nullCount(), "a wrong count of nulls");
      ArrayChecks.checkSizes(layout, data, Fit.EXACTLY);
    } catch (Fault fault) {
      throw new ProtocolException("an array of wrong sizes (" + fault.reason() + ")");
    }
    ArrayChecks.checkBounds(layout, data);
  }

  /** The messages of one batch. */
  private final class Delivery {
    private final ByteSource source;
    private final BatchMemory memory;
    private Metadata next;
    private int partsSeen;
    private int partsRead;

    Delivery(ByteSource source, BatchMemory memory) throws IOException {
      this.source = source;
      this.memory = memory;
      next = Metadata.parse(Messages.readMetadata(source));
    }

    Batch batch() throws IOException {
      Queue<ArrayData> found = new ArrayDeque<>();
      findParts(columns, found);
      require(next.part == Metadata.NO_PART, "a message out of its turn");
      return new Batch(next.rowCount, readBody(columns, found, newBody()), memory);
    }

    private void findParts(List<Layout> layouts, Queue<ArrayData> found) throws IOException {
      for (Layout layout : layouts) {
        findParts(Parts.otherChildren(layout), found);
        Layout part = Parts.of(layout);
        if (part != null) {
          found.add(part(part));
        }
      }
    }

    private ArrayData part(Layout layout) throws IOException {
      int readBefore = partsRead;
      Queue<ArrayData> inside = new ArrayDeque<>();
      findParts(List.of(layout), inside);
      int number = partsSeen++;
      Part part = parts.get(number);
      if (next.part == number) {
        if (part != null) {
          parts.remove(number);
          part.body().release();
        }
        SharedMemory body = newBody();
        part = new Part(readBody(List.of(layout), inside, body).get(0), body);
        body.retain();
        parts.put(number, part);
        partsRead++;
        next = Metadata.parse(Messages.readMetadata(source));
      } else if (part != null && partsRead == readBefore) {
        // Had a part inside it been replaced, it would lead into memory that is free.
        part.body().retain();
        memory.hold(part.body());
      } else {
        throw new ProtocolException("a batch without one of its dictionaries");
      }
      return part.values();
    }

    private SharedMemory newBody() {
      var body = new SharedMemory(allocator);
      memory.hold(body);
      return body;
    }

    private List<ArrayData> readBody(
        List<Layout> layouts, Queue<ArrayData> found, SharedMemory body) throws IOException {
      ArrowBuf bytes = allocator.buffer(next.bodyBytes);
      body.chargeTo(bytes);
      source.read(bytes.memoryAddress(), next.bodyBytes);
      var tree = new Tree(next, body, bytes.memoryAddress(), found);
      List<ArrayData> arrays = tree.arrays(layouts);
      tree.requireEnd();
      for (ArrayData array : arrays) {
        require(array.length() == next.rowCount, "a column of another length than its batch");
      }
      return arrays;
    }
  }

  /** Deals the flat lists of one message out to its arrays. */
  private final class Tree {
    private final Metadata metadata;
    private final SharedMemory body;
    private final Queue<ArrayData> found;
    private long address;
    private int nodes;
    private int buffers;
    private int views;

    Tree(Metadata metadata, SharedMemory body, long address, Queue<ArrayData> found) {
      this.metadata = metadata;
      this.body = body;
      this.address = address;
      this.found = found;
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
              layout.shape() == Layout.Shape.LIST_VIEW
                  ? List.of(found.remove())
                  : arrays(layout.children()),
              layout.dictionary() == null ? null : found.remove());
      if (checksBounds) {
        check(layout, array);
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
