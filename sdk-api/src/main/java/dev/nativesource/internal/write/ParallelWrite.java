package dev.nativesource.internal.write;

import dev.nativesource.Cancellation;
import dev.nativesource.TaskContext;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.internal.concurrent.Failures;
import dev.nativesource.scan.Partition;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.spi.Batch;
import dev.nativesource.write.CommitMessage;
import dev.nativesource.write.WriteOptions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/**
 * Runs the tasks of one write, each on a thread, and commits them. The caller's thread runs the
 * first. One failure stops all tasks, and is thrown once they have ended.
 */
public final class ParallelWrite {
  private final DefaultWriter writer;
  private final WriteOptions options;
  private final Cancellation stop;
  private final AtomicReference<@Nullable Throwable> firstFailure = new AtomicReference<>();

  /** The caller closes the writer, which aborts a write that has failed. */
  public ParallelWrite(DefaultWriter writer, WriteOptions options) {
    this.writer = writer;
    this.options = options;
    stop = Cancellation.when(() -> isRaised(options.cancellation()));
  }

  /** Only the caller's thread uses the reader. Returns the number of rows. */
  public long write(ArrowReader batches) throws IOException {
    int tasks = options.parallelism();
    try (var queue = new BatchQueue(tasks - 1)) {
      return commit(
          tasks,
          (id, task) -> {
            if (id == 0) {
              task.writeAll(batches, all -> queue.fillFrom(reporting(all)));
            } else {
              task.writeConverted(queue::take);
            }
          },
          queue::end);
    }
  }

  /** Each task reads a run of partitions, so their order is kept. Returns the number of rows. */
  public long write(List<Partition> partitions, ReadOptions given) throws IOException {
    int tasks = Math.max(1, Math.min(partitions.size(), options.parallelism()));
    ReadOptions reading =
        given.withCancellation(
            Cancellation.when(() -> stop.isCancelled() || isRaised(given.cancellation())));
    long count = partitions.size();
    try (var memory = new RootAllocator()) {
      return commit(
          tasks,
          (id, task) -> {
            for (long i = id * count / tasks; i < (id + 1) * count / tasks; i++) {
              try (ArrowReader batches = partitions.get((int) i).open(memory, reading)) {
                task.writeAll(batches, this::reportNext);
              }
            }
          },
          () -> {});
    }
  }

  private Supplier<@Nullable Batch> reporting(Supplier<@Nullable Batch> batches) {
    return () -> reportNext(batches);
  }

  private @Nullable Batch reportNext(Supplier<@Nullable Batch> batches) {
    Batch batch = batches.get();
    if (batch != null) {
      try {
        options.progress().accept(batch.rowCount());
      } catch (RuntimeException | Error e) {
        batch.close();
        throw e;
      }
    }
    return batch;
  }

  /** {@code afterFirst} runs once the first task has ended, in whatever way. */
  private long commit(int tasks, Work work, Runnable afterFirst) throws IOException {
    var messages = new CommitMessage[tasks];
    List<Thread> threads = new ArrayList<>();
    try {
      for (int i = 1; i < tasks; i++) {
        int id = i;
        var thread = new Thread(() -> run(id, work, messages), "nativesource-write-" + id);
        thread.setDaemon(true);
        thread.start();
        threads.add(thread);
      }
      run(0, work, messages);
    } catch (RuntimeException | Error e) {
      fail(e);
    }
    afterFirst.run();
    // Every task ends before the writer is closed, so that an abort knows of each commit.
    awaitAll(threads);
    Failures.rethrow(firstFailure.get());
    List<CommitMessage> all = List.of(messages);
    writer.commit(all);
    return all.stream().mapToLong(CommitMessage::rowCount).sum();
  }

  private void run(int id, Work work, CommitMessage[] messages) {
    try (DefaultTaskWriter task =
        writer.taskFactory().open(TaskContext.of(id, 0), stop, Discovery.standard())) {
      work.write(id, task);
      messages[id] = task.commit();
      writer.taskCommitted(messages[id]);
      options.metrics().ifPresent(metrics -> task.metrics().forEach(metrics::add));
    } catch (IOException | RuntimeException | Error e) {
      fail(e);
    }
  }

  private void fail(Throwable failure) {
    firstFailure.compareAndSet(null, failure);
    stop.cancel();
  }

  /** An interrupt stops the tasks, and is kept for the caller. */
  private void awaitAll(List<Thread> threads) {
    boolean interrupted = false;
    for (Thread thread : threads) {
      while (thread.isAlive()) {
        try {
          thread.join();
        } catch (InterruptedException e) {
          interrupted = true;
          stop.cancel();
        }
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private static boolean isRaised(Optional<Cancellation> signal) {
    return signal.isPresent() && signal.get().isCancelled();
  }

  /** Gives one task its rows. */
  private interface Work {
    void write(int id, DefaultTaskWriter task) throws IOException;
  }
}
