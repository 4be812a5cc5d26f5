package dev.nativesource.worker.ipc;

import static java.util.Objects.requireNonNull;

import com.google.flatbuffers.FlatBufferBuilder;
import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.Batch;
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

/** Writes each batch as a replacement for each of its dictionaries, and then a record batch. */
public final class BatchWriter {
  private final List<Layout> columns;

  public BatchWriter(List<Field> fields) {
    columns = fields.stream().map(field -> Layout.of(field, field.getName())).toList();
  }

  public void write(Batch batch, ByteSink sink) throws IOException {
    var message = new Contents(sink, 0);
    for (int i = 0; i < columns.size(); i++) {
      message.add(columns.get(i), batch.columns().get(i));
    }
    message.write(MessageHeader.RecordBatch, batch.rowCount());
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
    private final ByteSink sink;
    private final List<ArrayData> nodes = new ArrayList<>();
    private final List<Range> buffers = new ArrayList<>();
    private final List<Long> dataBufferCounts = new ArrayList<>();
    private long nextDictionaryId;

    Contents(ByteSink sink, long nextDictionaryId) {
      this.sink = sink;
      this.nextDictionaryId = nextDictionaryId;
    }

    void add(Layout layout, ArrayData data) throws IOException {
      nodes.add(data);
      if (layout.shape().buffers > 0) {
        buffers.add(Range.of(data.validity()));
      }
      data.buffers().forEach(buffer -> buffers.add(Range.of(buffer)));
      if (layout.shape() == Layout.Shape.BYTE_VIEWS) {
        dataBufferCounts.add(data.buffers().size() - 1L);
      }
      for (int i = 0; i < layout.children().size(); i++) {
        add(layout.children().get(i), data.child(i));
      }
      if (layout.dictionary() != null) {
        ArrayData values = requireNonNull(data.dictionary());
        var dictionary = new Contents(sink, nextDictionaryId);
        dictionary.add(layout.dictionary(), values);
        dictionary.write(MessageHeader.DictionaryBatch, values.length());
        nextDictionaryId = dictionary.nextDictionaryId + 1;
      }
    }

    void write(byte type, int length) throws IOException {
      long bodyBytes = 0;
      for (Range buffer : buffers) {
        bodyBytes += Messages.padded(buffer.bytes());
      }
      var builder = new FlatBufferBuilder(256 + 16 * (nodes.size() + buffers.size()));
      int header = describe(builder, length, bodyBytes);
      if (type == MessageHeader.DictionaryBatch) {
        header = DictionaryBatch.createDictionaryBatch(builder, nextDictionaryId, header, false);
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
