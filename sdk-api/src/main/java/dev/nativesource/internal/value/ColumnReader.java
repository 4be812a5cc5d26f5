package dev.nativesource.internal.value;

import static java.util.Objects.checkIndex;

import dev.nativesource.schema.Column;
import dev.nativesource.spi.ArrayData;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.arrow.vector.ValueVector;
import org.jspecify.annotations.Nullable;

/**
 * Reads the values of one plain column, each as the type that its call names. It reads the array
 * that was loaded last, which must still be alive. Not thread-safe.
 */
public final class ColumnReader {
  private final Cells cells;
  private final Map<JavaType, Getter> getters = new HashMap<>();

  // Callers nearly always ask a column for the same type.
  private @Nullable Class<?> lastClass;
  private @Nullable Getter last;
  private @Nullable Class<?> wholeClass;
  private Getter.@Nullable OfLong whole;
  private @Nullable Class<?> realClass;
  private Getter.@Nullable OfDouble real;
  private @Nullable Getter elapsed;
  private Getter.@Nullable OfLong count;

  public ColumnReader(Column column) {
    cells = new Cells(ColumnPath.of(column));
  }

  public ColumnReader load(ValueVector vector) {
    cells.load(vector);
    return this;
  }

  /** Loads an array that has no children, and whose sizes were checked. */
  public ColumnReader load(ArrayData data) {
    cells.load(data);
    return this;
  }

  public boolean isNull(int row) {
    return cells.isNull(checkIndex(row, cells.length));
  }

  /** Reads a primitive integer, or a boolean as 0 or 1. */
  public long getLong(int row, Class<?> primitive) {
    if (whole == null || !primitive.equals(wholeClass)) {
      whole = Getters.ofLong(cells.path, Slot.of(JavaType.of(primitive)));
      wholeClass = primitive;
    }
    return whole.get(cells, checkIndex(row, cells.length));
  }

  /** Reads a primitive float or double. */
  public double getDouble(int row, Class<?> primitive) {
    if (real == null || !primitive.equals(realClass)) {
      real = Getters.ofDouble(cells.path, Slot.of(JavaType.of(primitive)));
      realClass = primitive;
    }
    return real.get(cells, checkIndex(row, cells.length));
  }

  @SuppressWarnings("unchecked") // Class.cast would refuse the box of a primitive class.
  public <T> @Nullable T get(int row, Class<T> type) {
    if (last == null || !type.equals(lastClass)) {
      last = getter(JavaType.of(type));
      lastClass = type;
    }
    return (T) last.get(cells, checkIndex(row, cells.length));
  }

  public @Nullable Object get(int row, JavaType type) {
    return getter(type).get(cells, checkIndex(row, cells.length));
  }

  /** Reads a timestamp, a time or a duration as the time since its zero. */
  public @Nullable Duration getElapsed(int row) {
    if (elapsed == null) {
      elapsed = Getters.fitting(Scalars.elapsed(cells.path.type()), cells.path, "elapsed time");
    }
    return isNull(row) ? null : (Duration) elapsed.get(cells, row);
  }

  /** Reads a timestamp, a time or a duration that is not null as a count of its unit. */
  public long getCount(int row) {
    if (count == null) {
      count = Getters.fitting(Scalars.count(cells.path.type()), cells.path, "a count of time");
    }
    return count.get(cells, checkIndex(row, cells.length));
  }

  private Getter getter(JavaType type) {
    return getters.computeIfAbsent(type, any -> Getters.of(cells.path, Slot.of(type)));
  }
}
