package dev.nativesource.write;

import dev.nativesource.internal.entry.Implementation;
import java.io.Serializable;

/**
 * A finished attempt, on its way to the {@link Writer}. An immutable value with versioned bytes.
 */
public interface CommitMessage extends Serializable {
  /**
   * Restores a message from {@link #toBytes}.
   *
   * @throws IllegalArgumentException if the bytes are damaged, or come from a later release
   */
  static CommitMessage fromBytes(byte[] bytes) {
    return Implementation.INSTANCE.restoreCommitMessage(bytes);
  }

  byte[] toBytes();

  int partitionId();

  /** Returns how many rows the attempt wrote. */
  long rowCount();
}
