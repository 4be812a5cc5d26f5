package dev.nativesource.stream;

import dev.nativesource.Cancellation;
import dev.nativesource.NativeSource;
import dev.nativesource.TaskContext;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.error.CancelledException;
import dev.nativesource.scan.Partition;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.write.CommitMessage;
import dev.nativesource.write.Epoch;
import dev.nativesource.write.TaskWriter;
import dev.nativesource.write.WriteMode;
import dev.nativesource.write.Writer;
import java.io.IOException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.UUID;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;

/**
 * Appends a stream to a sink, each row exactly once, however often the process dies. The caller
 * owns it and closes it, and keeps owning the stream and the sink. Not thread-safe.
 *
 * <p>Each range is in the checkpoint before any of it is written. After a crash, the same range is
 * written as the same epoch, which the sink ignores if it was committed.
 *
 * <p>Each follower writes the ranges that it chooses under a query id of its own. A checkpoint may
 * be an old copy, and under its id the sink would take new rows for epochs that it already has. So
 * going back to a saved checkpoint repeats the rows after it, and loses none.
 */
public final class Follower implements AutoCloseable {
  private final MicroBatchStream stream;
  private final NativeSource sink;
  private final List<String> partitionBy;
  private final CheckpointFile file;
  private final String queryId;
  private Checkpoint checkpoint;

  private Follower(
      MicroBatchStream stream,
      NativeSource sink,
      List<String> partitionBy,
      CheckpointFile file,
      String queryId,
      Checkpoint checkpoint) {
    this.stream = stream;
    this.sink = sink;
    this.partitionBy = partitionBy;
    this.file = file;
    this.queryId = queryId;
    this.checkpoint = checkpoint;
  }

  /**
   * Resumes the query of a checkpoint file, or starts a new one if there is no such file.
   *
   * @throws IOException also if the file is damaged, or another follower is using it
   */
  public static Follower open(MicroBatchStream stream, NativeSource sink, Path checkpoint)
      throws IOException {
    return open(stream, sink, List.of(), checkpoint);
  }

  /** Like {@link #open(MicroBatchStream, NativeSource, Path)}, with columns to partition by. */
  public static Follower open(
      MicroBatchStream stream, NativeSource sink, List<String> partitionBy, Path checkpoint)
      throws IOException {
    CheckpointFile file = CheckpointFile.lock(checkpoint);
    try {
      String queryId = UUID.randomUUID().toString();
      Checkpoint state = file.read();
      if (state == null) {
        state = file.write(new Checkpoint(new Epoch(queryId, 0), stream.initialOffset(), null));
      }
      return new Follower(stream, sink, List.copyOf(partitionBy), file, queryId, state);
    } catch (IOException | RuntimeException e) {
      file.close();
      throw e;
    }
  }

  /**
   * Copies one micro-batch and returns its row count, or nothing if the stream has not advanced.
   */
  public OptionalLong copyNext(BufferAllocator allocator) throws IOException {
    return copyNext(allocator, new Cancellation());
  }

  /**
   * Copies until the signal is raised or the thread is interrupted, with a pause after each look at
   * the stream. A longer pause makes fewer and larger epochs.
   */
  public void follow(BufferAllocator allocator, Duration pause, Cancellation stop)
      throws IOException {
    try {
      while (!stop.isCancelled()) {
        copyNext(allocator, stop);
        Thread.sleep(pause.toMillis());
      }
    } catch (InterruptedException | ClosedByInterruptException e) {
      Thread.currentThread().interrupt();
    } catch (CancelledException stopped) {
      // The range is in the checkpoint, so the next run writes it.
    }
  }

  private OptionalLong copyNext(BufferAllocator allocator, Cancellation stop) throws IOException {
    Offset end = checkpoint.end();
    if (end == null) {
      end = stream.latestOffset();
      if (end.equals(checkpoint.start())) {
        return OptionalLong.empty();
      }
    }
    // Planning comes first, so that a range which the source refuses does not stay in the
    // checkpoint.
    List<Partition> partitions = stream.planPartitions(checkpoint.start(), end);
    if (checkpoint.end() == null) {
      var next = new Epoch(queryId, checkpoint.epoch().id());
      checkpoint = file.write(new Checkpoint(next, checkpoint.start(), end));
    }
    Epoch epoch = checkpoint.epoch();
    long rows = write(partitions, epoch, allocator, stop);
    checkpoint = file.write(new Checkpoint(new Epoch(epoch.queryId(), epoch.id() + 1), end, null));
    stream.commit(end);
    return OptionalLong.of(rows);
  }

  private long write(
      List<Partition> partitions, Epoch epoch, BufferAllocator allocator, Cancellation stop)
      throws IOException {
    try (Writer writer = sink.writer(stream.schema(), WriteMode.APPEND, partitionBy, epoch)) {
      List<CommitMessage> messages = new ArrayList<>();
      for (Partition partition : partitions) {
        try (ArrowReader batches =
                partition.open(allocator, ReadOptions.defaults().withCancellation(stop));
            TaskWriter task =
                writer
                    .taskFactory()
                    .open(TaskContext.of(partition.index(), 0), stop, Discovery.standard())) {
          task.writeAll(batches);
          CommitMessage message = task.commit();
          writer.taskCommitted(message);
          messages.add(message);
        }
      }
      writer.commit(messages);
      return messages.stream().mapToLong(CommitMessage::rowCount).sum();
    }
  }

  /** Lets go of the checkpoint file. */
  @Override
  public void close() throws IOException {
    file.close();
  }
}
