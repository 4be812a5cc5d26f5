package dev.nativesource.worker.link;

import dev.nativesource.spi.FileBuffers;
import java.net.ProtocolException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** A library's file request, with the lengths of its buffers but not their bytes. */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and a copy would serve nobody.
public record FileQuestion(long context, List<Integer> lengths, byte[] request) {
  public Frame toFrame() {
    var bytes =
        ByteBuffer.allocate(Long.BYTES + Integer.BYTES * (1 + lengths.size()) + request.length);
    bytes.putLong(context).putInt(lengths.size());
    lengths.forEach(bytes::putInt);
    return new Frame(Frame.Kind.FILE_REQUEST, bytes.put(request).array());
  }

  public static FileQuestion of(Frame frame) throws ProtocolException {
    if (frame.kind() != Frame.Kind.FILE_REQUEST) {
      throw new ProtocolException(frame.kind() + " in place of a file request");
    }
    ByteBuffer bytes = ByteBuffer.wrap(frame.payload());
    try {
      long context = bytes.getLong();
      List<Integer> lengths = new ArrayList<>();
      for (int left = within(bytes.getInt(), FileBuffers.MAX_COUNT); left > 0; left--) {
        lengths.add(within(bytes.getInt(), FileBuffers.MAX_BYTES));
      }
      var request = new byte[bytes.remaining()];
      bytes.get(request);
      return new FileQuestion(context, lengths, request);
    } catch (BufferUnderflowException e) {
      throw new ProtocolException("a file request that is cut short");
    }
  }

  private static int within(int number, int limit) throws ProtocolException {
    if (number < 0 || number > limit) {
      throw new ProtocolException("a file request with the length " + number);
    }
    return number;
  }
}
