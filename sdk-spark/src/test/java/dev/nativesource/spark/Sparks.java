package dev.nativesource.spark;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.SparkThrowable;
import org.apache.spark.package$;
import org.apache.spark.util.VersionUtils;

/** What a test needs to compile and run on every version of Spark. */
public final class Sparks {
  public static final String VERSION = package$.MODULE$.SPARK_VERSION();

  private Sparks() {}

  /** Returns whether the Spark under test is this one, such as "4.1", or a later one. */
  public static boolean isAtLeast(String version) {
    return rank(VERSION) >= rank(version);
  }

  private static int rank(String version) {
    return VersionUtils.majorVersion(version) * 100 + VersionUtils.minorVersion(version);
  }

  /** Returns what to expect where Spark's own behaviour changed with a version. */
  public static <T> T since(String version, T expected, T earlier) {
    return isAtLeast(version) ? expected : earlier;
  }

  @SuppressWarnings("deprecation") // Spark 3.5 has only the old name.
  public static String condition(SparkThrowable failure) {
    return failure.getErrorClass();
  }

  /** Scala 2.12 and 2.13 have no converter in common that is not deprecated. */
  public static <T> List<T> list(scala.collection.Iterable<T> elements) {
    List<T> list = new ArrayList<>();
    elements.foreach(list::add);
    return list;
  }
}
