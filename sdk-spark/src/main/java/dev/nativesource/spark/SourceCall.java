package dev.nativesource.spark;

import dev.nativesource.NativeSource;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.discovery.SourceLibrary;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/**
 * A source and its options on the driver. It holds no handle, so a plan that is dropped leaves
 * nothing open. Two are equal when they would give the same rows.
 */
final class SourceCall {
  private final SparkSession session;
  private final SourceLibrary library;
  private final String sha256;
  private final Discovery discovery;
  private final Map<String, String> options;
  private final Errors errors;

  private SourceCall(
      SparkSession session,
      SourceLibrary library,
      String sha256,
      Discovery discovery,
      Map<String, String> options) {
    this.session = session;
    this.library = library;
    this.sha256 = sha256;
    this.discovery = discovery;
    this.options = Map.copyOf(options);
    this.errors = Errors.redacting(options, session.sessionState().conf());
  }

  static SourceCall inActiveSession(String name, Map<String, String> options) {
    Settings.checkEnabled(name);
    SparkSession session = SparkSession.active();
    Discovery discovery = Settings.discovery(session);
    return Errors.PLAIN.get(
        () -> {
          SourceLibrary library = discovery.require(name);
          return new SourceCall(session, library, library.sha256(), discovery, options);
        });
  }

  /**
   * Adds the options of one query to those of a table. For a table outside a catalog they are the
   * same.
   */
  SourceCall withOptions(CaseInsensitiveStringMap more) {
    Map<String, String> all = new HashMap<>(options);
    more.forEach(
        (key, value) -> {
          boolean namesSource =
              key.equals("source")
                  && !options.containsKey(key)
                  && library.name().equalsIgnoreCase(value);
          if (value != null && !namesSource) {
            all.put(key, value);
          }
        });
    return new SourceCall(session, library, sha256, discovery, all);
  }

  String name() {
    return library.name();
  }

  SparkSession session() {
    return session;
  }

  Errors errors() {
    return errors;
  }

  /** Opens the source for the length of some work. The handles that the work opens outlive it. */
  <T> T apply(Function<NativeSource, T> work) {
    return errors.get(
        () -> {
          try (var source = NativeSource.open(name(), options, discovery)) {
            return work.apply(source);
          }
        });
  }

  /** Returns what a task needs to load the same library. */
  Shipment shipment() {
    return Shipment.of(library, sha256, session.sparkContext(), errors);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof SourceCall that
        && name().equals(that.name())
        && sha256.equals(that.sha256)
        && options.equals(that.options);
  }

  @Override
  public int hashCode() {
    return Objects.hash(name(), sha256, options);
  }

  /** Options may be secrets, so no plan shows them. */
  @Override
  public String toString() {
    return name();
  }
}
