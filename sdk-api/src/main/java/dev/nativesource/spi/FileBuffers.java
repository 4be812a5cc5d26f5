package dev.nativesource.spi;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * The buffers that come with a library's file request, valid until that is answered. The answerer
 * says which way bytes go by the method that it calls, at most once.
 */
public interface FileBuffers {
  /** The most bytes in one buffer. */
  int MAX_BYTES = 1 << 30;

  /** The most buffers in one request. */
  int MAX_COUNT = 1 << 20;

  /** Returns the library's bytes. */
  List<ByteBuffer> contents() throws IOException;

  /** Returns room for bytes. The library gets those before each buffer's position. */
  List<ByteBuffer> toFill();
}
