package dev.nativesource.flink.source;

import dev.nativesource.Cancellation;
import dev.nativesource.flink.MetricCounters;
import dev.nativesource.flink.row.FlinkTypes;
import dev.nativesource.metric.Metrics;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.schema.SourceSchema;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.columnar.ColumnarRowData;
import org.apache.flink.table.data.columnar.vector.ColumnVector;
import org.apache.flink.table.data.columnar.vector.VectorizedColumnBatch;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.jspecify.annotations.Nullable;

/**
 * Emits the rows of one split after another. The library runs a batch ahead on a thread of its own,
 * because the task's thread must stay free for checkpoints.
 */
final class NativeSourceReader implements SourceReader<RowData, NativeSourceSplit> {
  private final SourceReaderContext context;
  private final Output shape;
  private final SourceSchema schema;
  private final String restriction;
  private final Cancellation stop = new Cancellation();
  private final Metrics metrics = new Metrics();
  private final MetricCounters counters;
  private final ReadOptions options;
  private final BufferAllocator allocator = new RootAllocator();
  private final ExecutorService fetcher =
      Executors.newSingleThreadExecutor(new ExecutorThreadFactory("native-source-fetcher"));
  private final Deque<NativeSourceSplit> queued = new ArrayDeque<>();

  /** Incomplete while a request for a split awaits its answer. */
  private CompletableFuture<Void> answer = CompletableFuture.completedFuture(null);

  private boolean noMoreSplits;
  private @Nullable OpenSplit current;

  NativeSourceReader(SourceReaderContext context, Query query, boolean fullChecks) {
    this.context = context;
    shape = query.output();
    schema = FlinkTypes.inMicroseconds(FlinkTypes.toSchema(shape.read()));
    restriction = query.restriction();
    counters = new MetricCounters(context.metricGroup());
    options =
        (fullChecks ? ReadOptions.defaults().withFullChecks() : ReadOptions.defaults())
            .withCancellation(stop)
            .withMetrics(metrics)
            .withDiscovery(query.table().discovery());
  }

  private final class OpenSplit {
    final NativeSourceSplit split;
    final SplitCursor cursor;
    final SourceOutput<RowData> output;
    CompletableFuture<Optional<SplitCursor.Rows>> fetched;
    VectorizedColumnBatch batch = new VectorizedColumnBatch(new ColumnVector[0]);
    int row;
    long rowsRead;

    OpenSplit(NativeSourceSplit split, SourceOutput<RowData> output) {
      this.split = split;
      this.output = output;
      cursor = new SplitCursor(split, shape, allocator, options);
      rowsRead = split.rowsRead();
      fetched = fetch(cursor);
    }

    boolean hasRow() {
      return row < batch.getNumRows();
    }

    void emitRow() {
      rowsRead++;
      output.collect(new ColumnarRowData(batch, row++));
    }

    NativeSourceSplit position() {
      return rowsRead == split.rowsRead()
          ? split
          : split.at(rowsRead, new ColumnarRowData(batch, row - 1), shape.rowType());
    }
  }

  private CompletableFuture<Optional<SplitCursor.Rows>> fetch(SplitCursor cursor) {
    return CompletableFuture.supplyAsync(() -> Optional.ofNullable(cursor.next()), fetcher);
  }

  @Override
  public void start() {}

  @Override
  public InputStatus pollNext(ReaderOutput<RowData> output)
      throws ExecutionException, InterruptedException {
    OpenSplit open = current;
    if (open == null) {
      return openNextSplit(output);
    }
    if (!open.hasRow()) {
      return takeNextBatch(open, output);
    }
    open.emitRow();
    return InputStatus.MORE_AVAILABLE;
  }

  private InputStatus openNextSplit(ReaderOutput<RowData> output) {
    NativeSourceSplit split = queued.poll();
    if (split != null) {
      current = new OpenSplit(split, output.createOutputForSplit(split.splitId()));
      return InputStatus.MORE_AVAILABLE;
    }
    if (noMoreSplits) {
      return InputStatus.END_OF_INPUT;
    }
    if (answer.isDone()) {
      answer = new CompletableFuture<>();
      context.sendSplitRequest();
    }
    return InputStatus.NOTHING_AVAILABLE;
  }

  private InputStatus takeNextBatch(OpenSplit open, ReaderOutput<RowData> output)
      throws ExecutionException, InterruptedException {
    if (!open.fetched.isDone()) {
      return InputStatus.NOTHING_AVAILABLE;
    }
    Optional<SplitCursor.Rows> rows = open.fetched.get();
    counters.follow(metrics.totals());
    if (rows.isPresent()) {
      open.batch = rows.get().batch();
      open.row = rows.get().first();
      open.fetched = fetch(open.cursor);
      // A checkpoint looks for the last emitted row in the current batch.
      open.emitRow();
    } else {
      output.releaseOutputForSplit(open.split.splitId());
      current = null;
    }
    return InputStatus.MORE_AVAILABLE;
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    if (current == null) {
      return answer;
    }
    // A failed fetch makes the reader available too, so that pollNext throws.
    return current.hasRow()
        ? CompletableFuture.completedFuture(null)
        : CompletableFuture.allOf(current.fetched.handle((rows, failure) -> true));
  }

  @Override
  public void addSplits(List<NativeSourceSplit> splits) {
    splits.forEach(this::requireOurs);
    queued.addAll(splits);
    answer.complete(null);
  }

  /**
   * A restored partition has the pushdown of the job that planned it, which Flink does not repeat.
   * Its timestamps may have either unit, which follows the source.
   */
  private void requireOurs(NativeSourceSplit split) {
    SourceSchema found = FlinkTypes.inMicroseconds(split.partition().schema());
    // The library decides which columns of partial rows may be null.
    if (shape instanceof PartialAggregates
        ? !found.names().equals(schema.names())
        : !found.equals(schema)) {
      throw new IllegalStateException(
          "Expected restored splits of (%s) but found (%s). Restore the job with the columns that it had"
              .formatted(schema, split.partition().schema()));
    }
    if (!split.restriction().equals(restriction)) {
      throw new IllegalStateException(
          "Expected restored splits with %s but found %s. Restore the job with the filters and limit that it had"
              .formatted(restriction, split.restriction()));
    }
  }

  @Override
  public void notifyNoMoreSplits() {
    noMoreSplits = true;
    answer.complete(null);
  }

  /** One split is read at a time, so watermark alignment needs only to pause the whole reader. */
  @Override
  public void pauseOrResumeSplits(Collection<String> pause, Collection<String> resume) {}

  @Override
  public List<NativeSourceSplit> snapshotState(long checkpointId) {
    List<NativeSourceSplit> splits = new ArrayList<>();
    if (current != null) {
      splits.add(current.position());
    }
    splits.addAll(queued);
    return splits;
  }

  @Override
  public void close() {
    stop.cancel();
    try (allocator) {
      if (current != null) {
        // It queues behind the fetch in progress, and join ignores Flink's interrupts.
        CompletableFuture.runAsync(current.cursor::close, fetcher).join();
      }
    } finally {
      fetcher.shutdown();
    }
  }
}
