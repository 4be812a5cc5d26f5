package dev.nativesource.internal.compute;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.internal.binding.ColumnResolver;
import dev.nativesource.scan.SortKey;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.Batch;
import dev.nativesource.spi.Fault;
import dev.nativesource.spi.Layout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the first rows of an order. It copies the rows of a batch that may be among them, and sorts
 * what it holds whenever that has grown to twice the limit. The last row that stays is then the bar
 * for later ones.
 */
public final class TopN implements Reducer {
  private record Key(Leaf column, CellFormat format, boolean descending, boolean nullsFirst) {
    int compare(long cell, long other) {
      boolean isNull = CellFormat.isNull(cell);
      if (isNull || CellFormat.isNull(other)) {
        int order = Boolean.compare(isNull, CellFormat.isNull(other));
        return nullsFirst ? -order : order;
      }
      return descending ? format.compare(other, cell) : format.compare(cell, other);
    }
  }

  /** A batch, with the address of each key's cells. */
  private final class Run {
    final Batch batch;
    final long[] cells = new long[keys.length];

    Run(Batch batch) {
      this.batch = batch;
      Arrays.setAll(
          cells,
          i -> keys[i].format().load(keys[i].column().in(batch), batch.rowCount(), batch.memory()));
    }

    int compare(int row, Run other, int otherRow) {
      for (int i = 0; i < keys.length; i++) {
        int order =
            keys[i].compare(CellFormat.at(cells[i], row), CellFormat.at(other.cells[i], otherRow));
        if (order != 0) {
          return order;
        }
      }
      return 0;
    }
  }

  private final List<Layout> layouts;
  private final Key[] keys;
  private final long limit;
  private final BufferAllocator allocator;
  private final List<Run> runs = new ArrayList<>();
  private long rows;

  /** The run whose last row has {@code limit} rows up to it. */
  private @Nullable Run bar;

  /** The number of runs that the caller has taken, or -1 until the input has ended. */
  private int given = -1;

  /**
   * Returns the reduction of batches with these columns to their first rows, sorted.
   *
   * @param keyColumns the position of the column that holds each sort key
   * @param limit 1 or more
   */
  public static Reduction of(
      SourceSchema schema, List<SortKey> order, List<Integer> keyColumns, long limit) {
    var keys = new Key[order.size()];
    for (int i = 0; i < keys.length; i++) {
      SortKey key = order.get(i);
      var holder = SourceSchema.of(schema.columns().get(keyColumns.get(i)));
      Leaf inside = Leaf.of(new ColumnResolver(holder), key.column());
      List<Integer> positions = new ArrayList<>(inside.positions());
      positions.set(0, keyColumns.get(i));
      var column = new Leaf(positions, inside.type(), inside.name());
      keys[i] = new Key(column, CellFormat.of(column), key.descending(), key.nullsFirst());
    }
    List<Layout> layouts =
        schema.columns().stream().map(it -> Layout.of(it.toArrow(), it.name())).toList();
    return (stage, allocator) -> new TopN(layouts, keys, limit, allocator);
  }

  private TopN(List<Layout> layouts, Key[] keys, long limit, BufferAllocator allocator) {
    this.layouts = layouts;
    this.keys = keys;
    this.limit = limit;
    this.allocator = allocator;
  }

  @Override
  public void add(Batch batch) {
    var incoming = new Run(batch);
    long[] ids = new long[batch.rowCount()];
    int count = 0;
    for (int row = 0; row < ids.length; row++) {
      if (bar == null || incoming.compare(row, bar, bar.batch.rowCount() - 1) < 0) {
        ids[count++] = Gather.id(0, row);
      }
    }
    List<Run> from = List.of(incoming);
    keep(from, count > limit ? sortFirst(from, ids, count) : Arrays.copyOf(ids, count));
    if (rows / 2 >= limit) {
      sort();
    }
  }

  private long[] sortFirst(List<Run> from, long[] ids, int count) {
    Run[] all = from.toArray(Run[]::new);
    return Heap.sortFirst(
        ids,
        count,
        limit,
        (left, right) ->
            all[Gather.arrayOf(left)].compare(
                Gather.rowOf(left), all[Gather.arrayOf(right)], Gather.rowOf(right)));
  }

  /** Copies some rows into further runs. */
  private void keep(List<Run> from, long[] ids) {
    for (int first = 0; first < ids.length; ) {
      long[] some =
          Arrays.copyOfRange(ids, first, first + Math.min(ids.length - first, BATCH_ROWS));
      Batch copy =
          Reducer.newBatch(
              some.length,
              allocator,
              memory ->
                  IntStream.range(0, layouts.size())
                      .mapToObj(
                          i ->
                              Gather.of(
                                  layouts.get(i),
                                  run -> from.get(run).batch.columns().get(i),
                                  some,
                                  memory))
                      .toList());
      try {
        runs.add(new Run(copy));
      } catch (RuntimeException | Error e) {
        copy.close();
        throw e;
      }
      first += some.length;
    }
    rows += ids.length;
  }

  /** Leaves only the first rows, in order. */
  private void sort() {
    if (rows >= Integer.MAX_VALUE - 8) {
      throw new Fault(ErrorCode.LIMIT_EXCEEDED, "an order cannot hold 2^31 rows at once");
    }
    List<Run> unsorted = List.copyOf(runs);
    long[] ids = new long[(int) rows];
    int count = 0;
    for (int run = 0; run < unsorted.size(); run++) {
      for (int row = 0; row < unsorted.get(run).batch.rowCount(); row++) {
        ids[count++] = Gather.id(run, row);
      }
    }
    runs.clear();
    rows = 0;
    try {
      keep(unsorted, sortFirst(unsorted, ids, count));
    } finally {
      unsorted.forEach(run -> run.batch.close());
    }
    bar = rows == limit ? runs.get(runs.size() - 1) : null;
  }

  @Override
  public @Nullable Batch next() {
    if (given < 0) {
      sort();
      given = 0;
    }
    return given < runs.size() ? runs.get(given++).batch : null;
  }

  @Override
  public void close() {
    runs.stream().skip(Math.max(given, 0)).forEach(run -> run.batch.close());
    runs.clear();
  }
}
