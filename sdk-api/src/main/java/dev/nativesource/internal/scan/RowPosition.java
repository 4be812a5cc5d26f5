package dev.nativesource.internal.scan;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.scan.Scan;
import dev.nativesource.spi.Fault;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.Cleaner;
import java.util.function.Consumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;

/**
 * Steps through the rows of a scan, whose reader and allocator it owns.
 *
 * <p>Values are read from raw addresses, so whoever reads one holds this object's monitor from
 * {@link #row} until the value is made. Closing takes the monitor before it frees anything. No call
 * into a library happens under the monitor, so closing can stop a slow read.
 */
final class RowPosition implements AutoCloseable {
  private static final Cleaner CLEANER = Cleaner.create();

  private final String source;
  private final ArrowReader batches;
  private final Consumer<VectorSchemaRoot> loader;
  private final Cleaner.Cleanable cleanable;
  private int row = -1;
  private int rows;
  private boolean ended;
  private boolean closed;

  /** {@code loader} gets each batch before its first row. */
  RowPosition(String source, Scan scan, Consumer<VectorSchemaRoot> loader) {
    this.source = source;
    this.loader = loader;
    var allocator = new RootAllocator();
    ArrowReader reader;
    try {
      reader = scan.read(allocator);
    } catch (RuntimeException | Error e) {
      allocator.close();
      throw e;
    }
    batches = reader;
    cleanable = CLEANER.register(this, () -> free(reader, allocator));
  }

  /** Moves to the next row of the current batch, if there is one. The caller holds the monitor. */
  boolean nextInBatch() {
    if (row + 1 < rows) {
      row++;
      return true;
    }
    return false;
  }

  /** Moves to just before the first row of the next batch. The caller must not hold the monitor. */
  boolean nextBatch() {
    synchronized (this) {
      checkOpen();
      if (ended) {
        return false;
      }
      rows = 0;
    }
    try {
      boolean found = batches.loadNextBatch();
      synchronized (this) {
        checkOpen();
        ended = !found;
        if (found) {
          loader.accept(batches.getVectorSchemaRoot());
          row = -1;
          rows = batches.getVectorSchemaRoot().getRowCount();
          return true;
        }
      }
      cleanable.clean();
      return false;
    } catch (IOException e) {
      close();
      throw new UncheckedIOException(e);
    } catch (RuntimeException | Error e) {
      close();
      throw e;
    }
  }

  /** Returns the current row of the current batch. The caller holds the monitor. */
  int row() {
    if (row < 0 || row >= rows) {
      checkOpen();
      throw new Fault(
          ErrorCode.INVALID_ARGUMENT,
          ended ? "the cursor is past its last row" : "the cursor has no row until next is called");
    }
    return row;
  }

  RuntimeException report(Fault fault) {
    return fault.toException(source, "read a row");
  }

  private void checkOpen() {
    if (closed) {
      throw report(new Fault(ErrorCode.CLOSED, "the read is closed"));
    }
  }

  @Override
  public void close() {
    synchronized (this) {
      closed = true;
      rows = 0;
    }
    cleanable.clean();
  }

  private static void free(ArrowReader reader, BufferAllocator allocator) {
    try (allocator) {
      reader.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
