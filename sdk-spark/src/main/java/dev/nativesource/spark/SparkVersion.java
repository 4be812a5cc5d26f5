package dev.nativesource.spark;

import org.apache.spark.package$;

/**
 * Knows which Sparks the adapter works on. Any Spark loads this class, {@link NativeExtensions},
 * {@link NameRegistration} and {@link NativeFormat}, so until they have asked here, those may use
 * only what Spark 3.5 has.
 */
public final class SparkVersion {
  private static final String RUNNING = package$.MODULE$.SPARK_VERSION();

  private SparkVersion() {}

  static boolean isSupported() {
    return isSupported(RUNNING);
  }

  static boolean isSupported(String version) {
    return version.matches("4\\.([2-9]|[1-9]\\d+)\\b.*");
  }

  /** Fails with a plain exception, because ours needs types that an older Spark lacks. */
  public static void check() {
    if (!isSupported()) {
      throw new UnsupportedOperationException(
          "Native data sources need Spark 4.2 or a later 4.x, but this is Spark " + RUNNING);
    }
  }
}
