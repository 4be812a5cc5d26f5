package dev.nativesource.cli;

import dev.nativesource.scan.Partition;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.stream.MicroBatchStream;
import dev.nativesource.stream.Offset;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** A stream as one reader, which waits for more rows instead of ending. Only a limit ends it. */
final class FollowedStream extends ArrowReader {
  static final Duration PAUSE = Duration.ofMillis(100);

  private final MicroBatchStream stream;
  private final ReadOptions options;
  private final Queue<Partition> waiting = new ArrayDeque<>();
  private Offset position;
  private boolean uncommitted;
  private long rowsLeft;
  private @Nullable ArrowReader current;

  /** The caller keeps owning the stream. */
  FollowedStream(
      MicroBatchStream stream, long limit, ReadOptions options, BufferAllocator allocator) {
    super(allocator);
    this.stream = stream;
    this.options = options;
    rowsLeft = limit;
    position = stream.initialOffset();
  }

  @Override
  public boolean loadNextBatch() throws IOException {
    if (rowsLeft == 0) {
      return false;
    }
    while (current == null || !current.loadNextBatch()) {
      closeReadSource();
      current = nextPartition().open(allocator, options);
    }
    VectorSchemaRoot root = getVectorSchemaRoot();
    try (var batch = new VectorUnloader(current.getVectorSchemaRoot()).getRecordBatch()) {
      new VectorLoader(root).load(batch);
    }
    root.setRowCount((int) Math.min(root.getRowCount(), rowsLeft));
    rowsLeft -= root.getRowCount();
    return true;
  }

  private Partition nextPartition() throws InterruptedIOException {
    while (waiting.isEmpty()) {
      if (uncommitted) {
        stream.commit(position);
      }
      Offset latest = stream.latestOffset();
      uncommitted = !latest.equals(position);
      if (uncommitted) {
        waiting.addAll(stream.planPartitions(position, latest));
        position = latest;
      } else {
        pause();
      }
    }
    return waiting.remove();
  }

  private static void pause() throws InterruptedIOException {
    try {
      Thread.sleep(PAUSE.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted while waiting for rows");
    }
  }

  @Override
  public long bytesRead() {
    return current == null ? 0 : current.bytesRead();
  }

  @Override
  protected Schema readSchema() {
    return stream.schema().toArrow();
  }

  @Override
  protected void closeReadSource() throws IOException {
    if (current != null) {
      current.close();
      current = null;
    }
  }
}
