package dev.nativesource.internal.scan;

import dev.nativesource.Capability;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.internal.binding.ColumnResolver;
import dev.nativesource.internal.compute.Aggregation;
import dev.nativesource.internal.read.ReadPlan;
import dev.nativesource.internal.value.RecordReader;
import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.scan.Aggregate;
import dev.nativesource.scan.Partition;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.scan.Reader;
import dev.nativesource.scan.RowCursor;
import dev.nativesource.scan.Scan;
import dev.nativesource.scan.SortKey;
import dev.nativesource.scan.Statistics;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.Fault;
import dev.nativesource.stream.MicroBatchStream;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/**
 * The steps of a scan so far.
 *
 * @param summary what makes the table's rows, or null if they are the source's own
 * @param filter bound predicates, all of which must be true
 * @param projection null for every column
 */
public record DefaultScan(
    Table table,
    @Nullable Summary summary,
    List<Predicate> filter,
    @Nullable Projection projection,
    List<SortKey> order,
    long limit,
    int threads,
    ReadOptions options)
    implements Scan {
  /** An aggregation of the rows of another scan. */
  public record Summary(DefaultScan rows, Aggregation aggregation) {}

  public static Scan of(Table table) {
    return new DefaultScan(
        table, null, List.of(), null, List.of(), ReadPlan.NO_LIMIT, 1, ReadOptions.defaults());
  }

  @Override
  public Scan where(Predicate predicate) {
    List<Predicate> all = new ArrayList<>(filter);
    predicate.columns().forEach(table::position);
    all.addAll(table.bind(() -> predicate.bind(table.schema()).conjuncts()));
    return new DefaultScan(
        table, summary, List.copyOf(all), projection, order, limit, threads, options);
  }

  @Override
  public DefaultScan select(List<String> columns) {
    return with(Projection.ofNames(table, columns));
  }

  @Override
  public DefaultScan select(SourceSchema columns) {
    return with(table.bind(() -> Projection.ofColumns(table, columns)));
  }

  @Override
  public DefaultScan selectFields(List<ColumnReference> fields) {
    return with(Projection.ofFields(table, fields));
  }

  DefaultScan with(Projection columns) {
    return new DefaultScan(table, summary, filter, columns, order, limit, threads, options);
  }

  @Override
  public DefaultScan orderBy(List<SortKey> keys) {
    table.checkColumns(keys.stream().map(SortKey::column).toList());
    var columns = new ColumnResolver(table.supported());
    for (SortKey key : keys) {
      table.bind(() -> Aggregation.comparableType(columns, key.column(), "order by"));
    }
    return new DefaultScan(
        table, summary, filter, projection, List.copyOf(keys), limit, threads, options);
  }

  @Override
  public Scan aggregate(List<ColumnReference> groupBy, List<Aggregate> aggregates) {
    table.checkColumns(groupBy);
    table.checkColumns(aggregates.stream().flatMap(it -> it.column().stream()).toList());
    Aggregation bound = table.bind(() -> new Aggregation(groupBy, aggregates, table.supported()));
    return new DefaultScan(
        table.withSchema(bound.resultSchema()),
        new Summary(selectFields(bound.columns()), bound),
        List.of(),
        null,
        List.of(),
        ReadPlan.NO_LIMIT,
        threads,
        options);
  }

  @Override
  public DefaultScan limit(long rows) {
    if (rows < 0) {
      throw invalid("expected a limit of 0 or more but found " + rows);
    }
    return new DefaultScan(table, summary, filter, projection, order, rows, threads, options);
  }

  @Override
  public Scan parallelism(int threads) {
    if (threads < 1) {
      throw invalid("expected a parallelism of 1 or more but found " + threads);
    }
    return new DefaultScan(table, summary, filter, projection, order, limit, threads, options);
  }

  @Override
  public Scan withOptions(ReadOptions options) {
    return new DefaultScan(table, summary, filter, projection, order, limit, threads, options);
  }

  @Override
  public SourceSchema schema() {
    return selected().schema(table.supported());
  }

  @Override
  public Statistics statistics() {
    if (summary != null || !table.declares(Capability.STATISTICS)) {
      return Statistics.UNKNOWN;
    }
    try (DefaultReader reader = DefaultReader.open(this)) {
      return reader.statistics();
    }
  }

  @Override
  public <T extends Record> Stream<T> records(Class<T> type) {
    String source = table.endpoint().source();
    return Fault.report(
        source,
        "read records",
        () -> {
          SourceSchema offered = projection == null ? table.schema() : schema();
          Scan needed = select(new SourceSchema(RecordReader.columnsOf(type, offered.columns())));
          var records = new RecordReader<>(type, needed.schema().columns());
          return RecordSpliterator.stream(new RowPosition(source, needed, records::load), records);
        });
  }

  @Override
  public RowCursor rows() {
    return new DefaultRowCursor(table.endpoint().source(), this);
  }

  @Override
  public ArrowReader read(BufferAllocator allocator) {
    ReadOptions safe = isDivisible() ? options : options.withRuntimeFilters(List.of());
    return new ScanPlanner(threads, allocator, safe).plan(this).open(schema(), limit, options);
  }

  /** Returns whether the scan's rows are just those of its partitions together. */
  public boolean isDivisible() {
    return summary == null && order.isEmpty() && limit == ReadPlan.NO_LIMIT;
  }

  @Override
  public List<Partition> partitions() {
    checkUnreduced("be split into partitions");
    try (DefaultReader reader = DefaultReader.open(this)) {
      return reader.planExactPartitions();
    }
  }

  @Override
  public Reader reader() {
    checkUnreduced("have a Reader, which takes those through pushAggregates and pushTopN");
    return DefaultReader.open(this);
  }

  @Override
  public MicroBatchStream stream() {
    checkUnreduced("be a stream");
    if (limit != ReadPlan.NO_LIMIT) {
      throw invalid("a stream cannot have a limit");
    }
    return new DefaultMicroBatchStream(this);
  }

  private void checkUnreduced(String use) {
    if (summary != null || !order.isEmpty()) {
      throw invalid(
          "a scan with aggregates or an order cannot " + use + ". Use records, rows or read");
    }
  }

  Projection selected() {
    return projection == null ? new Projection(table.allPositions(), null) : projection;
  }

  NativeSourceException invalid(String reason) {
    return table.endpoint().refuse(ErrorCode.INVALID_ARGUMENT, "scan", reason);
  }

  @Override
  public String toString() {
    return "Scan["
        + (summary == null
            ? table.endpoint().source()
            : summary.aggregation() + " of " + summary.rows())
        + ", where "
        + filter
        + (order.isEmpty() ? "" : ", order by " + order)
        + (limit == ReadPlan.NO_LIMIT ? "" : ", limit " + limit)
        + "]";
  }
}
