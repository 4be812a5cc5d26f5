package dev.nativesource.secret;

import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Options whose values must not be stored or shown. Immutable and thread-safe. It is not
 * serializable, and {@code toString} gives only the names.
 */
public final class Secrets {
  public static final Secrets NONE = new Secrets(Map.of());

  private final Map<String, String> values;

  private Secrets(Map<String, String> values) {
    this.values = Collections.unmodifiableMap(new TreeMap<>(values));
  }

  /** Takes every one of these options for a secret. */
  public static Secrets of(Map<String, String> options) {
    return new Secrets(options);
  }

  /** Returns the options' keys, in order. */
  public Set<String> names() {
    return values.keySet();
  }

  /** Returns the options with their values in clear text. */
  public Map<String, String> reveal() {
    return values;
  }

  /** Returns a text with {@code <name>} in place of each value. */
  public String redact(String text) {
    Map<String, String> names = new HashMap<>();
    values.forEach(
        (name, value) -> {
          if (!value.isEmpty() && text.contains(value)) {
            names.put(value, name);
          }
        });
    if (names.isEmpty()) {
      return text;
    }
    // The longest goes first, since one value may begin with another.
    String found =
        names.keySet().stream()
            .sorted(Comparator.comparingInt(String::length).reversed())
            .map(Pattern::quote)
            .collect(Collectors.joining("|"));
    return Pattern.compile(found)
        .matcher(text)
        .replaceAll(value -> Matcher.quoteReplacement("<" + names.get(value.group()) + ">"));
  }

  @Override
  public String toString() {
    return "Secrets" + names();
  }
}
