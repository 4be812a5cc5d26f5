package dev.nativesource.io;

import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * A file that is being written. One thread at a time uses it. It ends with a {@link #finish} that
 * succeeds, or else with {@link #abort}.
 */
public interface OutputFile {
  /**
   * Appends all the remaining bytes of a buffer, which has an array and is valid only during the
   * call.
   */
  void write(ByteBuffer bytes) throws IOException;

  /** Makes the file complete and durable. */
  void finish() throws IOException;

  /** Frees the stream or the upload, and leaves none of its bytes at the file's location. */
  void abort() throws IOException;
}
