package dev.nativesource.internal.value;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.internal.binding.Names;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.spi.Fault;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/**
 * Makes the getter of a column for a Java type, or refuses a type that does not hold its values.
 */
final class Getters {
  private Getters() {}

  /** The getter gives null for a null, or fails if the slot is a primitive. */
  static Getter of(ColumnPath column, Slot slot) {
    if (slot.raw() == Optional.class) {
      Getter element = of(column, slot.element());
      return (cells, row) -> Optional.ofNullable(element.get(cells, row));
    }
    boolean required = slot.raw().isPrimitive();
    if (column.type().equals(ColumnType.NULL) && !required) {
      return (cells, row) -> null;
    }
    Getter present = fitting(ofPresent(column, slot), column, slot);
    return required
        ? (cells, row) -> present.get(cells, requirePresent(cells, row, slot))
        : (cells, row) -> cells.isNull(row) ? null : present.get(cells, row);
  }

  /** The slot is a primitive boolean or integer. */
  static Getter.OfLong ofLong(ColumnPath column, Slot slot) {
    Getter.OfLong present =
        fitting(Scalars.ofLong(column.type(), slot.type().boxed()), column, slot);
    return (cells, row) -> present.get(cells, requirePresent(cells, row, slot));
  }

  /** The slot is a primitive float or double. */
  static Getter.OfDouble ofDouble(ColumnPath column, Slot slot) {
    Getter.OfDouble present =
        fitting(Scalars.ofDouble(column.type(), slot.type().boxed()), column, slot);
    return (cells, row) -> present.get(cells, requirePresent(cells, row, slot));
  }

  static <T> T fitting(@Nullable T getter, ColumnPath column, Object wanted) {
    if (getter != null) {
      return getter;
    }
    throw new Fault(
        ErrorCode.UNSUPPORTED_TYPE,
        "column %s is of type %s, which does not fit %s. Read it as %s"
            .formatted(
                column.name(),
                Names.printable(column.column().type().toString()),
                wanted,
                column.type() instanceof ColumnType.Struct
                    ? "a record"
                    : Scalars.naturalClass(column.type()).getSimpleName()));
  }

  private static int requirePresent(Cells cells, int row, Slot slot) {
    if (cells.isNull(row)) {
      throw unexpectedNull(cells.path, slot);
    }
    return row;
  }

  private static Fault unexpectedNull(ColumnPath column, Slot slot) {
    return column.invalid(
        "has a null, which does not fit %s. Read it as %s"
            .formatted(slot, slot.type().boxed().getSimpleName()));
  }

  private static @Nullable Getter ofPresent(ColumnPath column, Slot slot) {
    Class<?> natural = Scalars.naturalClass(column.type());
    Class<?> wanted = slot.raw().isAssignableFrom(natural) ? natural : slot.type().boxed();
    return switch (column.type().arrowType().getTypeID()) {
      case List, FixedSizeList -> list(column, slot, wanted);
      case Map -> wanted == Map.class ? map(column.child(0), slot) : null;
      case Struct -> {
        if (wanted.isRecord()) {
          yield RecordGetters.of(column, slot);
        }
        yield wanted == Map.class ? fieldsByName(column, slot) : null;
      }
      default -> Scalars.of(column.type(), wanted);
    };
  }

  private static @Nullable Getter list(ColumnPath column, Slot slot, Class<?> wanted) {
    if (wanted != List.class && wanted != Set.class && !wanted.isArray()) {
      return null;
    }
    Slot element = slot.element();
    Elements elements =
        wanted.isArray()
            ? array(column.child(0), element)
            : wanted == Set.class
                ? set(column, of(column.child(0), element))
                : list(of(column.child(0), element));
    if (column.type().arrowType() instanceof ArrowType.FixedSizeList fixed) {
      int size = fixed.getListSize();
      return (cells, row) -> elements.get(cells.children[0], row * size, size);
    }
    return (cells, row) -> elements.get(cells.children[0], cells.start(row), cells.size(row));
  }

  /** Collects a range of a list's elements. */
  private interface Elements {
    Object get(Cells cells, int start, int size);
  }

  private static Elements list(Getter element) {
    return (cells, start, size) -> {
      @Nullable Object[] values = new Object[size];
      for (int i = 0; i < size; i++) {
        values[i] = element.get(cells, start + i);
      }
      return Collections.unmodifiableList(Arrays.asList(values));
    };
  }

  private static Elements set(ColumnPath column, Getter element) {
    return (cells, start, size) -> {
      Set<@Nullable Object> values = new LinkedHashSet<>();
      for (int i = start; i < start + size; i++) {
        if (!values.add(element.get(cells, i))) {
          throw column.invalid("has an element twice in one value, so a Set would lose one");
        }
      }
      return Collections.unmodifiableSet(values);
    };
  }

  private static Elements array(ColumnPath column, Slot slot) {
    // Embeddings are long arrays of floats, for which reflection is too slow.
    if (slot.raw() == float.class) {
      Getter.OfDouble element = ofDouble(column, slot);
      return (cells, start, size) -> {
        float[] values = new float[size];
        for (int i = 0; i < size; i++) {
          values[i] = (float) element.get(cells, start + i);
        }
        return values;
      };
    }
    Getter element = of(column, slot);
    return (cells, start, size) -> {
      Object values = Array.newInstance(slot.raw(), size);
      for (int i = 0; i < size; i++) {
        Array.set(values, i, element.get(cells, start + i));
      }
      return values;
    };
  }

  private static Getter map(ColumnPath entry, Slot slot) {
    Getter key = of(entry.child(0), slot.argument(0));
    Getter value = of(entry.child(1), slot.argument(1));
    return (cells, row) -> {
      Cells[] pair = cells.children[0].children;
      int start = cells.start(row);
      int size = cells.size(row);
      Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
      for (int i = start; i < start + size; i++) {
        map.put(key.get(pair[0], i), value.get(pair[1], i));
      }
      if (map.size() < size) {
        throw cells.path.invalid("has a key twice in one value, so a Map would lose an entry");
      }
      return Collections.unmodifiableMap(map);
    };
  }

  private static @Nullable Getter fieldsByName(ColumnPath struct, Slot slot) {
    List<String> names = struct.column().children().stream().map(Column::name).toList();
    if (!slot.type().argument(0).raw().isAssignableFrom(String.class)
        || Set.copyOf(names).size() < names.size()) {
      return null;
    }
    Getter[] fields = new Getter[names.size()];
    Arrays.setAll(fields, i -> of(struct.child(i), slot.argument(1)));
    return (cells, row) -> {
      Map<String, @Nullable Object> map = new LinkedHashMap<>();
      for (int i = 0; i < fields.length; i++) {
        map.put(names.get(i), fields[i].get(cells.children[i], row));
      }
      return Collections.unmodifiableMap(map);
    };
  }
}
