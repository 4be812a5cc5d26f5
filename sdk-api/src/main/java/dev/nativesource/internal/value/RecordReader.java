package dev.nativesource.internal.value;

import static java.util.Objects.requireNonNull;

import dev.nativesource.internal.decode.FieldSelection;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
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

  /** Returns the columns that a record's components match, with only the fields that they match. */
  public static List<Column> columnsOf(Class<?> type, List<Column> columns) {
    List<Column> matched = new ArrayList<>();
    fieldsOf(ColumnPath.ofRow(columns), Slot.ofRecord(type))
        .forEach((position, part) -> matched.add(part.apply(columns.get(position))));
    return matched;
  }

  private static Map<Integer, FieldSelection> fieldsOf(ColumnPath struct, Slot record) {
    RecordComponent[] components = record.raw().getRecordComponents();
    List<Integer> positions = RecordGetters.match(struct, record);
    Map<Integer, FieldSelection> parts = new LinkedHashMap<>();
    for (int i = 0; i < components.length; i++) {
      parts.merge(
          positions.get(i),
          partOf(struct.child(positions.get(i)), record.component(components[i])),
          FieldSelection::union);
    }
    return parts;
  }

  private static FieldSelection partOf(ColumnPath column, Slot slot) {
    Class<?> raw = slot.raw();
    ColumnType.Kind kind = column.column().type().kind();
    if (raw == Optional.class) {
      return partOf(column, slot.element());
    }
    if (kind == ColumnType.Kind.STRUCT && raw.isRecord()) {
      return new FieldSelection(new TreeMap<>(fieldsOf(column, slot)));
    }
    if (kind == ColumnType.Kind.ARRAY && (raw.isArray() || Iterable.class.isAssignableFrom(raw))) {
      return FieldSelection.ofChild(0, partOf(column.child(0), slot.element()));
    }
    if (kind == ColumnType.Kind.MAP && raw == Map.class) {
      return FieldSelection.ofMapValues(partOf(column.child(0).child(1), slot.argument(1)));
    }
    return FieldSelection.ALL;
  }

  public void load(VectorSchemaRoot batch) {
    cells.loadColumns(batch.getFieldVectors(), batch.getRowCount());
  }

  /** The batch must be alive, and have this row. */
  public T get(int row) {
    return type.cast(requireNonNull(getter.get(cells, row)));
  }
}
