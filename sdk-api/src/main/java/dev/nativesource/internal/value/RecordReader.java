package dev.nativesource.internal.value;

import static java.util.Objects.requireNonNull;

import dev.nativesource.schema.Column;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Makes a record from each row of a batch. Not thread-safe. */
public final class RecordReader<T> {
  private static final int SCHEMAS_FOR_EACH_RECORD = 16;

  /** A new method handle starts in the interpreter, so later reads use the one that is compiled. */
  private static final ClassValue<Map<List<Column>, Getter>> GETTERS =
      new ClassValue<>() {
        @Override
        protected Map<List<Column>, Getter> computeValue(Class<?> type) {
          return new ConcurrentHashMap<>();
        }
      };

  private final Class<T> type;
  private final Getter getter;
  private final Cells cells;

  /** Fails unless each component has one column, whose type fits. */
  public RecordReader(Class<T> type, List<Column> columns) {
    this.type = type;
    ColumnPath row = ColumnPath.ofRow(columns);
    Map<List<Column>, Getter> known = GETTERS.get(type);
    if (known.size() > SCHEMAS_FOR_EACH_RECORD) {
      known.clear();
    }
    getter = known.computeIfAbsent(columns, any -> RecordGetters.of(row, Slot.ofRecord(type)));
    cells = new Cells(row);
  }

  /** Returns the names of the columns that a record's components match. */
  public static List<String> columnsOf(Class<?> type, List<Column> columns) {
    return RecordGetters.match(ColumnPath.ofRow(columns), Slot.ofRecord(type)).stream()
        .distinct()
        .map(position -> columns.get(position).name())
        .toList();
  }

  public void load(VectorSchemaRoot batch) {
    cells.loadColumns(batch.getFieldVectors(), batch.getRowCount());
  }

  /** The batch must be alive, and have this row. */
  public T get(int row) {
    return type.cast(requireNonNull(getter.get(cells, row)));
  }
}
