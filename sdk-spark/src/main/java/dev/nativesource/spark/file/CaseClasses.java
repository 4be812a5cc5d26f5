package dev.nativesource.spark.file;

import dev.nativesource.spark.Errors;
import java.lang.reflect.Constructor;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Stream;
import scala.Product;

/** Copies Spark's case classes, whose {@code copy} takes other arguments in each release. */
final class CaseClasses {
  private CaseClasses() {}

  /** Returns a copy in which the fields of these names have these values. */
  @SuppressWarnings("unchecked")
  static <T extends Product> T copy(T original, Map<String, ?> changes) {
    var fields = new Object[original.productArity()];
    Arrays.setAll(
        fields,
        i -> {
          Object changed = changes.get(original.productElementName(i));
          return changed != null ? changed : original.productElement(i);
        });
    Constructor<?> constructor =
        Stream.of(original.getClass().getConstructors())
            .filter(candidate -> candidate.getParameterCount() == fields.length)
            .findFirst()
            .orElseThrow();
    try {
      return (T) constructor.newInstance(fields);
    } catch (ReflectiveOperationException e) {
      throw Errors.rethrow(e);
    }
  }
}
