package dev.nativesource.metric;

/**
 * A total that a source's tasks report. Immutable.
 *
 * @param description a few words for people. They are the library's, so print them as text.
 */
public record Metric(String name, String description, Unit unit, Scope scope) {
  /** What a metric's values count. */
  public enum Unit {
    COUNT,
    BYTES,
    NANOSECONDS
  }

  /** The tasks that report a metric. */
  public enum Scope {
    ALL,
    READS,
    WRITES
  }

  /** Creates a metric that any task may report. */
  public Metric(String name, String description, Unit unit) {
    this(name, description, unit, Scope.ALL);
  }

  /** Returns whether readers or writers may report this metric. */
  public boolean isReportedBy(Scope tasks) {
    return scope == Scope.ALL || scope == tasks;
  }
}
