package dev.nativesource.trino.read;

import dev.nativesource.scan.Partition;
import dev.nativesource.trino.catalog.Table;
import io.trino.spi.statistics.Estimate;
import io.trino.spi.statistics.TableStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Function;

/**
 * Plans the scans of one query. A plan that gave statistics stays open until it gives its
 * partitions, or until this is closed. Thread-safe.
 */
public final class ScanPlanner implements AutoCloseable {
  private final Function<String, Table> tables;
  private final Map<NativeTableHandle, ScanPlan> plans = new HashMap<>();
  private boolean closed;

  /** {@code tables} gives a table by name, as the query's transaction sees it. */
  public ScanPlanner(Function<String, Table> tables) {
    this.tables = tables;
  }

  /** Gives the number of rows. Trino takes sizes only by column, which a source does not give. */
  public TableStatistics statistics(NativeTableHandle handle) {
    ScanPlan plan = take(handle);
    OptionalLong rows;
    try {
      rows = plan.rows();
    } catch (RuntimeException e) {
      try (plan) {
        throw e;
      }
    }
    putBack(handle, plan);
    return rows.isPresent()
        ? TableStatistics.builder().setRowCount(Estimate.of((double) rows.getAsLong())).build()
        : TableStatistics.empty();
  }

  List<Partition> partitions(NativeTableHandle handle) {
    try (ScanPlan plan = take(handle)) {
      return plan.partitions();
    }
  }

  /** A plan in use is not in the map, so that ending a query never waits for a library's call. */
  private synchronized ScanPlan take(NativeTableHandle handle) {
    ScanPlan plan = plans.remove(handle);
    return plan != null ? plan : new ScanPlan(tables.apply(handle.name()), handle);
  }

  private synchronized void putBack(NativeTableHandle handle, ScanPlan plan) {
    if (closed || plans.putIfAbsent(handle, plan) != null) {
      plan.close();
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    plans.values().forEach(ScanPlan::close);
    plans.clear();
  }
}
