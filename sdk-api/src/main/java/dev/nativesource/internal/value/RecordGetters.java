package dev.nativesource.internal.value;

import static java.lang.invoke.MethodType.methodType;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.spi.Fault;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Joins a record's constructor and the getters of its components in one method handle, which the
 * JIT compiles as a whole. No primitive is boxed on its way.
 */
final class RecordGetters {
  private static final MethodType GET = methodType(Object.class, Cells.class, int.class);

  /** A method has 255 slots for its parameters, and the handles need a few of their own. */
  private static final int MAX_SLOTS = 250;

  private RecordGetters() {}

  /** Returns the position of each component's column among the fields of a struct. */
  static List<Integer> match(ColumnPath struct, Slot record) {
    var names = new ColumnNames(struct.column().children());
    String place = struct.name().isEmpty() ? "" : " in " + struct.name();
    return Stream.of(record.raw().getRecordComponents())
        .map(it -> names.find(it.getName(), record.component(it).name() + place))
        .toList();
  }

  static Getter of(ColumnPath struct, Slot record) {
    MethodHandle create;
    try {
      create = compose(struct, record);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Record " + record.type() + " cannot be created", e);
    }
    return (cells, row) -> {
      try {
        return (Object) create.invokeExact(cells, row);
      } catch (RuntimeException | Error e) {
        throw e;
      } catch (Throwable e) {
        throw new UndeclaredThrowableException(e);
      }
    };
  }

  private static MethodHandle compose(ColumnPath struct, Slot record)
      throws ReflectiveOperationException {
    RecordComponent[] components = record.raw().getRecordComponents();
    Class<?>[] types = Stream.of(components).map(RecordComponent::getType).toArray(Class<?>[]::new);
    if (Stream.of(types).mapToInt(it -> it == long.class || it == double.class ? 2 : 1).sum()
        > MAX_SLOTS) {
      throw new Fault(
          ErrorCode.LIMIT_EXCEEDED,
          "record %s has more than %d components, where a long or a double counts twice"
              .formatted(record.type(), MAX_SLOTS));
    }
    List<Integer> positions = match(struct, record);
    List<MethodHandle> getters = new ArrayList<>();
    for (int i = 0; i < types.length; i++) {
      MethodHandle getter = field(struct, positions.get(i), record.component(components[i]));
      // The getter has checked that the value fits, so a cast from long or double loses nothing.
      getters.add(MethodHandles.explicitCastArguments(getter, GET.changeReturnType(types[i])));
    }
    MethodHandle create =
        MethodHandles.lookup()
            .unreflectConstructor(Slot.open(record.raw().getDeclaredConstructor(types)))
            .asFixedArity();
    create = MethodHandles.dropArguments(create, types.length, GET.parameterList());
    for (int i = types.length - 1; i >= 0; i--) {
      create = MethodHandles.foldArguments(create, i, getters.get(i));
    }
    return create.asType(GET);
  }

  private static MethodHandle field(ColumnPath struct, int index, Slot slot)
      throws ReflectiveOperationException {
    ColumnPath column = struct.child(index);
    if (slot.raw() == double.class || slot.raw() == float.class) {
      Getter.OfDouble getter = Getters.ofDouble(column, slot);
      return bind(
          Getter.OfDouble.class,
          (cells, row) -> getter.get(cells.children[index], row),
          double.class);
    }
    if (slot.raw().isPrimitive()) {
      Getter.OfLong getter = Getters.ofLong(column, slot);
      return bind(
          Getter.OfLong.class, (cells, row) -> getter.get(cells.children[index], row), long.class);
    }
    Getter getter = Getters.of(column, slot);
    return bind(Getter.class, (cells, row) -> getter.get(cells.children[index], row), Object.class);
  }

  private static <T> MethodHandle bind(Class<T> kind, T getter, Class<?> result)
      throws ReflectiveOperationException {
    return MethodHandles.lookup()
        .findVirtual(kind, "get", GET.changeReturnType(result))
        .bindTo(getter);
  }
}
