package dev.nativesource.worker.ipc;

import static dev.nativesource.worker.ipc.Messages.require;
import static java.util.Objects.requireNonNull;

import java.net.ProtocolException;
import java.nio.ByteBuffer;
import org.apache.arrow.flatbuf.Buffer;
import org.apache.arrow.flatbuf.DictionaryBatch;
import org.apache.arrow.flatbuf.FieldNode;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.RecordBatch;

/**
 * What a batch's message says of its arrays. Each length fits an array, and the buffers follow each
 * other to the end of the body.
 */
final class Metadata {
  static final int NO_PART = -1;

  private static final int MAX_LENGTH = Integer.MAX_VALUE - 8;
  private static final long MAX_BODY_BYTES = 1L << 48;

  /** Which of the {@link Parts} this is, or {@link #NO_PART} for the record batch. */
  final int part;

  final int rowCount;
  final long bodyBytes;
  final int[] lengths;
  final int[] nullCounts;
  final long[] bufferBytes;
  final int[] dataBufferCounts;

  private Metadata(int part, RecordBatch batch, long bodyBytes, int maxEntries)
      throws ProtocolException {
    this.part = part;
    this.bodyBytes = bodyBytes;
    rowCount = upTo(MAX_LENGTH, batch.length());
    lengths = new int[upTo(maxEntries, batch.nodesLength())];
    nullCounts = new int[lengths.length];
    var node = new FieldNode();
    for (int i = 0; i < lengths.length; i++) {
      batch.nodes(node, i);
      lengths[i] = upTo(MAX_LENGTH, node.length());
      nullCounts[i] = upTo(lengths[i], node.nullCount());
    }
    bufferBytes = new long[upTo(maxEntries, batch.buffersLength())];
    var buffer = new Buffer();
    long end = 0;
    for (int i = 0; i < bufferBytes.length; i++) {
      bufferBytes[i] = batch.buffers(buffer, i).length();
      require(
          buffer.offset() == end && bufferBytes[i] >= 0 && bufferBytes[i] <= MAX_BODY_BYTES - end,
          "a buffer out of its place");
      end += Messages.padded(bufferBytes[i]);
    }
    require(end == bodyBytes, "a body that does not match its buffers");
    dataBufferCounts = new int[upTo(maxEntries, batch.variadicBufferCountsLength())];
    for (int i = 0; i < dataBufferCounts.length; i++) {
      dataBufferCounts[i] = upTo(bufferBytes.length, batch.variadicBufferCounts(i));
    }
  }

  static Metadata parse(ByteBuffer bytes) throws ProtocolException {
    try {
      Message message = Message.getRootAsMessage(bytes);
      int maxEntries = bytes.capacity() / Long.BYTES;
      if (message.headerType() == MessageHeader.RecordBatch) {
        var batch = (RecordBatch) requireNonNull(message.header(new RecordBatch()));
        return new Metadata(NO_PART, batch, message.bodyLength(), maxEntries);
      }
      require(message.headerType() == MessageHeader.DictionaryBatch, "a message out of its turn");
      var part = (DictionaryBatch) requireNonNull(message.header(new DictionaryBatch()));
      return new Metadata(
          upTo(MAX_LENGTH, part.id()),
          requireNonNull(part.data()),
          message.bodyLength(),
          maxEntries);
    } catch (RuntimeException e) {
      throw new ProtocolException("metadata that cannot be decoded (" + e + ")");
    }
  }

  private static int upTo(int limit, long count) throws ProtocolException {
    require(count >= 0 && count <= limit, "an impossible count");
    return (int) count;
  }
}
