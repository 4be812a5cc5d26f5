package dev.nativesource.value;

import dev.nativesource.internal.value.ColumnReader;
import dev.nativesource.internal.value.JavaType;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.Fault;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider.MapDictionaryProvider;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Reads the values of an Arrow vector as Java values, by the rules of {@code Scan.records}. It owns
 * nothing and is not thread-safe. It reads what the vector holds at each call, so one reader serves
 * every batch of an {@code ArrowReader}, and the values outlive their batch.
 *
 * <p>A type that does not hold the column's values exactly, or a null for a primitive, is an {@link
 * IllegalArgumentException} that names the column.
 */
public final class ValueReader {
  private final ValueVector vector;
  private final ColumnReader values;

  private ValueReader(ValueVector vector, Column column) {
    this.vector = vector;
    values = new ColumnReader(column);
  }

  /**
   * Returns a reader of a vector, which may be the child of another. Its type must not change.
   *
   * @throws IllegalArgumentException unless the vector has the plain form that scans give: no
   *     dictionary, view, run, unsigned integer or large offset
   */
  public static ValueReader of(ValueVector vector) {
    Field field = vector.getField();
    requireNoDictionary(field);
    var schema = SourceSchema.fromArrow(new Schema(List.of(field)), new MapDictionaryProvider());
    requirePlain(field, schema.toArrow().getFields().get(0));
    return new ValueReader(vector, schema.columns().get(0));
  }

  private static void requireNoDictionary(Field field) {
    if (field.getDictionary() != null) {
      throw notPlain(field, "a dictionary");
    }
    field.getChildren().forEach(ValueReader::requireNoDictionary);
  }

  private static void requirePlain(Field field, Field plain) {
    ArrowType type =
        field.getType() instanceof ArrowType.ExtensionType it ? it.storageType() : field.getType();
    // The spelling of a zone, and whether keys are sorted, do not change the layout.
    if (!type.equals(plain.getType())
        && !(type instanceof ArrowType.Timestamp || type instanceof ArrowType.Map)) {
      throw notPlain(field, type);
    }
    for (int i = 0; i < field.getChildren().size(); i++) {
      requirePlain(field.getChildren().get(i), plain.getChildren().get(i));
    }
  }

  private static IllegalArgumentException notPlain(Field field, Object found) {
    return new IllegalArgumentException(
        "expected a plain vector in column " + field.getName() + " but found " + found);
  }

  public boolean isNull(int row) {
    try {
      return values.load(vector).isNull(row);
    } catch (Fault fault) {
      throw refused(fault);
    }
  }

  public boolean getBoolean(int row) {
    return getWhole(row, boolean.class) != 0;
  }

  public int getInt(int row) {
    return (int) getWhole(row, int.class);
  }

  public long getLong(int row) {
    return getWhole(row, long.class);
  }

  public float getFloat(int row) {
    return (float) getReal(row, float.class);
  }

  public double getDouble(int row) {
    return getReal(row, double.class);
  }

  /** Returns the value in its column's own class, such as {@code Instant} for a timestamp. */
  public @Nullable Object get(int row) {
    return get(row, Object.class);
  }

  /** Returns the value as any class that holds it, such as an enum or a record. */
  public <T> @Nullable T get(int row, Class<T> type) {
    try {
      return values.load(vector).get(row, type);
    } catch (Fault fault) {
      throw refused(fault);
    }
  }

  /** Returns an unmodifiable list, whose elements may be null. */
  @SuppressWarnings("unchecked")
  public <E> @Nullable List<E> getList(int row, Class<E> element) {
    return (List<E>) get(row, JavaType.of(List.class, element));
  }

  /** Returns an unmodifiable map in the order of its entries, whose values may be null. */
  @SuppressWarnings("unchecked")
  public <K, V> @Nullable Map<K, V> getMap(int row, Class<K> key, Class<V> value) {
    return (Map<K, V>) get(row, JavaType.of(Map.class, key, value));
  }

  /**
   * Returns a timestamp as the time since 1970, a time as the time since midnight, or a duration.
   * It also holds the values that an {@code Instant} or a {@code LocalTime} cannot, such as 24:00.
   */
  public @Nullable Duration getElapsed(int row) {
    try {
      return values.load(vector).getElapsed(row);
    } catch (Fault fault) {
      throw refused(fault);
    }
  }

  private @Nullable Object get(int row, JavaType type) {
    try {
      return values.load(vector).get(row, type);
    } catch (Fault fault) {
      throw refused(fault);
    }
  }

  private long getWhole(int row, Class<?> primitive) {
    try {
      return values.load(vector).getLong(row, primitive);
    } catch (Fault fault) {
      throw refused(fault);
    }
  }

  private double getReal(int row, Class<?> primitive) {
    try {
      return values.load(vector).getDouble(row, primitive);
    } catch (Fault fault) {
      throw refused(fault);
    }
  }

  private static IllegalArgumentException refused(Fault fault) {
    return new IllegalArgumentException(fault.reason(), fault);
  }
}
