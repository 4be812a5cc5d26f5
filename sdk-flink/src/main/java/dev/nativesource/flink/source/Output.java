package dev.nativesource.flink.source;

import dev.nativesource.flink.row.HeapColumnVector;
import dev.nativesource.predicate.ColumnReference;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.flink.table.data.columnar.vector.VectorizedColumnBatch;
import org.apache.flink.table.types.logical.RowType;

/** Makes the rows that a job emits from the batches of its partitions. */
sealed interface Output extends Serializable permits Output.Columns, FlatFields, PartialAggregates {
  /** Returns the columns of the partitions. */
  RowType read();

  /** Returns the columns that the job emits. */
  RowType rowType();

  /** Returns the source's column or field that is at this index of {@link #rowType}. */
  ColumnReference reference(int index);

  VectorizedColumnBatch copyOf(VectorSchemaRoot batch);

  /** Names the fields that paths of indexes into {@link #rowType} lead to. */
  default List<ColumnReference> references(int[][] paths) {
    List<ColumnReference> references = new ArrayList<>();
    for (int[] path : paths) {
      List<String> names = new ArrayList<>(reference(path[0]).path());
      RowType.RowField field = rowType().getFields().get(path[0]);
      for (int depth = 1; depth < path.length; depth++) {
        field = ((RowType) field.getType()).getFields().get(path[depth]);
        names.add(field.getName());
      }
      references.add(new ColumnReference(names));
    }
    return references;
  }

  /** Top-level columns, as they are. */
  record Columns(RowType rowType) implements Output {
    @Override
    public RowType read() {
      return rowType;
    }

    @Override
    public ColumnReference reference(int index) {
      return new ColumnReference(List.of(rowType.getFields().get(index).getName()));
    }

    @Override
    public VectorizedColumnBatch copyOf(VectorSchemaRoot batch) {
      return HeapColumnVector.copyOf(batch, rowType);
    }
  }
}
