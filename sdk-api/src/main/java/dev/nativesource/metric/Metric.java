package dev.nativesource.metric;

/**
 * A total that a source's tasks report. Immutable.
 *
 * @param description a few words for people. They are the library's, so print them as text.
 */
public record Metric(String name, String description, Unit unit) {
  /** What a metric's values count. */
  public enum Unit {
    COUNT,
    BYTES,
    NANOSECONDS
  }
}
