package dev.nativesource.scan;

import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.predicate.Predicates;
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
 * <p>The order of the steps does not matter, except around an {@link #aggregate(List, List)
 * aggregate}. Predicates, sort keys and aggregates see every column, selected or not, and the limit
 * counts the rows that pass the predicates. A step that names an unknown column throws {@link
 * dev.nativesource.error.RequestException}.
 *
 * <p>Only one reader can give the result of an aggregate or an order. So a scan with either refuses
 * {@link #partitions}, {@link #reader} and {@link #stream}.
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

  /**
   * Returns these columns of the source, without the fields that their structs lack here, at any
   * depth of structs, lists and maps. The fields must keep their order and their types. What may be
   * null, and metadata, are as the source has them.
   */
  Scan select(SourceSchema columns);

  /** Like {@link #selectFields(List)}. */
  default Scan selectFields(ColumnReference... fields) {
    return selectFields(List.of(fields));
  }

  /**
   * Returns the top-level columns that hold these fields, each once and in the order of its first
   * mention. Their structs have only these fields, in the source's order.
   */
  Scan selectFields(List<ColumnReference> fields);

  /** Like {@link #orderBy(List)}. */
  default Scan orderBy(SortKey... order) {
    return orderBy(List.of(order));
  }

  /**
   * Returns the first rows of this order, sorted, so the scan needs a {@link #limit} too. Rows with
   * equal keys come in any order. Each thread of a read holds up to three times the limit in
   * memory.
   */
  Scan orderBy(List<SortKey> order);

  /** Aggregates all rows into one. */
  default Scan aggregate(Aggregate... aggregates) {
    return aggregate(List.of(), List.of(aggregates));
  }

  /**
   * Returns a scan of one row for each group, in any order, with the grouping columns and then the
   * aggregates. Without grouping columns it has exactly one row. A read holds all groups in memory.
   *
   * <p>The steps before this one choose the rows to aggregate, and later steps apply to the result.
   */
  Scan aggregate(List<ColumnReference> groupBy, List<Aggregate> aggregates);

  /** Starts an {@linkplain #aggregate(List, List) aggregation} by top-level columns. */
  default Groups groupBy(String... columns) {
    List<ColumnReference> groupBy = Stream.of(columns).map(Predicates::column).toList();
    return aggregates -> aggregate(groupBy, List.of(aggregates));
  }

  /** A scan's rows in groups. */
  interface Groups {
    /** Gives a row for each group. With no aggregates, those are the distinct keys. */
    Scan aggregate(Aggregate... aggregates);
  }

  /** Returns the exact number of rows. */
  default long count() {
    try (RowCursor result = aggregate(Aggregate.count()).rows()) {
      result.next();
      return result.getLong(0);
    }
  }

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
   * Reads each row as a record. Only the columns and fields that it names are read. A component
   * takes the one selected column that has its name, without regard to case or underscores.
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
