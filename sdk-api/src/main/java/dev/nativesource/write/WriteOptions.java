package dev.nativesource.write;

import dev.nativesource.Cancellation;
import dev.nativesource.metric.Metrics;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** How {@link dev.nativesource.NativeSource#write} writes. Immutable and thread-safe. */
public final class WriteOptions {
  private static final WriteOptions DEFAULTS =
      new WriteOptions(1, List.of(), null, null, rows -> {});

  private final int parallelism;
  private final List<String> partitionBy;
  private final @Nullable Cancellation cancellation;
  private final @Nullable Metrics metrics;
  private final LongConsumer progress;

  private WriteOptions(
      int parallelism,
      List<String> partitionBy,
      @Nullable Cancellation cancellation,
      @Nullable Metrics metrics,
      LongConsumer progress) {
    this.parallelism = parallelism;
    this.partitionBy = partitionBy;
    this.cancellation = cancellation;
    this.metrics = metrics;
    this.progress = progress;
  }

  /** Writes on the caller's thread, in order, without partitioning. */
  public static WriteOptions defaults() {
    return DEFAULTS;
  }

  /**
   * Uses this many threads, the caller's included. Each is a task of the sink, with the memory that
   * one needs. A failure in any of them aborts the whole write.
   */
  public WriteOptions withParallelism(int threads) {
    if (threads < 1) {
      throw new IllegalArgumentException(
          "Expected a parallelism of 1 or more but found " + threads);
    }
    return new WriteOptions(threads, partitionBy, cancellation, metrics, progress);
  }

  /** See {@link #withPartitionBy(List)}. */
  public WriteOptions withPartitionBy(String... columns) {
    return withPartitionBy(List.of(columns));
  }

  /**
   * Keeps apart the rows that differ in these top-level columns, outermost first. A sink of files
   * makes {@code key=value} directories. A sink that does not declare {@code PARTITIONED_WRITE}
   * refuses the write.
   */
  public WriteOptions withPartitionBy(List<String> columns) {
    return new WriteOptions(parallelism, List.copyOf(columns), cancellation, metrics, progress);
  }

  /** Aborts the write when this signal is raised, unless all of its rows have been written. */
  public WriteOptions withCancellation(Cancellation cancellation) {
    return new WriteOptions(parallelism, partitionBy, cancellation, metrics, progress);
  }

  /** Adds the library's metrics to these, as each task finishes. */
  public WriteOptions withMetrics(Metrics metrics) {
    return new WriteOptions(parallelism, partitionBy, cancellation, metrics, progress);
  }

  /** Reports the row count of each batch. Any of the write's threads may call the listener. */
  public WriteOptions withProgress(LongConsumer listener) {
    return new WriteOptions(parallelism, partitionBy, cancellation, metrics, listener);
  }

  public int parallelism() {
    return parallelism;
  }

  public List<String> partitionBy() {
    return partitionBy;
  }

  public Optional<Cancellation> cancellation() {
    return Optional.ofNullable(cancellation);
  }

  public Optional<Metrics> metrics() {
    return Optional.ofNullable(metrics);
  }

  public LongConsumer progress() {
    return progress;
  }
}
