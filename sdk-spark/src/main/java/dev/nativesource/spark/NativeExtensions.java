package dev.nativesource.spark;

import dev.nativesource.spark.file.FileRules;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import scala.runtime.BoxedUnit;

/** Spark runs this when a session starts. A Spark that is not supported gets no rule. */
public final class NativeExtensions implements SparkSessionExtensionsProvider {
  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    // On any Spark, so that a query with a native name is told which versions work.
    NameRegistration.install();
    if (SparkVersion.isSupported()) {
      FileRules.inject(extensions);
      TableRules.inject(extensions);
    }
    return BoxedUnit.UNIT;
  }
}
