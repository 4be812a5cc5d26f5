package dev.nativesource.flink.source;

import dev.nativesource.flink.row.HeapColumnVector;
import dev.nativesource.flink.row.SumColumnVector;
import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.scan.Aggregate;
import dev.nativesource.scan.Reader;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.flink.table.data.columnar.vector.VectorizedColumnBatch;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;

/** A library's partial aggregates, as the accumulators that Flink's final aggregation merges. */
record PartialAggregates(List<List<String>> groupBy, List<Call> calls, RowType rowType)
    implements Output {
  /**
   * An {@link Aggregate} that can travel in a job.
   *
   * @param column empty to count rows
   */
  record Call(Aggregate.Kind kind, List<String> column, boolean zeroIfEmpty)
      implements Serializable {
    Aggregate aggregate() {
      return column.isEmpty() ? Aggregate.count() : Aggregate.of(kind, new ColumnReference(column));
    }
  }

  static PartialAggregates of(
      List<ColumnReference> groupBy,
      List<Aggregate> aggregates,
      RowType produced,
      Set<Integer> zeroIfEmpty) {
    List<Call> calls = new ArrayList<>();
    for (Aggregate aggregate : aggregates) {
      List<String> column = aggregate.column().map(ColumnReference::path).orElse(List.of());
      calls.add(
          new Call(aggregate.kind(), column, zeroIfEmpty.contains(groupBy.size() + calls.size())));
    }
    return new PartialAggregates(
        groupBy.stream().map(ColumnReference::path).toList(), calls, produced);
  }

  /** Returns whether the library takes them. */
  boolean push(Reader reader) {
    return reader.pushAggregates(
        groupBy.stream().map(ColumnReference::new).toList(),
        calls.stream().map(Call::aggregate).toList());
  }

  @Override
  public RowType read() {
    List<RowType.RowField> columns = new ArrayList<>();
    for (int i = 0; i < groupBy.size(); i++) {
      columns.add(new RowType.RowField("group_" + i, rowType.getTypeAt(i)));
    }
    for (int i = 0; i < calls.size(); i++) {
      LogicalType type = rowType.getTypeAt(columns.size());
      boolean widened =
          calls.get(i).kind() == Aggregate.Kind.SUM && type.is(LogicalTypeFamily.INTEGER_NUMERIC);
      columns.add(
          new RowType.RowField(
              "aggregate_" + i, widened ? new DecimalType(DecimalType.MAX_PRECISION, 0) : type));
    }
    return new RowType(false, columns);
  }

  @Override
  public ColumnReference reference(int index) {
    throw new IllegalStateException("Partial aggregates are not columns of their source");
  }

  @Override
  public VectorizedColumnBatch copyOf(VectorSchemaRoot batch) {
    VectorizedColumnBatch copy = HeapColumnVector.copyOf(batch, read());
    for (int i = 0; i < calls.size(); i++) {
      int at = groupBy.size() + i;
      if (calls.get(i).kind() == Aggregate.Kind.SUM) {
        copy.columns[at] =
            new SumColumnVector((HeapColumnVector) copy.columns[at], calls.get(i).zeroIfEmpty());
      }
    }
    return copy;
  }
}
