package dev.nativesource.spark.version;

import java.lang.reflect.Constructor;
import java.lang.reflect.Parameter;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import scala.Product;

/** Copies Spark's case classes, whose {@code copy} takes other arguments in each release. */
public final class CaseClasses {
  private CaseClasses() {}

  /** Returns a copy in which the fields of these names have these values. */
  @SuppressWarnings("unchecked")
  public static <T extends Product> T copy(T original, Map<String, ?> changes) {
    Constructor<?> constructor = Members.constructor(original.getClass(), original.productArity());
    List<String> names = Stream.of(constructor.getParameters()).map(Parameter::getName).toList();
    var fields = new Object[names.size()];
    Arrays.setAll(fields, original::productElement);
    changes.forEach((name, value) -> fields[names.indexOf(name)] = value);
    return (T) Members.create(original.getClass(), fields);
  }
}
