package dev.nativesource.internal.value;

import java.lang.invoke.MethodType;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.List;
import java.util.stream.Stream;

/** A class with its type arguments. An array has the arguments of its elements. */
public record JavaType(Class<?> raw, List<JavaType> arguments) {
  private static final JavaType ANY = of(Object.class);

  public static JavaType of(Class<?> raw, Class<?>... arguments) {
    return new JavaType(raw, Stream.of(arguments).map(JavaType::of).toList());
  }

  /** Returns an argument, which is {@code Object} for a raw type. */
  JavaType argument(int index) {
    return index < arguments.size() ? arguments.get(index) : ANY;
  }

  /** Returns the type of the elements of an array, a collection or an optional. */
  JavaType element() {
    return raw.isArray() ? new JavaType(raw.getComponentType(), arguments) : argument(0);
  }

  Class<?> boxed() {
    return MethodType.methodType(raw).wrap().returnType();
  }

  /** Returns the type of a member, with this type's arguments in place of its variables. */
  JavaType resolve(Type member) {
    if (member instanceof ParameterizedType generic) {
      return new JavaType(
          (Class<?>) generic.getRawType(),
          Stream.of(generic.getActualTypeArguments()).map(this::resolve).toList());
    }
    if (member instanceof GenericArrayType array) {
      JavaType element = resolve(array.getGenericComponentType());
      return new JavaType(element.raw.arrayType(), element.arguments);
    }
    if (member instanceof WildcardType wildcard) {
      return resolve(wildcard.getUpperBounds()[0]);
    }
    if (member instanceof TypeVariable<?> variable) {
      int index = List.<Type>of(raw.getTypeParameters()).indexOf(variable);
      if (index < arguments.size()) {
        return arguments.get(index);
      }
      // A bound may name its own variable, so it gets no arguments.
      Type bound = variable.getBounds()[0];
      return resolve(bound instanceof ParameterizedType generic ? generic.getRawType() : bound);
    }
    return of((Class<?>) member);
  }

  @Override
  public String toString() {
    return raw.getSimpleName();
  }
}
