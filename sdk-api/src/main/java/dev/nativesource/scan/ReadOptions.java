package dev.nativesource.scan;

import dev.nativesource.Cancellation;
import dev.nativesource.TaskContext;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.metric.Metrics;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How partitions are read. Immutable and thread-safe. */
public final class ReadOptions {
  private static final ReadOptions DEFAULTS =
      new ReadOptions(false, false, null, null, null, Discovery.standard(), List.of());

  private final boolean fullChecks;
  private final boolean encodingsKept;
  private final @Nullable Cancellation cancellation;
  private final @Nullable TaskContext task;
  private final @Nullable Metrics metrics;
  private final Discovery discovery;
  private final List<RuntimeFilter> runtimeFilters;

  private ReadOptions(
      boolean fullChecks,
      boolean encodingsKept,
      @Nullable Cancellation cancellation,
      @Nullable TaskContext task,
      @Nullable Metrics metrics,
      Discovery discovery,
      List<RuntimeFilter> runtimeFilters) {
    this.fullChecks = fullChecks;
    this.encodingsKept = encodingsKept;
    this.cancellation = cancellation;
    this.task = task;
    this.metrics = metrics;
    this.discovery = discovery;
    this.runtimeFilters = runtimeFilters;
  }

  /** Checks the structure and nullability of every batch, and returns the schema's Arrow types. */
  public static ReadOptions defaults() {
    return DEFAULTS;
  }

  /** Also checks every value: offsets, views, UTF-8, dictionary indices and decimal precision. */
  public ReadOptions withFullChecks() {
    return new ReadOptions(
        true, encodingsKept, cancellation, task, metrics, discovery, runtimeFilters);
  }

  /**
   * Leaves top-level string and binary columns as views or dictionaries where the library sends
   * them so, and the SDK has no filter to apply. The reader's own schema tells which. Indices are
   * checked 32-bit integers, and a row is null only if its index is. {@link Scan#read} ignores
   * this, because each partition has its own encodings.
   */
  public ReadOptions withEncodingsKept() {
    return new ReadOptions(
        fullChecks, true, cancellation, task, metrics, discovery, runtimeFilters);
  }

  /** Stops the read when this signal is raised. */
  public ReadOptions withCancellation(Cancellation cancellation) {
    return new ReadOptions(
        fullChecks, encodingsKept, cancellation, task, metrics, discovery, runtimeFilters);
  }

  /** Tells the library which of the engine's tasks is reading. */
  public ReadOptions withTask(TaskContext task) {
    return new ReadOptions(
        fullChecks, encodingsKept, cancellation, task, metrics, discovery, runtimeFilters);
  }

  /** Adds the library's metrics to these: between batches, and finally when a partition ends. */
  public ReadOptions withMetrics(Metrics metrics) {
    return new ReadOptions(
        fullChecks, encodingsKept, cancellation, task, metrics, discovery, runtimeFilters);
  }

  /**
   * Sets where a restored partition looks for its library, before the path that its planner used,
   * and the secrets that it gets.
   */
  public ReadOptions withDiscovery(Discovery discovery) {
    return new ReadOptions(
        fullChecks, encodingsKept, cancellation, task, metrics, discovery, runtimeFilters);
  }

  /**
   * Lets the library leave out the rows that fail one of these filters. The SDK applies none
   * itself. It drops those that the library cannot take, and all of them for a scan with
   * aggregates, an order or a limit.
   */
  public ReadOptions withRuntimeFilters(List<RuntimeFilter> filters) {
    return new ReadOptions(
        fullChecks, encodingsKept, cancellation, task, metrics, discovery, List.copyOf(filters));
  }

  public List<RuntimeFilter> runtimeFilters() {
    return runtimeFilters;
  }

  public boolean fullChecks() {
    return fullChecks;
  }

  public boolean encodingsKept() {
    return encodingsKept;
  }

  public Optional<Cancellation> cancellation() {
    return Optional.ofNullable(cancellation);
  }

  public Optional<TaskContext> task() {
    return Optional.ofNullable(task);
  }

  public Optional<Metrics> metrics() {
    return Optional.ofNullable(metrics);
  }

  public Discovery discovery() {
    return discovery;
  }
}
