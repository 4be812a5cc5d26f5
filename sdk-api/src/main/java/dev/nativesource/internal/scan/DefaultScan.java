package dev.nativesource.internal.scan;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.internal.read.DefaultPartition;
import dev.nativesource.internal.read.ReadPlan;
import dev.nativesource.internal.read.Readers;
import dev.nativesource.internal.value.RecordReader;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.scan.Partition;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.scan.Reader;
import dev.nativesource.scan.RowCursor;
import dev.nativesource.scan.Scan;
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
 * @param filter bound predicates, all of which must be true
 * @param selection positions in the table, or null for every column
 */
public record DefaultScan(
    Table table,
    List<Predicate> filter,
    @Nullable List<Integer> selection,
    long limit,
    int threads,
    ReadOptions options)
    implements Scan {

  public static Scan of(Table table) {
    return new DefaultScan(table, List.of(), null, ReadPlan.NO_LIMIT, 1, ReadOptions.defaults());
  }

  @Override
  public Scan where(Predicate predicate) {
    List<Predicate> all = new ArrayList<>(filter);
    try {
      predicate.columns().forEach(table::position);
      all.addAll(predicate.bind(table.schema()).conjuncts());
    } catch (IllegalArgumentException e) {
      throw invalid(String.valueOf(e.getMessage()));
    }
    return new DefaultScan(table, List.copyOf(all), selection, limit, threads, options);
  }

  @Override
  public DefaultScan select(List<String> columns) {
    return new DefaultScan(
        table, filter, columns.stream().map(table::position).toList(), limit, threads, options);
  }

  @Override
  public DefaultScan limit(long rows) {
    if (rows < 0) {
      throw invalid("expected a limit of 0 or more but found " + rows);
    }
    return new DefaultScan(table, filter, selection, rows, threads, options);
  }

  @Override
  public Scan parallelism(int threads) {
    if (threads < 1) {
      throw invalid("expected a parallelism of 1 or more but found " + threads);
    }
    return new DefaultScan(table, filter, selection, limit, threads, options);
  }

  @Override
  public Scan withOptions(ReadOptions options) {
    return new DefaultScan(table, filter, selection, limit, threads, options);
  }

  @Override
  public SourceSchema schema() {
    return ReadPlan.project(table.supported(), selected());
  }

  @Override
  public Statistics statistics() {
    if (!table.mayHaveStatistics()) {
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
          SourceSchema offered = selection == null ? table.schema() : schema();
          Scan needed = select(RecordReader.columnsOf(type, offered.columns()));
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
    return Readers.ofScan(
        table.endpoint().source(), schema(), exactPartitions(), limit, threads, allocator, options);
  }

  @Override
  public List<Partition> partitions() {
    return List.copyOf(exactPartitions());
  }

  @Override
  public Reader reader() {
    return DefaultReader.open(this);
  }

  @Override
  public MicroBatchStream stream() {
    if (limit != ReadPlan.NO_LIMIT) {
      throw invalid("a stream cannot have a limit");
    }
    return new DefaultMicroBatchStream(this);
  }

  List<Integer> selected() {
    return selection == null ? table.allPositions() : selection;
  }

  private List<DefaultPartition> exactPartitions() {
    try (DefaultReader reader = DefaultReader.open(this)) {
      return reader.exactPartitions();
    }
  }

  NativeSourceException invalid(String reason) {
    return table.endpoint().refuse(ErrorCode.INVALID_ARGUMENT, "scan", reason);
  }

  @Override
  public String toString() {
    return "Scan["
        + table.endpoint().source()
        + ", where "
        + filter
        + (limit == ReadPlan.NO_LIMIT ? "" : ", limit " + limit)
        + "]";
  }
}
