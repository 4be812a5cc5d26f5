package dev.nativesource.spark;

import dev.nativesource.discovery.Discovery;
import dev.nativesource.discovery.Isolation;
import dev.nativesource.spark.error.NativeSparkException;
import dev.nativesource.spark.version.Sessions;
import dev.nativesource.spark.version.SparkUtils;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.SparkSession;

/** Reads Spark's settings. */
final class Settings {
  private static final String ENABLED = "spark.sql.dataSource.native.enabled";
  private static final String PATHS = "spark.sql.dataSource.native.paths";
  private static final String EXTRACTION_DIRECTORY =
      "spark.sql.dataSource.native.extractionDirectory";
  private static final String FULL_CHECKS = "spark.sql.dataSource.native.fullChecks.enabled";
  private static final String JOIN_KEYS = "spark.sql.dataSource.native.joinKeys.enabled";
  private static final String ISOLATED = "spark.sql.dataSource.native.isolation.enabled";
  private static final String JAVA_HOME = "spark.sql.dataSource.native.isolation.javaHome";
  private static final String GRACE_TIME = "spark.sql.dataSource.native.isolation.graceTime";

  private Settings() {}

  /** It reads the process's own configuration, which no SET can change. */
  static void checkEnabled(String source) {
    if (!SparkEnv.get().conf().getBoolean(ENABLED, true)) {
      throw NativeSparkException.raise(source + " could not be loaded: " + ENABLED + " is false");
    }
  }

  /** A session that asks for isolation too late must not get a library in its process. */
  static void checkIsolation(SparkSession session, String source) {
    boolean asked = !session.conf().get(ISOLATED, "false").strip().equalsIgnoreCase("false");
    if (asked && !SparkEnv.get().conf().getBoolean(ISOLATED, false)) {
      throw NativeSparkException.raise(
          "%s could not be loaded: this session sets %s, but Spark was started without it. Set it at start-up, with --conf or in spark-defaults.conf"
              .formatted(source, ISOLATED));
    }
  }

  static boolean fullChecks(SparkSession session) {
    return flag(session, FULL_CHECKS, false);
  }

  static boolean joinKeys(SparkSession session) {
    return flag(session, JOIN_KEYS, true);
  }

  private static boolean flag(SparkSession session, String key, boolean byDefault) {
    String value = session.conf().get(key, String.valueOf(byDefault)).strip();
    if (!value.matches("(?i)true|false")) {
      throw NativeSparkException.raise("Expected true or false as " + key + " but found " + value);
    }
    return Boolean.parseBoolean(value);
  }

  /** Returns what the driver and the executors have in common. No SET changes that either. */
  static Discovery processDiscovery() {
    SparkConf conf = SparkEnv.get().conf();
    Discovery discovery = Discovery.standard();
    if (conf.getBoolean(ISOLATED, false)) {
      discovery = discovery.withIsolation(isolation(conf));
    }
    String directory = conf.get(EXTRACTION_DIRECTORY, "");
    return directory.isEmpty() ? discovery : discovery.withExtractionDirectory(Path.of(directory));
  }

  private static Isolation isolation(SparkConf conf) {
    Isolation isolation = Isolation.inWorker();
    if (conf.contains(GRACE_TIME)) {
      isolation = isolation.withGraceTime(SparkUtils.duration(conf.get(GRACE_TIME).strip()));
    }
    String javaHome = conf.get(JAVA_HOME, "");
    return javaHome.isEmpty() ? isolation : isolation.withJavaHome(Path.of(javaHome));
  }

  /** Returns the sources of one session, which has package jars and paths of its own. */
  static Discovery discovery(SparkSession session) {
    List<Path> paths =
        Stream.of(session.conf().get(PATHS, "").split(",", -1))
            .map(String::strip)
            .filter(path -> !path.isEmpty())
            .map(Locations::plain)
            .map(Path::of)
            .toList();
    ClassLoader context = SparkUtils.contextLoader();
    ClassLoader artifacts = SparkVersion.isSupported() ? Sessions.artifacts(session) : context;
    return processDiscovery()
        .withPackages(paths)
        .withClassLoaders(List.of(artifacts, context))
        .withSparkVersion(session.version());
  }
}
