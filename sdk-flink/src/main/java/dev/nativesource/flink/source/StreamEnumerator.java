package dev.nativesource.flink.source;

import static java.util.Objects.requireNonNull;

import dev.nativesource.scan.Partition;
import dev.nativesource.stream.MicroBatchStream;
import dev.nativesource.stream.Offset;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.jspecify.annotations.Nullable;

/**
 * Plans a stream one micro-batch at a time. A reader asks for a split only when it has none, so a
 * micro-batch has been read when none of its splits is left and every reader is waiting.
 *
 * <p>The fields belong to Flink's coordinator thread.
 */
final class StreamEnumerator implements SplitEnumerator<NativeSourceSplit, EnumeratorState> {
  private final SplitEnumeratorContext<NativeSourceSplit> context;
  private final Query query;
  private final StreamThread library;
  private final PollingOptions polling;
  private final Deque<NativeSourceSplit> splits;
  private final NavigableSet<Integer> waiting = new TreeSet<>();

  /** What each checkpoint in progress lets the source forget. */
  private final NavigableMap<Long, Offset> readAtCheckpoint = new TreeMap<>();

  private Offset planned;
  private long microBatches;
  private boolean planning;

  /** Whether rows may be waiting: at the start, and after a micro-batch that was cut short. */
  private boolean behind = true;

  private @Nullable Offset read;
  private @Nullable Offset committed;

  private record MicroBatch(Offset end, List<Partition> partitions, boolean cutShort) {}

  StreamEnumerator(
      SplitEnumeratorContext<NativeSourceSplit> context,
      Query query,
      EnumeratorState state,
      PollingOptions polling) {
    this.context = context;
    this.query = query;
    library = new StreamThread(query, context::runInCoordinatorThread);
    this.polling = polling;
    splits = new ArrayDeque<>(state.splits());
    planned = requireNonNull(state.end());
    microBatches = state.microBatches();
  }

  /** Opens the stream only now, since Flink does not close an enumerator that it never started. */
  @Override
  public void start() {
    library.run(opened -> {});
    context.callAsync(() -> true, (tick, failure) -> poll(), 0, polling.interval().toMillis());
  }

  private void poll() {
    assign();
    if (planning || !splits.isEmpty() || waiting.size() < context.currentParallelism()) {
      return;
    }
    Offset start = planned;
    if (microBatches > 0) {
      read = start;
    }
    planning = true;
    library.call(stream -> planFrom(stream, start), this::add);
  }

  /** It runs on the library's thread. */
  private MicroBatch planFrom(MicroBatchStream stream, Offset start) {
    Offset latest = stream.latestOffset();
    long maxRows = polling.maxRows();
    Offset end = maxRows == Query.NO_LIMIT ? latest : stream.limit(start, latest, maxRows);
    List<Partition> partitions = end.equals(start) ? List.of() : stream.planPartitions(start, end);
    return new MicroBatch(end, partitions, !end.equals(latest));
  }

  private void add(MicroBatch batch) {
    planning = false;
    behind = batch.cutShort();
    if (!batch.end().equals(planned)) {
      planned = batch.end();
      splits.addAll(NativeSourceSplit.of(microBatches++, batch.partitions(), query));
      advance();
    }
  }

  private void advance() {
    if (behind) {
      poll();
    } else {
      assign();
    }
  }

  private void assign() {
    waiting.retainAll(context.registeredReaders().keySet());
    while (!splits.isEmpty() && !waiting.isEmpty()) {
      // Taking turns spreads micro-batches that have fewer partitions than there are readers.
      NativeSourceSplit split = splits.remove();
      long turn = (split.microBatch() + split.partition().index()) % context.currentParallelism();
      int subtask = waiting.contains((int) turn) ? (int) turn : waiting.first();
      waiting.remove(subtask);
      context.assignSplit(split, subtask);
    }
  }

  @Override
  public void addReader(int subtask) {}

  @Override
  public void handleSplitRequest(int subtask, @Nullable String host) {
    waiting.add(subtask);
    advance();
  }

  /** Flink calls this for every reader that goes back to a checkpoint, even with no splits. */
  @Override
  public void addSplitsBack(List<NativeSourceSplit> returned, int subtask) {
    waiting.remove(subtask);
    read = null;
    readAtCheckpoint.clear();
    splits.addAll(returned);
  }

  @Override
  public EnumeratorState snapshotState(long checkpointId) {
    if (read != null) {
      readAtCheckpoint.put(checkpointId, read);
    }
    return new EnumeratorState(List.copyOf(splits), planned, microBatches);
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) {
    Map.Entry<Long, Offset> done = readAtCheckpoint.floorEntry(checkpointId);
    Offset end = done == null ? null : done.getValue();
    readAtCheckpoint.headMap(checkpointId, true).clear();
    if (end != null && !end.equals(committed)) {
      committed = end;
      library.run(stream -> stream.commit(end));
    }
  }

  @Override
  public void close() {
    library.close();
  }
}
