package dev.nativesource.cli;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Parses options. A picocli map would give quotes a meaning, and echo secrets in its errors. */
final class Assignments {
  private Assignments() {}

  /** Adds each KEY=VALUE that followed a flag to the options that are already there. */
  static Map<String, String> parse(
      String flag, List<String> assignments, Map<String, String> given) {
    Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    options.putAll(given);
    for (String assignment : assignments) {
      String[] parts = assignment.split("=", 2);
      if (parts.length < 2 || parts[0].isEmpty()) {
        throw new IllegalArgumentException(flag + " needs KEY=VALUE");
      }
      if (options.put(parts[0], parts[1]) != null) {
        throw new IllegalArgumentException("the option " + parts[0] + " is given twice");
      }
    }
    return options;
  }
}
