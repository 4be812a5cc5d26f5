package dev.nativesource.spark;

import dev.nativesource.spark.version.Bundle;
import java.util.stream.Stream;
import org.apache.spark.package$;
import scala.util.Properties;

/**
 * Knows which Sparks this bundle works on. Any Spark loads this class, {@link NativeExtensions},
 * {@link NameRegistration} and {@link NativeFormat}, so until they have asked here, those may use
 * only what every Spark has, with either Scala.
 */
public final class SparkVersion {
  private static final String RUNNING = package$.MODULE$.SPARK_VERSION();
  private static final String SCALA = Properties.versionNumberString();
  private static final int[] NUMBERS =
      Stream.of(RUNNING.split("\\D+", -1)).limit(2).mapToInt(Integer::parseInt).toArray();

  private SparkVersion() {}

  public static boolean isAtLeast(int major, int minor) {
    return NUMBERS[0] > major || (NUMBERS[0] == major && NUMBERS[1] >= minor);
  }

  static boolean isSupported() {
    return isSupported(RUNNING) && SCALA.startsWith(Bundle.SCALA);
  }

  static boolean isSupported(String version) {
    return version.matches(Bundle.SPARK + "\\b.*");
  }

  /** Fails with a plain exception, because ours may not link on another Spark. */
  public static void check() {
    if (!isSupported()) {
      throw new UnsupportedOperationException(
          "This NativeSource jar does not work on Spark %s with Scala %s. %s"
              .formatted(RUNNING, SCALA, remedy(RUNNING, SCALA)));
    }
  }

  static String remedy(String spark, String scala) {
    if (spark.startsWith("4.")) {
      return "Use the bundle of nativesource-spark in its place";
    }
    return spark.startsWith("3.5.") && scala.startsWith("2.12.")
        ? "Use the bundle of nativesource-spark-3.5 in its place"
        : "There are bundles for Spark 3.5 with Scala 2.12, and for Spark 4";
  }
}
