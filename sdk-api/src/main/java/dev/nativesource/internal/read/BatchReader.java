package dev.nativesource.internal.read;

import dev.nativesource.Cancellation;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.spi.Batch;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * The Arrow reader that callers get. It applies the limit, and owns the rules of failing and
 * closing.
 */
final class BatchReader extends ArrowReader {
  private static final String READ = "read a batch";

  private final ReentrantLock lock = new ReentrantLock();
  private final String source;
  private final Batches batches;
  private final Cancellation stop;
  private final Vectors vectors;
  private long rowsLeft;
  private long bytesRead;
  private @Nullable Throwable failure;
  private boolean closed;

  BatchReader(
      String source,
      List<Field> fields,
      Batches batches,
      long limit,
      Cancellation stop,
      BufferAllocator allocator) {
    super(allocator);
    this.source = source;
    this.batches = batches;
    this.stop = stop;
    rowsLeft = limit;
    vectors = new Vectors(fields, allocator);
    dictionaries = vectors.dictionaries();
  }

  @Override
  public boolean loadNextBatch() {
    lock.lock();
    try {
      if (closed) {
        throw NativeSourceException.of(
            ErrorCode.CLOSED, source, READ, "the reader is closed", null);
      }
      if (failure instanceof RuntimeException exception) {
        throw exception;
      }
      if (failure instanceof Error error) {
        throw error;
      }
      return load();
    } finally {
      lock.unlock();
    }
  }

  private boolean load() {
    // The old batch goes first, so that the library can reuse its memory while that is in the
    // cache.
    vectors.clear();
    try (Batch batch = rowsLeft == 0 ? null : batches.next()) {
      if (batch == null) {
        rowsLeft = 0;
      } else {
        if (stop.isCancelled()) {
          throw NativeSourceException.of(
              ErrorCode.CANCELLED, source, READ, "the task was cancelled", null);
        }
        int rows = (int) Math.min(batch.rowCount(), rowsLeft);
        bytesRead += batch.memory().size();
        vectors.load(batch, rows);
        rowsLeft -= rows;
      }
      if (rowsLeft == 0) {
        batches.close();
      }
      return batch != null;
    } catch (RuntimeException | Error e) {
      failure = e;
      vectors.clear();
      batches.close();
      throw e;
    }
  }

  @Override
  public VectorSchemaRoot getVectorSchemaRoot() {
    return vectors.root();
  }

  @Override
  public @Nullable Dictionary lookup(long id) {
    return dictionaries.get(id);
  }

  /** Returns the size of the batches so far. */
  @Override
  public long bytesRead() {
    return bytesRead;
  }

  /** The library's stream serves no other reader, so it is closed whatever the argument. */
  @Override
  public void close(boolean closeReadSource) {
    stop.cancel();
    lock.lock();
    try {
      closed = true;
      vectors.clear();
      closeReadSource();
    } finally {
      lock.unlock();
    }
  }

  @Override
  protected void closeReadSource() {
    batches.close();
  }

  @Override
  protected Schema readSchema() {
    return vectors.root().getSchema();
  }

  /** The constructor has made the vectors. Arrow's way would lose struct fields of one name. */
  @Override
  protected void initialize() {}
}
