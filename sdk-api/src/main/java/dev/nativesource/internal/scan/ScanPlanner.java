package dev.nativesource.internal.scan;

import dev.nativesource.internal.compute.Aggregation;
import dev.nativesource.internal.compute.TopN;
import dev.nativesource.internal.read.Pipeline;
import dev.nativesource.internal.read.ReadPlan;
import dev.nativesource.internal.read.Residual;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.scan.Reader;
import dev.nativesource.scan.SortKey;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.SourceSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.arrow.memory.BufferAllocator;

/** Offers a scan's aggregates or its order to the library, and arranges for the host to finish. */
record ScanPlanner(int threads, BufferAllocator allocator, ReadOptions options) {
  /** Returns the scan's rows and columns. The caller applies its limit. */
  Pipeline plan(DefaultScan scan) {
    if (scan.order().isEmpty()) {
      return rows(scan, reader -> {});
    }
    if (scan.limit() == ReadPlan.NO_LIMIT) {
      throw scan.invalid("an order needs a limit, because the rows are sorted in memory");
    }
    if (scan.limit() == 0) {
      return rows(scan, reader -> {});
    }
    // Each key is read from a selected column, or else from a further one that holds only the key.
    SourceSchema table = scan.table().supported();
    List<Integer> positions = new ArrayList<>(scan.selected().positions());
    List<Column> columns = new ArrayList<>(scan.schema().columns());
    int selected = columns.size();
    List<Integer> keyColumns = new ArrayList<>();
    for (SortKey key : scan.order()) {
      Projection own = Projection.ofFields(scan.table(), List.of(key.column()));
      Column column = own.schema(table).columns().get(0);
      if (!columns.contains(column)) {
        columns.add(column);
        positions.addAll(own.positions());
      }
      keyColumns.add(columns.indexOf(column));
    }
    var read = new SourceSchema(columns);
    return rows(
            scan.with(new Projection(positions, read)).limit(ReadPlan.NO_LIMIT),
            reader -> reader.pushTopN(scan.order(), scan.limit()))
        .reduce(TopN.of(read, scan.order(), keyColumns, scan.limit()))
        .apply(Residual.keeping(read, selected));
  }

  /** Returns the matching rows in no order. The library hears the offer if it makes those rows. */
  private Pipeline rows(DefaultScan scan, Consumer<Reader> offer) {
    DefaultScan.Summary summary = scan.summary();
    if (summary == null) {
      try (DefaultReader reader = DefaultReader.open(scan)) {
        offer.accept(reader);
        return read(scan, reader);
      }
    }
    return aggregate(summary.rows(), summary.aggregation())
        .apply(
            new Residual(
                scan.table().supported(),
                scan.selected().positions(),
                scan.schema(),
                scan.filter()));
  }

  private Pipeline aggregate(DefaultScan rows, Aggregation aggregation) {
    if (!rows.isDivisible()) {
      return plan(rows).limit(rows.limit()).reduce(aggregation.ofRows(rows.schema()));
    }
    try (DefaultReader reader = DefaultReader.open(rows)) {
      boolean partial = reader.pushAggregates(aggregation.groupBy(), aggregation.aggregates());
      return read(rows, reader)
          .reduce(partial ? aggregation.ofPartialRows() : aggregation.ofRows(rows.schema()));
    }
  }

  private Pipeline read(DefaultScan scan, DefaultReader reader) {
    return new Pipeline(
        scan.table().endpoint().source(), reader.exactPartitions(), threads, allocator, options);
  }
}
