package dev.nativesource.internal.scan;

import dev.nativesource.internal.value.RecordReader;
import dev.nativesource.spi.Fault;
import java.util.Spliterator;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * The records of a scan. Its end, and any failure here or in the stream's steps, frees the read.
 */
final class RecordSpliterator<T> implements Spliterator<T> {
  private final RowPosition position;
  private final RecordReader<T> records;

  private RecordSpliterator(RowPosition position, RecordReader<T> records) {
    this.position = position;
    this.records = records;
  }

  static <T> Stream<T> stream(RowPosition position, RecordReader<T> records) {
    return StreamSupport.stream(new RecordSpliterator<>(position, records), false)
        .onClose(position::close);
  }

  @Override
  public boolean tryAdvance(Consumer<? super T> action) {
    try {
      T record = next();
      if (record != null) {
        action.accept(record);
      }
      return record != null;
    } catch (Throwable e) {
      position.close();
      throw e;
    }
  }

  private @Nullable T next() {
    try {
      do {
        synchronized (position) {
          if (position.nextInBatch()) {
            return records.get(position.row());
          }
        }
      } while (position.nextBatch());
      return null;
    } catch (Fault fault) {
      throw position.report(fault);
    }
  }

  /** Splitting would copy ever more records to the heap. */
  @Override
  public @Nullable Spliterator<T> trySplit() {
    return null;
  }

  @Override
  public long estimateSize() {
    return Long.MAX_VALUE;
  }

  @Override
  public int characteristics() {
    return ORDERED | NONNULL;
  }
}
