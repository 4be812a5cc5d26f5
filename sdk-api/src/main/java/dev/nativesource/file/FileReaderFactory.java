package dev.nativesource.file;

import dev.nativesource.internal.entry.Implementation;
import dev.nativesource.scan.Partition;
import java.io.Serializable;
import java.nio.file.Path;

/**
 * Reads ranges of files, anywhere. Immutable and thread-safe. It outlives its source, and its bytes
 * are like those of a {@link Partition}.
 */
public interface FileReaderFactory extends Serializable {
  /**
   * Restores a factory from {@link #toBytes}.
   *
   * @throws IllegalArgumentException if the bytes are damaged, or come from a later release
   */
  static FileReaderFactory fromBytes(byte[] bytes) {
    return Implementation.INSTANCE.restoreFileReaderFactory(bytes);
  }

  byte[] toBytes();

  /**
   * Returns the rows that belong to a range of bytes. Ranges that cover a file without overlap give
   * each of its rows once.
   *
   * @throws IllegalArgumentException if the start or the length is negative
   */
  Partition partition(Path file, long start, long length);

  /**
   * Does the same for a location or a local path. A location needs {@link
   * dev.nativesource.Capability#HOST_FILES}.
   */
  Partition partition(String location, long start, long length);
}
