package dev.nativesource.flink.files;

import dev.nativesource.io.InputFile;
import dev.nativesource.io.OutputFile;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.core.fs.ByteBufferReadable;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.FileSystem.WriteMode;
import org.apache.flink.core.fs.Path;
import org.apache.flink.util.WrappingProxy;

/**
 * A file system of which nothing more is known than Flink's interface says. That promises no atomic
 * step, so each file system that has one has a subclass.
 */
class Store {
  private static final int PIECE_BYTES = 1 << 20;

  final FileSystem system;

  Store(FileSystem system) {
    this.system = system;
  }

  static Store of(Path path) throws IOException {
    FileSystem system = path.getFileSystem();
    Object inner = system;
    while (inner instanceof WrappingProxy<?> proxy) {
      inner = proxy.getWrappedDelegate();
    }
    // A plugin's classes are not visible from here.
    return switch (inner.getClass().getName()) {
      case "org.apache.flink.fs.s3.common.FlinkS3FileSystem" -> new HadoopS3Store(system);
      case "org.apache.flink.fs.s3native.NativeS3FileSystem" -> new NativeS3Store(system);
      default ->
          "hdfs".equals(path.toUri().getScheme()) ? new HdfsStore(system) : new Store(system);
    };
  }

  boolean hasAtomicRename() {
    return false;
  }

  boolean hasAtomicCreate() {
    return false;
  }

  Optional<FileStatus> status(Path path) throws IOException {
    try {
      return Optional.of(system.getFileStatus(path));
    } catch (FileNotFoundException missing) {
      return Optional.empty();
    }
  }

  /** Leaves out the path itself, which is how some file systems list a file. */
  final List<FileStatus> children(Path directory) throws IOException {
    FileStatus[] found;
    try {
      found = system.listStatus(directory);
    } catch (FileNotFoundException missing) {
      return List.of();
    }
    if (found == null) {
      if (system.exists(directory)) {
        throw new IOException("the file system gives no listing");
      }
      return List.of();
    }
    return Stream.of(found)
        .filter(child -> !child.getPath().getPath().equals(directory.getPath()))
        .toList();
  }

  final void fetch(Path path, InputFile.Range range) throws IOException {
    var piece = new byte[Math.min(range.length(), PIECE_BYTES)];
    long end = range.offset() + range.length();
    try (FSDataInputStream stream = system.open(path)) {
      for (long at = range.offset(); at < end; ) {
        int count = read(stream, at, piece, (int) Math.min(end - at, piece.length));
        if (count <= 0) {
          return;
        }
        at += range.target().write(ByteBuffer.wrap(piece, 0, count));
      }
    }
  }

  /**
   * A short seek in a Hadoop stream reads all that it skips, and never ends past the file's end.
   */
  private static int read(FSDataInputStream stream, long position, byte[] piece, int length)
      throws IOException {
    if (stream instanceof ByteBufferReadable positioned) {
      return positioned.read(position, ByteBuffer.wrap(piece, 0, length));
    }
    if (stream.getPos() != position) {
      stream.seek(position);
    }
    return stream.read(piece, 0, length);
  }

  OutputFile create(Path path) throws IOException {
    return new StreamOutput<>(system.create(path, WriteMode.OVERWRITE)) {
      @Override
      public void abort() throws IOException {
        try {
          stream.close();
        } finally {
          delete(path);
        }
      }
    };
  }

  void rename(Path from, Path to) throws IOException {
    if (system.exists(to)) {
      throw new FileAlreadyExistsException(to.toString());
    }
    system.mkdirs(to.getParent());
    move(from, to);
  }

  final void move(Path from, Path to) throws IOException {
    if (!system.rename(from, to)) {
      throw system.exists(from)
          ? new IOException("the file system refused to move it to " + to)
          : new NoSuchFileException(from.toString());
    }
  }

  void delete(Path path) throws IOException {
    if (!system.delete(path, true) && system.exists(path)) {
      throw new IOException("the file system refused");
    }
  }
}
