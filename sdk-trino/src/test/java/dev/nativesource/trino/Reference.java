package dev.nativesource.trino;

import dev.nativesource.testlibrary.ReferenceSource;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Catalogs of the source {@code reference}. */
final class Reference {
  private Reference() {}

  /** Takes further options as keys and values in turn. Splits wait for every dynamic filter. */
  static Map<String, String> properties(Path file, String... options) {
    Map<String, String> all = new HashMap<>(Map.of("path", file.toString()));
    for (int i = 0; i < options.length; i += 2) {
      all.put(options[i], options[i + 1]);
    }
    Map<String, String> properties = Trino.properties(ReferenceSource.NAME, all, Optional.empty());
    properties.put("dynamic-filtering.wait-timeout", "1m");
    return properties;
  }

  /** Returns the full name of a new table. */
  static String table(Path file, String... options) {
    return Trino.catalog(properties(file, options)) + ".default.t";
  }
}
