package dev.nativesource.trino.catalog;

import static io.trino.spi.StandardErrorCode.CONFIGURATION_INVALID;

import dev.nativesource.discovery.Discovery;
import dev.nativesource.discovery.Isolation;
import dev.nativesource.scan.ReadOptions;
import io.trino.spi.TrinoException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The properties that say where a catalog finds its libraries, and how it runs them. */
final class LibrarySettings {
  private static final String DIRECTORIES = "library-directories";
  private static final String PACKAGES = "packages";
  private static final String ISOLATED = "isolated";
  private static final String JAVA_HOME = "worker.java-home";
  private static final String GRACE_TIME = "worker.grace-time";
  private static final String FULL_CHECKS = "full-checks";
  private static final String AGGREGATES = "aggregation-pushdown.enabled";
  private static final String FILTER_WAIT = "dynamic-filtering.wait-timeout";
  static final List<String> KEYS =
      List.of(
          DIRECTORIES,
          PACKAGES,
          ISOLATED,
          JAVA_HOME,
          GRACE_TIME,
          FULL_CHECKS,
          AGGREGATES,
          FILTER_WAIT);

  private LibrarySettings() {}

  static ReadOptions readOptions(Map<String, String> properties) {
    ReadOptions options = ReadOptions.defaults().withDiscovery(discovery(properties));
    return isOn(FULL_CHECKS, properties) ? options.withFullChecks() : options;
  }

  static boolean pushesAggregates(Map<String, String> properties) {
    return !properties.containsKey(AGGREGATES) || isOn(AGGREGATES, properties);
  }

  static Duration filterWait(Map<String, String> properties) {
    String time = properties.getOrDefault(FILTER_WAIT, "1s");
    return duration(time)
        .filter(wait -> !wait.isNegative())
        .orElseThrow(() -> invalid(FILTER_WAIT, "a time such as 0s, 0.5s or 2m", time));
  }

  private static Optional<Duration> duration(String time) {
    try {
      return Optional.of(Duration.parse("PT" + time.strip()));
    } catch (DateTimeParseException _) {
      return Optional.empty();
    }
  }

  private static Discovery discovery(Map<String, String> properties) {
    Discovery discovery =
        Discovery.standard()
            .withDirectories(paths(properties.getOrDefault(DIRECTORIES, "")))
            .withPackages(paths(properties.getOrDefault(PACKAGES, "")));
    return isOn(ISOLATED, properties) ? discovery.withIsolation(isolation(properties)) : discovery;
  }

  static boolean isOn(String key, Map<String, String> properties) {
    String value = properties.getOrDefault(key, "false");
    return switch (value.strip().toLowerCase(Locale.ROOT)) {
      case "true" -> true;
      case "false" -> false;
      default -> throw invalid(key, "true or false", value);
    };
  }

  private static List<Path> paths(String list) {
    return Stream.of(list.split(",", -1))
        .map(String::strip)
        .filter(path -> !path.isEmpty())
        .map(Path::of)
        .toList();
  }

  private static Isolation isolation(Map<String, String> properties) {
    String javaHome = properties.get(JAVA_HOME);
    Isolation isolation =
        javaHome == null
            ? Isolation.inWorker()
            : Isolation.inWorker().withJavaHome(Path.of(javaHome.strip()));
    String time = properties.get(GRACE_TIME);
    if (time == null) {
      return isolation;
    }
    return duration(time)
        .filter(Duration::isPositive)
        .map(isolation::withGraceTime)
        .orElseThrow(() -> invalid(GRACE_TIME, "a positive time such as 30s, 0.5s or 2m", time));
  }

  private static TrinoException invalid(String key, String expected, String found) {
    return new TrinoException(
        CONFIGURATION_INVALID,
        "Invalid %s: expected %s but found %s".formatted(key, expected, found));
  }
}
