package dev.nativesource.write;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Coordinates one write or one epoch. The caller owns it and closes it. Thread-safe.
 *
 * <p>It ends in one of three ways: {@link #commit}, {@link #abort} or {@link #detach}. Closing it
 * before any of them has succeeded aborts the write.
 *
 * <p>For a two-phase commit, take the task factory and detach. Later, in any process, open a writer
 * with the same arguments and commit the stored messages. Detach that one in a {@code finally}
 * block, so that a failed commit can be tried again.
 */
public interface Writer extends AutoCloseable {
  /** Returns what tasks need to write their partitions. It outlives this writer. */
  TaskWriterFactory taskFactory();

  /** Changes the id of the epoch, for an engine that learns it only after it needs the factory. */
  void setEpochId(long id);

  /**
   * Notes a finished task, so that its data is removed if this writer is closed without a commit.
   */
  void taskCommitted(CommitMessage message);

  /**
   * Publishes the data of exactly these attempts, one for each partition and in their order. If it
   * fails, closing the writer aborts them.
   */
  void commit(List<CommitMessage> messages);

  /**
   * Discards the write. The list has an entry for each partition, null where no attempt finished.
   */
  void abort(List<? extends @Nullable CommitMessage> messages);

  /**
   * Closes the writer and leaves the write as it is. It does nothing to a writer that has ended.
   */
  void detach();

  @Override
  void close();
}
