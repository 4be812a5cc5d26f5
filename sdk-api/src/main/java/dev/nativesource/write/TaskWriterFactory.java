package dev.nativesource.write;

import dev.nativesource.Cancellation;
import dev.nativesource.TaskContext;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.internal.entry.Implementation;
import dev.nativesource.schema.SourceSchema;
import java.io.Serializable;

/**
 * Opens the task writers of one write, anywhere. Immutable and thread-safe.
 *
 * <p>Its bytes are versioned and checksummed, and Java serialization uses them too. They name a
 * library to load and may hold secrets from the options, so take them only from those you trust.
 */
public interface TaskWriterFactory extends Serializable {
  /**
   * Restores a factory from {@link #toBytes}.
   *
   * @throws IllegalArgumentException if the bytes are damaged, or come from a later release
   */
  static TaskWriterFactory fromBytes(byte[] bytes) {
    return Implementation.INSTANCE.restoreTaskWriterFactory(bytes);
  }

  byte[] toBytes();

  /** Returns the columns that are written. */
  SourceSchema schema();

  /** Returns this streaming factory for another epoch. See {@link Writer#setEpochId}. */
  TaskWriterFactory withEpochId(long id);

  /** Starts the first attempt at a partition. The caller closes the writer. */
  default TaskWriter open(int partitionId) {
    return open(TaskContext.of(partitionId, 0), new Cancellation(), Discovery.standard());
  }

  /**
   * Starts an attempt, with the same build of the library that coordinates the write. The caller
   * closes the writer.
   *
   * @param discovery where a restored factory looks for its library, before the coordinator's path
   */
  TaskWriter open(TaskContext task, Cancellation cancellation, Discovery discovery);
}
