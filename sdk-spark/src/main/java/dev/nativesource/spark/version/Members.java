package dev.nativesource.spark.version;

import dev.nativesource.spark.Errors;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.reflect.FieldUtils;

/**
 * Reaches classes and methods of Spark by name, where their packages or signatures differ between
 * releases. What they throw comes out as it is. It is too slow for a call per row.
 */
public final class Members {
  private interface Invocation {
    Object run() throws ReflectiveOperationException;
  }

  private Members() {}

  /** Takes the name below {@code org.apache.spark}. */
  public static Class<?> type(String name) {
    return (Class<?>) invoke(() -> Class.forName("org.apache.spark." + name));
  }

  /** Calls a public method of an object, or a static one of a class. */
  public static Object call(Object target, String name, Object... arguments) {
    Class<?> type = target instanceof Class<?> given ? given : target.getClass();
    Method method =
        find(type, name, arguments.length)
            .orElseThrow(() -> new NoSuchMethodError(type.getName() + "." + name));
    return invoke(() -> method.invoke(target, arguments));
  }

  /** Replaces the value of a lazy val. A trait's private one has the trait's name in front. */
  public static void set(Object target, String name, Object value) {
    Field field =
        Stream.of(target.getClass().getDeclaredFields())
            .filter(it -> it.getName().equals(name) || it.getName().endsWith("$$" + name))
            .findFirst()
            .orElseThrow(() -> new NoSuchFieldError(target.getClass().getName() + "." + name));
    // Its first use would otherwise overwrite the value.
    call(target, field.getName());
    field.setAccessible(true);
    invoke(
        () -> {
          field.set(target, value);
          return value;
        });
  }

  /** For what came with a patch release, since vendors add those to older versions. */
  static boolean has(Class<?> type, String name, int parameters) {
    return find(type, name, parameters).isPresent();
  }

  private static Optional<Method> find(Class<?> type, String name, int parameters) {
    return Stream.of(type.getMethods())
        .filter(it -> it.getName().equals(name) && it.getParameterCount() == parameters)
        .findFirst();
  }

  /** Reads a private field. */
  static Object get(Object target, String field) {
    return invoke(() -> FieldUtils.readField(target, field, /* forceAccess= */ true));
  }

  public static Object create(Class<?> type, Object... arguments) {
    return invoke(() -> constructor(type, arguments.length).newInstance(arguments));
  }

  static Constructor<?> constructor(Class<?> type, int parameters) {
    return Stream.of(type.getConstructors())
        .filter(candidate -> candidate.getParameterCount() == parameters)
        .findFirst()
        .orElseThrow(() -> new NoSuchMethodError(type.getName() + ".<init>"));
  }

  private static Object invoke(Invocation invocation) {
    try {
      return invocation.run();
    } catch (InvocationTargetException e) {
      throw Errors.rethrow(Objects.requireNonNullElse(e.getCause(), e));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This Spark differs from those that NativeSource knows", e);
    }
  }
}
