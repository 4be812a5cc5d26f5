package dev.nativesource.scan;

import dev.nativesource.predicate.Predicate;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.stream.MicroBatchStream;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;

/**
 * A request for rows. Immutable and thread-safe: each step returns a new scan. It owns nothing, and
 * works until its source is closed.
 *
 * <p>The order of the steps does not matter. Predicates see every column, selected or not, and the
 * limit counts the rows that pass them. A step that names an unknown column throws {@link
 * dev.nativesource.error.RequestException}.
 */
public interface Scan {
  /** Keeps the rows for which this predicate is true, as well as any earlier ones. */
  Scan where(Predicate predicate);

  /** Returns these top-level columns, in this order. With none, batches carry only a row count. */
  default Scan select(String... columns) {
    return select(List.of(columns));
  }

  /** Returns these top-level columns, in this order. With none, batches carry only a row count. */
  Scan select(List<String> columns);

  /** Returns at most this many rows. */
  Scan limit(long rows);

  /**
   * Makes a read use this many threads, the caller's included. With one, the default, the caller's
   * thread reads the partitions in order. With more, the batches of different partitions
   * interleave. If there are fewer partitions than threads, the source may use the others within a
   * partition.
   *
   * <p>Besides the caller's batch, two for each thread may be in memory, and up to 16 MiB of
   * further ones, but no more than a 64th of the room that the allocator has left.
   */
  Scan parallelism(int threads);

  /** Sets the options of {@link #records}, {@link #rows} and {@link #read}. */
  Scan withOptions(ReadOptions options);

  /** Returns the selected columns. */
  SourceSchema schema();

  /** Returns the {@link Reader#statistics} of a new reader, so it asks the library each time. */
  Statistics statistics();

  /**
   * Reads each row as a record. Only the columns that the record names are read. A component takes
   * the one selected column that has its name, without regard to case or underscores.
   *
   * <p>The caller closes the stream. It also frees everything when it reaches its end or fails. A
   * value that its component cannot hold, such as a null for a primitive, fails the stream with the
   * column's name.
   *
   * @throws dev.nativesource.error.RequestException if a column is missing or ambiguous, or its
   *     type does not fit its component
   */
  <T extends Record> Stream<T> records(Class<T> type);

  /** Reads the selected columns row by row. The caller closes the cursor. */
  RowCursor rows();

  /**
   * Reads exactly the rows and columns that were asked for: it applies whatever the library leaves
   * of the pushdown. The caller closes the reader; {@link Partition#open} has its rules.
   */
  ArrowReader read(BufferAllocator allocator);

  /**
   * Splits the scan for other threads or machines, as {@link Reader#planExactPartitions} of a new
   * reader does. Each partition gives exactly the matching rows and the selected columns, and stops
   * at the limit. The limit over all of them is the caller's to apply.
   */
  List<Partition> partitions();

  /**
   * Starts to negotiate the scan. One reader tells an engine all that it asks: what remains of the
   * filter, the statistics and the partitions. The caller closes the reader.
   */
  Reader reader();

  /** Opens the matching rows and selected columns as a stream. The caller closes it. */
  MicroBatchStream stream();
}
