package dev.nativesource.spark.version;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/**
 * Marks a class that links only from this Spark on. Its callers must not load it on an older one.
 */
@Target(ElementType.TYPE)
public @interface Since {
  String value();
}
