package dev.nativesource.worker.ipc;

import com.google.flatbuffers.FlatBufferBuilder;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MetadataVersion;

/** The frame around the metadata of every IPC message. */
final class Messages {
  static final int ALIGNMENT = 64;
  static final int PREFIX_BYTES = 8;

  private static final int CONTINUATION = -1;
  private static final int MAX_METADATA_BYTES = 256 << 20;

  private Messages() {}

  static long padded(long bytes) {
    return (bytes + ALIGNMENT - 1) & -ALIGNMENT;
  }

  /** Returns all of a message that comes before its body. */
  static byte[] finish(FlatBufferBuilder builder, byte type, int header, long bodyBytes) {
    builder.finish(Message.createMessage(builder, MetadataVersion.V5, type, header, bodyBytes, 0));
    ByteBuffer metadata = builder.dataBuffer();
    int size = (int) padded(PREFIX_BYTES + metadata.remaining());
    return ByteBuffer.allocate(size)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putInt(CONTINUATION)
        .putInt(size - PREFIX_BYTES)
        .put(metadata)
        .array();
  }

  /** Returns the metadata on the heap, where a wild offset can only cause an exception. */
  static ByteBuffer readMetadata(ByteSource source) throws IOException {
    ByteBuffer prefix = ByteBuffer.wrap(source.read(PREFIX_BYTES)).order(ByteOrder.LITTLE_ENDIAN);
    require(prefix.getInt() == CONTINUATION, "a message that does not start as one");
    int size = prefix.getInt();
    require(size > 0 && size <= MAX_METADATA_BYTES, "metadata of an impossible size");
    return ByteBuffer.wrap(source.read(size));
  }

  static void require(boolean sound, String otherwise) throws ProtocolException {
    if (!sound) {
      throw new ProtocolException(otherwise);
    }
  }
}
