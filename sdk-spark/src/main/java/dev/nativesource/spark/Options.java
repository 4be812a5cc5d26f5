package dev.nativesource.spark;

import dev.nativesource.spark.hadoop.HadoopSettings;
import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Options whose keys ignore case. Immutable. A key keeps its spelling, because a redaction pattern
 * may depend on it.
 */
public final class Options {
  private final SortedMap<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  private Options() {}

  /** Leaves out null values, as Spark's own sources do. */
  public static Options of(Map<String, ? extends @Nullable String> given) {
    var options = new Options();
    given.forEach(
        (key, value) -> {
          if (value != null) {
            options.values.put(key, value);
          }
        });
    return options;
  }

  public @Nullable String get(String key) {
    return values.get(key);
  }

  public Options with(Options overrides) {
    Options all = of(values);
    all.values.putAll(overrides.values);
    return all;
  }

  public Options without(String key) {
    Options others = of(values);
    others.values.remove(key);
    return others;
  }

  /** Leaves out the settings of file systems, which no library sees. */
  Options forLibrary() {
    Options others = of(values);
    others.values.keySet().removeIf(HadoopSettings::isOfFileSystem);
    return others;
  }

  public Map<String, String> asMap() {
    return Collections.unmodifiableMap(values);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Options that && values.equals(that.values);
  }

  /** The spelling of a key must not count. */
  @Override
  public int hashCode() {
    return values.values().stream().toList().hashCode();
  }
}
