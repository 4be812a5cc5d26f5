package dev.nativesource.internal.scan;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.internal.binding.Names;
import dev.nativesource.internal.value.ColumnNames;
import dev.nativesource.internal.value.ColumnReader;
import dev.nativesource.internal.value.JavaType;
import dev.nativesource.scan.RowCursor;
import dev.nativesource.scan.Scan;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.Fault;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/** Each getter holds the position's monitor, so that no other thread frees the batch under it. */
final class DefaultRowCursor implements RowCursor {
  private final SourceSchema schema;
  private final ColumnNames names;
  private final Map<String, Integer> positions = new HashMap<>();
  private final ColumnReader[] columns;
  private final RowPosition position;

  DefaultRowCursor(String source, Scan scan) {
    schema = scan.schema();
    names = new ColumnNames(schema.columns());
    columns = schema.columns().stream().map(ColumnReader::new).toArray(ColumnReader[]::new);
    position = new RowPosition(source, scan, this::load);
  }

  private void load(VectorSchemaRoot batch) {
    for (int i = 0; i < columns.length; i++) {
      columns[i].load(batch.getVector(i));
    }
  }

  @Override
  public SourceSchema schema() {
    return schema;
  }

  @Override
  public boolean next() {
    try {
      do {
        synchronized (position) {
          if (position.nextInBatch()) {
            return true;
          }
        }
      } while (position.nextBatch());
      return false;
    } catch (Fault fault) {
      throw position.report(fault);
    }
  }

  @Override
  public int position(String column) {
    Integer known = positions.get(column);
    if (known != null) {
      return known;
    }
    try {
      int found = names.find(column, Names.quote(List.of(column)));
      positions.put(column, found);
      return found;
    } catch (Fault fault) {
      throw position.report(fault);
    }
  }

  @Override
  public boolean isNull(int column) {
    synchronized (position) {
      try {
        return column(column).isNull(position.row());
      } catch (Fault fault) {
        throw position.report(fault);
      }
    }
  }

  @Override
  public boolean getBoolean(int column) {
    return getWhole(column, boolean.class) != 0;
  }

  @Override
  public int getInt(int column) {
    return (int) getWhole(column, int.class);
  }

  @Override
  public long getLong(int column) {
    return getWhole(column, long.class);
  }

  @Override
  public float getFloat(int column) {
    return (float) getReal(column, float.class);
  }

  @Override
  public double getDouble(int column) {
    return getReal(column, double.class);
  }

  @Override
  public <T> @Nullable T get(int column, Class<T> type) {
    synchronized (position) {
      try {
        return column(column).get(position.row(), type);
      } catch (Fault fault) {
        throw position.report(fault);
      }
    }
  }

  @Override
  @SuppressWarnings("unchecked")
  public <E> @Nullable List<E> getList(int column, Class<E> element) {
    return (List<E>) getGeneric(column, JavaType.of(List.class, element));
  }

  @Override
  @SuppressWarnings("unchecked")
  public <K, V> @Nullable Map<K, V> getMap(int column, Class<K> key, Class<V> value) {
    return (Map<K, V>) getGeneric(column, JavaType.of(Map.class, key, value));
  }

  private @Nullable Object getGeneric(int column, JavaType type) {
    synchronized (position) {
      try {
        return column(column).get(position.row(), type);
      } catch (Fault fault) {
        throw position.report(fault);
      }
    }
  }

  private long getWhole(int column, Class<?> primitive) {
    synchronized (position) {
      try {
        return column(column).getLong(position.row(), primitive);
      } catch (Fault fault) {
        throw position.report(fault);
      }
    }
  }

  private double getReal(int column, Class<?> primitive) {
    synchronized (position) {
      try {
        return column(column).getDouble(position.row(), primitive);
      } catch (Fault fault) {
        throw position.report(fault);
      }
    }
  }

  private ColumnReader column(int index) {
    if (index < 0 || index >= columns.length) {
      throw new Fault(
          ErrorCode.INVALID_ARGUMENT,
          "expected a column from 0 to %d but found %d".formatted(columns.length - 1, index));
    }
    return columns[index];
  }

  @Override
  public void close() {
    position.close();
  }
}
