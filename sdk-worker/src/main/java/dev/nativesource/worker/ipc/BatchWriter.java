package dev.nativesource.worker.ipc;

import com.google.flatbuffers.FlatBufferBuilder;
import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.Batch;
import dev.nativesource.spi.BatchMemory;
import dev.nativesource.spi.Layout;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.flatbuf.Buffer;
import org.apache.arrow.flatbuf.DictionaryBatch;
import org.apache.arrow.flatbuf.FieldNode;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.RecordBatch;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Writes each batch as those of its {@link Parts} that have changed, and then a record batch. */
public final class BatchWriter implements AutoCloseable {
  private final List<Layout> columns;

  /** The parts of the last batch, by their numbers. */
  private List<ArrayData> sent = List.of();

  /** While this is held, nothing else can have the addresses of those parts. */
  private @Nullable Batch last;

  public BatchWriter(List<Field> fields) {
    columns = fields.stream().map(field -> Layout.of(field, field.getName())).toList();
  }

  /** Takes the batch over. One that has parts stays open until the next is written. */
  public void write(Batch batch, ByteSink sink) throws IOException {
    List<ArrayData> parts = new ArrayList<>();
    try {
      var message = new Contents(batch.memory());
      for (int i = 0; i < columns.size(); i++) {
        writeParts(columns.get(i), batch.columns().get(i), parts, batch.memory(), sink);
        message.add(columns.get(i), batch.columns().get(i));
      }
      message.write(Metadata.NO_PART, batch.rowCount(), sink);
    } catch (IOException | RuntimeException | Error e) {
      parts.clear();
      throw e;
    } finally {
      close();
      if (parts.isEmpty()) {
        batch.close();
      } else {
        sent = parts;
        last = batch;
      }
    }
  }

  private void writeParts(
      Layout layout, ArrayData data, List<ArrayData> parts, BatchMemory memory, ByteSink sink)
      throws IOException {
    List<Layout> children = Parts.otherChildren(layout);
    for (int i = 0; i < children.size(); i++) {
      writeParts(children.get(i), data.child(i), parts, memory, sink);
    }
    Layout partLayout = Parts.of(layout);
    if (partLayout == null) {
      return;
    }
    ArrayData part = Parts.of(layout, data);
    writeParts(partLayout, part, parts, memory, sink);
    int number = parts.size();
    parts.add(part);
    if (sent.isEmpty() || !Place.of(sent.get(number)).equals(Place.of(part))) {
      var message = new Contents(memory);
      message.add(partLayout, part);
      message.write(number, part.length(), sink);
    }
  }

  /** Lets go of the last batch. */
  @Override
  public void close() {
    sent = List.of();
    if (last != null) {
      last.close();
      last = null;
    }
  }

  /** Where an array is. Arrays never change, so two at one place are equal. */
  private record Place(int length, Range validity, List<Range> buffers, List<Place> inside) {
    static Place of(ArrayData data) {
      List<ArrayData> inside =
          data.dictionary() == null ? data.children() : List.of(data.dictionary());
      return new Place(
          data.length(),
          Range.of(data.validity()),
          data.buffers().stream().map(Range::of).toList(),
          inside.stream().map(Place::of).toList());
    }
  }

  private record Range(long address, long bytes) {
    static Range of(@Nullable ArrowBuf buffer) {
      return buffer == null
          ? new Range(0, 0)
          : new Range(buffer.memoryAddress(), buffer.capacity());
    }
  }

  /** The arrays of one message, flattened in the format's order. */
  private static final class Contents {
    private final BatchMemory scratch;
    private final List<ArrayData> nodes = new ArrayList<>();
    private final List<Range> buffers = new ArrayList<>();
    private final List<Long> dataBufferCounts = new ArrayList<>();

    Contents(BatchMemory scratch) {
      this.scratch = scratch;
    }

    void add(Layout layout, ArrayData given) {
      ArrayData data =
          layout.shape() == Layout.Shape.BYTE_VIEWS ? Views.compact(layout, given, scratch) : given;
      nodes.add(data);
      if (layout.shape().buffers > 0) {
        buffers.add(Range.of(data.validity()));
      }
      data.buffers().forEach(buffer -> buffers.add(Range.of(buffer)));
      if (layout.shape() == Layout.Shape.BYTE_VIEWS) {
        dataBufferCounts.add(data.buffers().size() - 1L);
      }
      List<Layout> children = Parts.otherChildren(layout);
      for (int i = 0; i < children.size(); i++) {
        add(children.get(i), data.child(i));
      }
    }

    void write(int part, int length, ByteSink sink) throws IOException {
      long bodyBytes = 0;
      for (Range buffer : buffers) {
        bodyBytes += Messages.padded(buffer.bytes());
      }
      var builder = new FlatBufferBuilder(256 + 16 * (nodes.size() + buffers.size()));
      int header = describe(builder, length, bodyBytes);
      byte type = MessageHeader.RecordBatch;
      if (part != Metadata.NO_PART) {
        type = MessageHeader.DictionaryBatch;
        header = DictionaryBatch.createDictionaryBatch(builder, part, header, false);
      }
      sink.write(Messages.finish(builder, type, header, bodyBytes));
      for (Range buffer : buffers) {
        sink.write(buffer.address(), buffer.bytes());
        sink.write(new byte[(int) (Messages.padded(buffer.bytes()) - buffer.bytes())]);
      }
    }

    /** FlatBuffers builds each vector from its end. */
    private int describe(FlatBufferBuilder builder, int length, long bodyBytes) {
      RecordBatch.startNodesVector(builder, nodes.size());
      for (int i = nodes.size() - 1; i >= 0; i--) {
        FieldNode.createFieldNode(builder, nodes.get(i).length(), nodes.get(i).nullCount());
      }
      int nodeVector = builder.endVector();
      RecordBatch.startBuffersVector(builder, buffers.size());
      long offset = bodyBytes;
      for (int i = buffers.size() - 1; i >= 0; i--) {
        offset -= Messages.padded(buffers.get(i).bytes());
        Buffer.createBuffer(builder, offset, buffers.get(i).bytes());
      }
      int bufferVector = builder.endVector();
      int countVector =
          RecordBatch.createVariadicBufferCountsVector(
              builder, dataBufferCounts.stream().mapToLong(Long::longValue).toArray());
      return RecordBatch.createRecordBatch(
          builder, length, nodeVector, bufferVector, 0, countVector);
    }
  }
}
