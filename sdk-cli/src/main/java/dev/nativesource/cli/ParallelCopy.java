package dev.nativesource.cli;

import dev.nativesource.Cancellation;
import dev.nativesource.NativeSource;
import dev.nativesource.TaskContext;
import dev.nativesource.cli.terminal.Progress;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.metric.Metrics;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.scan.Scan;
import dev.nativesource.write.CommitMessage;
import dev.nativesource.write.TaskWriter;
import dev.nativesource.write.WriteMode;
import dev.nativesource.write.Writer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/**
 * Copies a scan with a task writer for each core. Each takes a run of partitions, so the order is
 * kept.
 */
final class ParallelCopy {
  private final BufferAllocator allocator;
  private final Cancellation stop;
  private final Progress progress;
  private final Metrics read;
  private final Metrics written;

  /** The failure that stopped the others. */
  private final AtomicReference<@Nullable RuntimeException> failure = new AtomicReference<>();

  ParallelCopy(
      BufferAllocator allocator,
      Cancellation stop,
      Progress progress,
      Metrics read,
      Metrics written) {
    this.allocator = allocator;
    this.stop = stop;
    this.progress = progress;
    this.read = read;
    this.written = written;
  }

  long run(Scan scan, OptionalLong limit, NativeSource sink, WriteMode mode) {
    ReadOptions options = ScanArguments.READ_OPTIONS.withCancellation(stop).withMetrics(read);
    try (Writer writer = sink.writer(scan.schema(), mode)) {
      // Only one reader can count to a limit.
      List<Supplier<ArrowReader>> inputs =
          limit.isPresent()
              ? List.of(() -> scan.limit(limit.getAsLong()).withOptions(options).read(allocator))
              : scan.partitions().stream()
                  .<Supplier<ArrowReader>>map(partition -> () -> partition.open(allocator, options))
                  .toList();
      List<CommitMessage> messages = writeAll(writer, inputs);
      writer.commit(messages);
      return messages.stream().mapToLong(CommitMessage::rowCount).sum();
    }
  }

  private List<CommitMessage> writeAll(Writer writer, List<Supplier<ArrowReader>> inputs) {
    int tasks = Math.max(1, Math.min(inputs.size(), Runtime.getRuntime().availableProcessors()));
    ExecutorService threads = Executors.newFixedThreadPool(tasks);
    try {
      List<CompletableFuture<CommitMessage>> results = new ArrayList<>();
      for (long i = 0; i < tasks; i++) {
        int task = (int) i;
        var share =
            inputs.subList(
                (int) (i * inputs.size() / tasks), (int) ((i + 1) * inputs.size() / tasks));
        results.add(CompletableFuture.supplyAsync(() -> write(writer, task, share), threads));
      }
      // Every task ends before the writer is closed, so that an abort knows of each commit.
      CompletableFuture.allOf(results.toArray(CompletableFuture<?>[]::new))
          .handle((result, thrown) -> true)
          .join();
      RuntimeException first = failure.get();
      if (first != null) {
        throw first;
      }
      return results.stream().map(CompletableFuture::join).toList();
    } finally {
      threads.shutdown();
    }
  }

  private CommitMessage write(Writer writer, int partitionId, List<Supplier<ArrowReader>> inputs) {
    try (TaskWriter task =
        writer.taskFactory().open(TaskContext.of(partitionId, 0), stop, Discovery.standard())) {
      for (Supplier<ArrowReader> input : inputs) {
        try (ArrowReader batches = input.get()) {
          while (batches.loadNextBatch()) {
            task.write(batches.getVectorSchemaRoot());
            progress.add(batches.getVectorSchemaRoot().getRowCount());
          }
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
      CommitMessage message = task.commit();
      writer.taskCommitted(message);
      task.metrics().forEach(written::add);
      return message;
    } catch (RuntimeException e) {
      failure.compareAndSet(null, e);
      stop.cancel();
      throw e;
    }
  }
}
