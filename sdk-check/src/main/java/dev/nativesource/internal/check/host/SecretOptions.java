package dev.nativesource.internal.check.host;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.nativesource.secret.Secrets;
import dev.nativesource.spi.Fault;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the checker knows of the secrets among a source's options and its scratch destination's.
 * Thread-safe.
 */
public final class SecretOptions {
  /** A shorter value may be anywhere by chance. */
  public static final int SHORTEST = 8;

  private final Map<String, String> source;
  private final Map<String, String> scratch;
  private volatile @Nullable Set<String> names;

  public SecretOptions(Map<String, String> source, @Nullable Map<String, String> scratch) {
    this.scratch = scratch == null ? Map.of() : scratch;
    this.source = source.isEmpty() ? this.scratch : source;
  }

  /** Adds names that a source has declared when it opened, perhaps none. */
  public synchronized void learn(Set<String> declared) {
    Set<String> all = new HashSet<>(names());
    all.addAll(declared);
    names = Set.copyOf(all);
  }

  public Set<String> names() {
    return Objects.requireNonNullElse(names, Set.of());
  }

  /** Returns those that the source was given. */
  public Secrets ofSource() {
    return among(source);
  }

  /** Returns those of the source, and those of the scratch destination. */
  public List<Secrets> all() {
    return List.of(among(source), among(scratch));
  }

  Secrets among(Map<String, String> options) {
    Map<String, String> given = new HashMap<>(options);
    given.keySet().retainAll(names());
    return Secrets.of(given);
  }

  /** Until a source has opened, this takes any long option but the path for a secret. */
  public String redact(String text) {
    Map<String, String> hidden = new HashMap<>();
    scratch.forEach((name, value) -> hide(hidden, name, value, "scratch "));
    source.forEach((name, value) -> hide(hidden, name, value, ""));
    return Secrets.of(hidden).redact(text);
  }

  private void hide(Map<String, String> hidden, String name, String value, String owner) {
    if (names == null
        ? value.length() >= SHORTEST && !name.equals("path")
        : names().contains(name)) {
      hidden.put(value.equals(source.get(name)) ? name : owner + name, value);
    }
  }

  /** Returns the secrets that only a leak can explain: long ones that no other option holds. */
  public List<Map.Entry<String, String>> recognizable() {
    Set<String> secret = names();
    List<String> others =
        options().filter(it -> !secret.contains(it.getKey())).map(Map.Entry::getValue).toList();
    return options()
        .filter(it -> secret.contains(it.getKey()) && it.getValue().length() >= SHORTEST)
        .filter(it -> others.stream().noneMatch(other -> other.contains(it.getValue())))
        .distinct()
        .toList();
  }

  private Stream<Map.Entry<String, String>> options() {
    return Stream.concat(source.entrySet().stream(), scratch.entrySet().stream());
  }

  /** Fails if some of the library's bytes hold a {@linkplain #recognizable recognizable} secret. */
  public void requireAbsent(String place, byte[] bytes) {
    for (Map.Entry<String, String> secret : recognizable()) {
      // This charset has one character for each byte.
      if (new String(bytes, ISO_8859_1)
          .contains(new String(secret.getValue().getBytes(UTF_8), ISO_8859_1))) {
        throw Fault.violation(
            "the value of the secret option " + secret.getKey() + " is in " + place);
      }
    }
  }
}
