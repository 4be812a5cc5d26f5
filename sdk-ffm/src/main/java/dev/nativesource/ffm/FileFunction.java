package dev.nativesource.ffm;

import dev.nativesource.spi.Backend;
import dev.nativesource.spi.FileBuffers;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.util.MemoryUtil;

/** Builds a {@code NativeSourceFileCall}, which lives until the process ends. */
final class FileFunction {
  private static final int WARNING = 2;
  private static final int BUFFER_STRUCT_BYTES = 16;

  private FileFunction() {}

  static long create(Backend.Host host) {
    return Native.callback(
        7,
        a -> {
          try {
            reply(a[5], a[6], answer(host, a));
            return 0;
          } catch (Throwable t) {
            HostStruct.log(host, WARNING, () -> "Could not answer a file request: " + t);
            return 1;
          }
        });
  }

  private static byte[] answer(Backend.Host host, long[] a) throws IOException {
    check("reply function", a[5], 1, 1);
    check("request", a[1], a[2], Backend.MAX_REPLY_BYTES);
    return host.accessFiles(a[0], Native.bytes(a[1], (int) a[2]), buffers(a[3], a[4]));
  }

  private static FileBuffers buffers(long array, long count) {
    check("array of buffers", array, count, FileBuffers.MAX_COUNT);
    List<ByteBuffer> buffers = new ArrayList<>();
    for (long i = 0; i < count; i++) {
      long struct = array + i * BUFFER_STRUCT_BYTES;
      long data = Native.getLong(struct);
      long length = Native.getLong(struct + Long.BYTES);
      check("buffer", data, length, FileBuffers.MAX_BYTES);
      buffers.add(
          length == 0 ? ByteBuffer.allocate(0) : MemoryUtil.directBuffer(data, (int) length));
    }
    return new Direct(buffers);
  }

  private static void check(String what, long pointer, long length, long limit) {
    if (length < 0 || length > limit) {
      throw new IllegalArgumentException(
          "its " + what + " has the length " + length + ", and the limit is " + limit);
    }
    if (pointer == 0 && length > 0) {
      throw new IllegalArgumentException("its " + what + " is a NULL pointer");
    }
  }

  private static void reply(long function, long sink, byte[] reply) {
    try (var bytes = Allocation.ofBytes(reply)) {
      Native.call(function, sink, bytes.address(), reply.length);
    }
  }

  /** The library's own memory. */
  private record Direct(List<ByteBuffer> contents) implements FileBuffers {
    @Override
    public List<ByteBuffer> toFill() {
      return contents;
    }
  }
}
