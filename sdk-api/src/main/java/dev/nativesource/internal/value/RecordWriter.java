package dev.nativesource.internal.value;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.StoredAs;
import dev.nativesource.spi.Fault;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.arrow.vector.ValueVector;
import org.jspecify.annotations.Nullable;

/** Writes each component of a record to a column of the same name. Immutable. */
public final class RecordWriter {
  private record Component(Method accessor, ColumnWriter writer) {}

  private final List<Component> components = new ArrayList<>();

  public RecordWriter(Class<?> type) {
    this(Slot.ofRecord(type));
  }

  RecordWriter(Slot record) {
    for (RecordComponent component : record.raw().getRecordComponents()) {
      StoredAs storedAs = component.getAnnotation(StoredAs.class);
      components.add(
          new Component(
              Slot.open(component.getAccessor()),
              ColumnWriter.of(
                  record.component(component), storedAs == null ? null : storedAs.value())));
    }
  }

  public List<Column> columns() {
    return components.stream().map(it -> it.writer.column(it.accessor.getName())).toList();
  }

  /** Returns about how many bytes every record takes. */
  public long width() {
    return components.stream().mapToLong(it -> it.writer.width()).sum();
  }

  /** Writes a record, and returns how many bytes it takes besides the {@link #width}. */
  public long set(IntFunction<? extends ValueVector> vectors, int row, Object record) {
    long bytes = 0;
    for (int i = 0; i < components.size(); i++) {
      Component component = components.get(i);
      bytes += component.writer.set(vectors.apply(i), row, get(component.accessor, record));
    }
    return bytes;
  }

  private static @Nullable Object get(Method accessor, Object record) {
    try {
      return accessor.invoke(record);
    } catch (ReflectiveOperationException e) {
      throw new Fault(
          ErrorCode.INVALID_ARGUMENT, accessor + " failed with " + e.getCause(), e.getCause());
    }
  }
}
