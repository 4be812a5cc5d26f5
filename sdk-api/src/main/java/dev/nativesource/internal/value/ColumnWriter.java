package dev.nativesource.internal.value;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.StoredAs;
import dev.nativesource.spi.Fault;
import java.lang.reflect.Array;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/**
 * The column that a Java type is written as, and the way to fill its vector.
 *
 * @param width about how many bytes each row takes, even if it is null
 */
record ColumnWriter(ColumnType type, boolean nullable, long width, Setter setter) {
  /** {@code storedAs} is the value of the component's {@link StoredAs}. */
  static ColumnWriter of(Slot slot, @Nullable String storedAs) {
    Class<?> raw = slot.raw();
    if (raw == Optional.class) {
      return optional(of(slot.element(), storedAs));
    }
    // The type arguments of other collections need not be those of their elements.
    boolean standard = raw.getPackageName().startsWith("java.util");
    if ((standard && Collection.class.isAssignableFrom(raw))
        || (raw.isArray() && raw != byte[].class)) {
      return list(of(slot.element(), storedAs));
    }
    if (standard && Map.class.isAssignableFrom(raw)) {
      return map(slot, of(slot.argument(0), null), of(slot.argument(1), storedAs));
    }
    return raw.isRecord() && storedAs == null
        ? struct(new RecordWriter(slot))
        : scalar(slot, ScalarSetters.typeOf(slot, storedAs));
  }

  Column column(String name) {
    return new Column(name, type, nullable);
  }

  /** Writes a value to a vector that starts as all nulls. It returns what a {@link Setter} does. */
  long set(ValueVector vector, int row, @Nullable Object value) {
    return value == null ? 0 : setter.set(vector, row, value);
  }

  private static ColumnWriter scalar(Slot slot, ColumnType type) {
    Setter exact = ScalarSetters.of(type, slot);
    return new ColumnWriter(
        type,
        !slot.raw().isPrimitive(),
        type.arrowType() instanceof ArrowType.FixedSizeBinary it ? it.getByteWidth() : Long.BYTES,
        (vector, row, value) -> {
          try {
            return exact.set(vector, row, value);
          } catch (ArithmeticException e) {
            throw new Fault(
                ErrorCode.INVALID_ARGUMENT,
                ("%s is %.100s, which %s does not hold exactly."
                        + " Round the value, or choose another type with @StoredAs")
                    .formatted(
                        slot.name(),
                        value instanceof byte[] bytes ? bytes.length + " bytes" : value,
                        type));
          }
        });
  }

  private static ColumnWriter optional(ColumnWriter element) {
    return new ColumnWriter(
        element.type,
        true,
        element.width,
        (vector, row, value) -> element.set(vector, row, ((Optional<?>) value).orElse(null)));
  }

  private static ColumnWriter struct(RecordWriter fields) {
    return new ColumnWriter(
        new ColumnType.Struct(fields.columns()),
        true,
        fields.width(),
        (vector, row, value) -> {
          var struct = (StructVector) vector;
          struct.setIndexDefined(row);
          return fields.set(struct::getChildByOrdinal, row, value);
        });
  }

  private static ColumnWriter list(ColumnWriter element) {
    return new ColumnWriter(
        new ColumnType.Array(element.type, element.nullable),
        true,
        Integer.BYTES,
        (vector, row, value) -> {
          var list = (ListVector) vector;
          int start = list.startNewValue(row);
          int size = 0;
          long bytes = 0;
          for (Object item : elements(value)) {
            bytes += element.width + element.set(list.getDataVector(), start + size++, item);
          }
          list.endValue(row, size);
          return bytes;
        });
  }

  private static Iterable<?> elements(Object value) {
    return value instanceof Collection<?> collection
        ? collection
        : IntStream.range(0, Array.getLength(value)).mapToObj(i -> Array.get(value, i)).toList();
  }

  private static ColumnWriter map(Slot slot, ColumnWriter keys, ColumnWriter values) {
    return new ColumnWriter(
        new ColumnType.Map(keys.type, values.type, true),
        true,
        Integer.BYTES,
        (vector, row, value) -> {
          var map = (ListVector) vector;
          var entries = (StructVector) map.getDataVector();
          int start = map.startNewValue(row);
          int end = start;
          long bytes = 0;
          for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
            if (entry.getKey() == null) {
              throw new Fault(ErrorCode.INVALID_ARGUMENT, slot.name() + " has a null key");
            }
            entries.setIndexDefined(end);
            bytes += keys.width + keys.set(entries.getChildByOrdinal(0), end, entry.getKey());
            bytes += values.width + values.set(entries.getChildByOrdinal(1), end, entry.getValue());
            end++;
          }
          map.endValue(row, end - start);
          return bytes;
        });
  }
}
