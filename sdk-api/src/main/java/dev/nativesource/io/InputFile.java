package dev.nativesource.io;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.WritableByteChannel;
import java.util.List;

/**
 * One version of a file. Several threads may read it at once, and another may close it meanwhile.
 */
public interface InputFile extends Closeable {
  /**
   * Writes the bytes of each range to its target, in order, from any thread. The SDK fails a read
   * that leaves a target short.
   *
   * @param ranges none is empty or reaches beyond the file's size
   * @throws IOException also if the bytes may be those of another version
   */
  void read(List<Range> ranges) throws IOException;

  /**
   * Some bytes that a library wants.
   *
   * @param target the library's memory. It takes all that it is given, and is closed once the SDK
   *     has given up on the read.
   */
  record Range(long offset, int length, WritableByteChannel target) {}
}
