package dev.nativesource.io;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.nativesource.internal.concurrent.CallPool;
import dev.nativesource.internal.concurrent.Work;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;

/**
 * Reads ranges of the entries of the JDK's zip file system, whose own channels put a whole entry on
 * the heap. A stored entry is read where it is. A deflated one is inflated once.
 */
final class ZipEntries {
  /** A larger entry may be split, so its tasks share one temporary file. */
  private static final int HEAP_BYTES = 4 << 20;

  private static final Lingering<FileChannel> INFLATED = new Lingering<>();

  private ZipEntries() {}

  static boolean isEntry(Path path) {
    return path.getFileSystem().provider().getScheme().equals(ZipFileIO.SCHEME);
  }

  static long crc(Path entry) throws IOException {
    return (Long) Files.getAttribute(entry, "zip:crc");
  }

  /** Keeps interrupts from work on a zip. One would close its channel for all of its users. */
  static <T> T shielded(Path path, Work<T> work) throws IOException {
    if (!isEntry(path)) {
      return work.run();
    }
    var result = new CompletableFuture<T>();
    CallPool.execute(
        () -> {
          try {
            result.complete(work.run());
          } catch (IOException | RuntimeException | Error e) {
            result.completeExceptionally(e);
          }
        });
    try {
      return result.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof IOException failure) {
        throw failure;
      }
      throw e.getCause() instanceof RuntimeException failure ? failure : e;
    }
  }

  static InputFile open(Path entry, long size) throws IOException {
    return shielded(
        entry,
        () -> {
          if (Files.getAttribute(entry, "zip:method").equals(ZipEntry.STORED)) {
            return new Stored(entry);
          }
          if (size <= HEAP_BYTES) {
            var bytes = new ByteArrayOutputStream((int) size);
            inflate(entry, size, bytes);
            return MemoryFileIO.input(ByteBuffer.wrap(bytes.toByteArray()));
          }
          var key = List.of(entry.getFileSystem().toString(), entry.toString(), crc(entry), size);
          return new Inflated(entry, INFLATED.lease(key, () -> inflateToFile(entry, size)));
        });
  }

  private static FileChannel inflateToFile(Path entry, long size) throws IOException {
    Path name = Files.createTempFile("nativesource-entry", null);
    FileChannel file = FileChannel.open(name, READ, WRITE, DELETE_ON_CLOSE);
    try {
      inflate(entry, size, Channels.newOutputStream(file));
      return file;
    } catch (IOException | RuntimeException e) {
      file.close();
      throw e;
    }
  }

  /** The zip file system checks neither the size nor the checksum. */
  private static void inflate(Path entry, long size, OutputStream out) throws IOException {
    var crc = new CRC32();
    var piece = new byte[64 << 10];
    long left = size;
    try (InputStream in = Files.newInputStream(entry)) {
      for (int count; left >= 0 && (count = in.read(piece)) >= 0; left -= count) {
        crc.update(piece, 0, count);
        out.write(piece, 0, count);
      }
    }
    // An entry that was written through a FileChannel has no checksum until its zip is closed.
    if (left != 0 || (crc(entry) != 0 && crc(entry) != crc.getValue())) {
      throw new ZipException("the entry does not match its size and checksum");
    }
  }

  private interface RangeReader {
    void read(InputFile.Range range) throws IOException;
  }

  private static void readEach(Path entry, List<InputFile.Range> ranges, RangeReader reader)
      throws IOException {
    shielded(
        entry,
        () -> {
          for (InputFile.Range range : ranges) {
            reader.read(range);
          }
          return true;
        });
  }

  private record Stored(Path entry) implements InputFile {
    @Override
    public void read(List<Range> ranges) throws IOException {
      readEach(
          entry,
          ranges,
          range -> {
            try (InputStream in = Files.newInputStream(entry)) {
              // The JDK's stream skips to the wrong place unless it has been read from.
              if (range.offset() > 0 && in.read() >= 0) {
                in.skipNBytes(range.offset() - 1);
              }
              NioFileIO.copy(Channels.newChannel(in), range);
            }
          });
    }

    @Override
    public void close() {}
  }

  private record Inflated(Path entry, Lingering<FileChannel>.Lease file) implements InputFile {
    @Override
    public void read(List<Range> ranges) throws IOException {
      readEach(
          entry,
          ranges,
          range -> {
            long end = range.offset() + range.length();
            for (long at = range.offset(), count = 1; at < end && count > 0; at += count) {
              count = file.value().transferTo(at, end - at, range.target());
            }
          });
    }

    @Override
    public void close() {
      file.close();
    }
  }
}
