package dev.nativesource.worker.link;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import org.apache.arrow.memory.util.MemoryUtil;

/**
 * Memory that both sides of a link have mapped, and that belongs to the one whose turn it is. A
 * batch passes through it with two plain copies and no system call for its bytes.
 */
public final class Window implements Closeable {
  /** It holds a usual batch whole. A larger one takes a turn for each part. */
  static final int SIZE = 2 << 20;

  private final RandomAccessFile file;

  /** The memory stays mapped while this is reachable. */
  private final MappedByteBuffer mapping;

  private Window(RandomAccessFile file) throws IOException {
    this.file = file;
    mapping = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, SIZE);
  }

  /** Maps a file, and fills it first if it is new. The file can be removed at once. */
  public static Window map(Path path) throws IOException {
    var file = new RandomAccessFile(path.toFile(), "rw");
    try {
      if (file.length() == 0) {
        // With holes in the file, a full disk would be a SIGBUS later and not an exception now.
        file.write(new byte[SIZE]);
      }
      return new Window(file);
    } catch (IOException | RuntimeException | Error e) {
      file.close();
      throw e;
    }
  }

  long address() {
    return MemoryUtil.getByteBufferAddress(mapping);
  }

  /** Frees the memory for both sides. Java would unmap it only in a later garbage collection. */
  @Override
  public void close() throws IOException {
    try (file) {
      file.setLength(0);
    }
  }
}
