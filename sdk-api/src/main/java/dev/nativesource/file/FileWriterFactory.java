package dev.nativesource.file;

import dev.nativesource.Cancellation;
import dev.nativesource.TaskContext;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.internal.entry.Implementation;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.write.TaskWriter;
import dev.nativesource.write.TaskWriterFactory;
import java.io.Serializable;
import java.nio.file.Path;

/**
 * Writes files, anywhere. Immutable and thread-safe. It outlives its source, and its bytes are like
 * those of a {@link TaskWriterFactory}.
 */
public interface FileWriterFactory extends Serializable {
  /**
   * Restores a factory from {@link #toBytes}.
   *
   * @throws IllegalArgumentException if the bytes are damaged, or come from a later release
   */
  static FileWriterFactory fromBytes(byte[] bytes) {
    return Implementation.INSTANCE.restoreFileWriterFactory(bytes);
  }

  byte[] toBytes();

  /** Returns the columns that are written. */
  SourceSchema schema();

  /** Starts a file outside any engine's task. */
  default TaskWriter open(Path file) {
    return open(file, TaskContext.of(0, 0), new Cancellation(), Discovery.standard());
  }

  /**
   * Starts exactly this file, in a directory that exists, and replaces one that is there. The
   * caller closes the writer. Its commit finishes the file, and closing it before that removes the
   * file. Readers can see a part of it meanwhile, so write it under a name that they do not read.
   */
  TaskWriter open(Path file, TaskContext task, Cancellation cancellation, Discovery discovery);

  /** Starts a file at a location or a local path, outside any engine's task. */
  default TaskWriter open(String location) {
    return open(location, TaskContext.of(0, 0), new Cancellation(), Discovery.standard());
  }

  /**
   * Starts a file at a location or a local path, as for a {@link Path}. A location needs {@link
   * dev.nativesource.Capability#HOST_FILES}.
   */
  TaskWriter open(
      String location, TaskContext task, Cancellation cancellation, Discovery discovery);
}
