package dev.nativesource.internal.read;

import dev.nativesource.Cancellation;
import dev.nativesource.internal.compute.Reduction;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.Batch;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * Puts together the steps of one read, which starts when it is opened. Its batches flow in one
 * lane, or in several that each have a thread. Not thread-safe.
 */
public final class Pipeline {
  private final String source;
  private final BufferAllocator allocator;
  private int lanes;

  /** Starts a lane, which a signal stops. */
  private Function<Cancellation, Batches> lane;

  /** Reads partitions on this many threads. */
  public Pipeline(
      String source,
      List<DefaultPartition> partitions,
      int threads,
      BufferAllocator allocator,
      ReadOptions options) {
    this.source = source;
    this.allocator = allocator;
    Queue<DefaultPartition> waiting = new ConcurrentLinkedQueue<>(partitions);
    lanes = Math.max(1, Math.min(threads, partitions.size()));
    int threadsEach = threads / lanes;
    lane =
        stop ->
            new PartitionSequence(
                waiting,
                new PartitionOpener(
                        threadsEach, allocator, options, Conformer.Encodings.PLAIN, stop)
                    ::open);
  }

  static ArrowReader open(
      DefaultPartition partition, BufferAllocator allocator, ReadOptions options) {
    Cancellation stop = linkedTo(options);
    var mode = options.encodingsKept() ? Conformer.Encodings.KEPT : Conformer.Encodings.PLAIN;
    var batches = new PartitionOpener(1, allocator, options, mode, stop).open(partition);
    return new BatchReader(
        partition.plan.provenance.source(),
        batches.fields(),
        batches,
        partition.plan.limit,
        stop,
        allocator);
  }

  /** Reduces the rows of each lane on its own thread, and then what the lanes give. */
  public Pipeline reduce(Reduction reduction) {
    if (lanes == 1) {
      return reduce(reduction, Reduction.Stage.ONLY);
    }
    return reduce(reduction, Reduction.Stage.FIRST).merge().reduce(reduction, Reduction.Stage.LAST);
  }

  private Pipeline reduce(Reduction reduction, Reduction.Stage stage) {
    return then(rows -> new ReducedBatches(source, rows, reduction.start(stage, allocator)));
  }

  /** Filters and projects batches whose columns are plain. */
  public Pipeline apply(Residual residual) {
    List<Field> fields = residual.input.toArrow().getFields();
    var conformer =
        new Conformer(residual, fields, Conformer.Encodings.PLAIN, ReadOptions.defaults());
    return then(rows -> new ConformedBatches(rows, conformer));
  }

  /** Ends after this many rows, for a reduction to follow. */
  public Pipeline limit(long limit) {
    return limit == ReadPlan.NO_LIMIT ? this : merge().then(rows -> new FirstRows(rows, limit));
  }

  public ArrowReader open(SourceSchema schema, long limit, ReadOptions options) {
    Cancellation stop = linkedTo(options);
    List<Field> fields = schema.toArrow().getFields();
    return new BatchReader(source, fields, merge().lane.apply(stop), limit, stop, allocator);
  }

  private Pipeline then(UnaryOperator<Batches> step) {
    lane = lane.andThen(step);
    return this;
  }

  private Pipeline merge() {
    int count = lanes;
    Function<Cancellation, Batches> each = lane;
    if (count > 1) {
      lanes = 1;
      lane = stop -> new ParallelBatches(source, count, each, stop, allocator);
    }
    return this;
  }

  /** Closing a reader raises its own signal, and must not raise the caller's. */
  private static Cancellation linkedTo(ReadOptions options) {
    return options
        .cancellation()
        .map(caller -> Cancellation.when(caller::isCancelled))
        .orElseGet(Cancellation::new);
  }

  private record ConformedBatches(Batches input, Conformer conformer) implements Batches {
    @Override
    public @Nullable Batch next() {
      for (Batch batch = input.next(); batch != null; batch = input.next()) {
        Batch result = null;
        try {
          result = conformer.apply(batch);
          if (result != null) {
            return result;
          }
        } finally {
          if (result == null) {
            batch.close();
          }
        }
      }
      return null;
    }

    @Override
    public void close() {
      input.close();
    }
  }

  /** The columns of the last batch may be longer than its row count. */
  private static final class FirstRows implements Batches {
    private final Batches input;
    private long rowsLeft;

    FirstRows(Batches input, long limit) {
      this.input = input;
      rowsLeft = limit;
    }

    @Override
    public @Nullable Batch next() {
      Batch batch = rowsLeft == 0 ? null : input.next();
      if (batch == null) {
        return null;
      }
      int rows = (int) Math.min(batch.rowCount(), rowsLeft);
      rowsLeft -= rows;
      return new Batch(rows, batch.columns(), batch.memory());
    }

    @Override
    public void close() {
      input.close();
    }
  }
}
