package dev.nativesource.schema;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Chooses the type that a record's component is written as, such as {@code decimal(10,2)} for a
 * {@code BigDecimal} or {@code timestamp(9)} for an {@code Instant}. On a list, an array, a map or
 * an optional, it is the type of the values inside. Reads ignore it.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface StoredAs {
  /** Returns a name that {@link ColumnType#parse} reads. */
  String value();
}
