package dev.nativesource.internal.loading;

import dev.nativesource.secret.Secrets;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.WeakHashMap;

/**
 * Keeps secrets out of what libraries log and print. Such a line belongs to no handle, so it loses
 * the secrets of every source in this process. Thread-safe.
 */
public final class LibraryOutput {
  private static final Set<Secrets> IN_USE = Collections.newSetFromMap(new WeakHashMap<>());

  private LibraryOutput() {}

  /** Hides these values for as long as anything refers to this object. */
  public static synchronized void hide(Secrets secrets) {
    if (!secrets.names().isEmpty()) {
      IN_USE.add(secrets);
    }
  }

  public static String redact(String line) {
    String result = line;
    for (Secrets secrets : longestFirst(line)) {
      result = secrets.redact(result);
    }
    return result;
  }

  /** One source's secret may be a part of another's. */
  private static synchronized List<Secrets> longestFirst(String line) {
    Map<String, Secrets> found =
        new TreeMap<>(
            Comparator.comparingInt(String::length).reversed().thenComparing(String::compareTo));
    for (Secrets secrets : IN_USE) {
      secrets
          .reveal()
          .forEach(
              (name, value) -> {
                if (line.contains(value)) {
                  found.computeIfAbsent(value, any -> Secrets.of(Map.of(name, value)));
                }
              });
    }
    return List.copyOf(found.values());
  }
}
