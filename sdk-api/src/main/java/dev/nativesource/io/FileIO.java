package dev.nativesource.io;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The files that a library reaches through its host. The SDK never closes it or stores it. It stays
 * in the host's process under isolation too, so a library never sees its credentials.
 *
 * <p>The SDK calls it and its files on threads of a pool, several at once. Each call has the
 * context class loader of the thread that opened the library's handle. Nothing else of that thread
 * comes along: no thread-local value, and no {@code Subject} or Hadoop user. So take the caller's
 * identity when you make a FileIO, and act under it in each call.
 *
 * <p>The SDK interrupts a call that is not wanted any more, and may go on without it. It closes or
 * aborts a file that such a call opens late. It always waits for a finish, a rename and a delete.
 *
 * <p>An unchecked exception reaches the user as the same object. An {@link IOException} is the
 * cause of a {@code SourceException} with the code {@code FILE_ACCESS_FAILED}.
 *
 * <p>A location is a scheme, a colon, and names between slashes, such as {@code s3a://bucket/a
 * b.parquet}. Names are not escaped. A library opens local paths and {@code file:} URIs itself.
 *
 * <p>A missing file is a {@link NoSuchFileException} or a {@link FileNotFoundException}. A store
 * that is only read needs the first three methods.
 */
public interface FileIO {
  /** The location of the directory that {@link #of(Path)} is given. */
  String PATH_ROOT = "path://root";

  /** The location of the directory that holds the buffers of {@link #of(Map)}. */
  String MEMORY_ROOT = "memory://root";

  /**
   * Returns the files of the {@code java.nio.file} providers that are installed, or that the
   * context class loader has. It reads {@code jar:file:/data.zip!/sales}, and opens and closes the
   * zip itself. With AWS's provider it reads and writes {@code s3://bucket/sales}.
   */
  static FileIO standard() {
    return RoutingFileIO.STANDARD;
  }

  /**
   * Returns the {@linkplain #standard standard} files, and a directory of any file system at {@code
   * path://root}. The caller keeps that file system open.
   */
  static FileIO of(Path directory) {
    return RoutingFileIO.mount(PATH_ROOT, NioFileIO.under(PATH_ROOT, directory.toAbsolutePath()));
  }

  /**
   * Returns the {@linkplain #standard standard} files, and the remaining bytes of each buffer at
   * {@code memory://root/NAME}, to be read. Slashes in a name make directories. The bytes are not
   * copied, so they must not change. The buffers keep their positions.
   */
  static FileIO of(Map<String, ByteBuffer> files) {
    return RoutingFileIO.mount(MEMORY_ROOT, new MemoryFileIO(MEMORY_ROOT, files));
  }

  /** Returns what is at a location, if anything. */
  Optional<FileStatus> status(String location) throws IOException;

  /**
   * Returns the entries of a directory in any order, or none if it is missing. Each location starts
   * with the given one.
   *
   * @param recursive whether to give the files at any depth, and no directories
   */
  List<FileStatus> list(String directory, boolean recursive) throws IOException;

  /**
   * Opens the version of a file that {@link #status} or {@link #list} has given, perhaps on another
   * machine. The caller closes it.
   */
  InputFile open(FileStatus file) throws IOException;

  /**
   * Starts a file and any directory above it, in place of a file that is there. The caller finishes
   * or aborts it.
   */
  default OutputFile create(String location) throws IOException {
    throw readOnly(location);
  }

  /**
   * Moves a file or a directory, and makes any directory above its new location.
   *
   * @throws FileAlreadyExistsException if something is there
   */
  default void rename(String from, String to) throws IOException {
    throw readOnly(from);
  }

  /** Removes a file, or a directory with all that is in it, if it exists. */
  default void delete(String location) throws IOException {
    throw readOnly(location);
  }

  /**
   * Returns whether a rename here is one step, which only one of two callers with the same target
   * can take. That is so on HDFS.
   */
  default boolean hasAtomicRename(String location) throws IOException {
    return false;
  }

  /**
   * Returns whether a file that is created here appears whole when it is finished, and what it
   * replaces stays until then. That is so on S3.
   */
  default boolean hasAtomicCreate(String location) throws IOException {
    return false;
  }

  /**
   * Returns how long a read may go without a byte before the SDK fails it: two minutes by default.
   * A status, an open, a create and a write of 256 KiB get as long. Other calls have no limit. This
   * method is called on any thread, and must be quick.
   */
  default Duration stallTimeout() {
    return Duration.ofMinutes(2);
  }

  private static UnsupportedOperationException readOnly(String location) {
    return new UnsupportedOperationException(location + " can only be read");
  }
}
