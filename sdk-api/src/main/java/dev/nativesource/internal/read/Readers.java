package dev.nativesource.internal.read;

import dev.nativesource.Cancellation;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.schema.SourceSchema;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;

/** Puts together the steps of a read. */
public final class Readers {
  private Readers() {}

  static ArrowReader ofPartition(
      DefaultPartition partition, BufferAllocator allocator, ReadOptions options) {
    Cancellation stop = linkedTo(options);
    var mode = options.encodingsKept() ? Conformer.Encodings.KEPT : Conformer.Encodings.PLAIN;
    var batches = new PartitionOpener(1, allocator, options, mode, stop).open(partition);
    return new BatchReader(
        partition.plan.origin.getSource(),
        batches.fields(),
        batches,
        partition.plan.limit,
        stop,
        allocator);
  }

  public static ArrowReader ofScan(
      String source,
      SourceSchema schema,
      List<DefaultPartition> partitions,
      long limit,
      int threads,
      BufferAllocator allocator,
      ReadOptions options) {
    Cancellation stop = linkedTo(options);
    Queue<DefaultPartition> waiting = new ConcurrentLinkedQueue<>(partitions);
    int lanes = Math.min(threads, partitions.size());
    int threadsEach = threads / Math.max(1, lanes);
    Function<Cancellation, Batches> lane =
        signal ->
            new PartitionSequence(
                waiting,
                new PartitionOpener(
                        threadsEach, allocator, options, Conformer.Encodings.PLAIN, signal)
                    ::open);
    Batches batches =
        lanes > 1 ? new ParallelBatches(source, lanes, lane, stop, allocator) : lane.apply(stop);
    return new BatchReader(source, schema.toArrow().getFields(), batches, limit, stop, allocator);
  }

  /** Closing a reader raises its own signal, and must not raise the caller's. */
  private static Cancellation linkedTo(ReadOptions options) {
    return options
        .cancellation()
        .map(caller -> Cancellation.when(caller::isCancelled))
        .orElseGet(Cancellation::new);
  }
}
