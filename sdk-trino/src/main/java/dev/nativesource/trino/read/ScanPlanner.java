package dev.nativesource.trino.read;

import dev.nativesource.trino.catalog.Table;
import dev.nativesource.trino.catalog.TableId;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.statistics.Estimate;
import io.trino.spi.statistics.TableStatistics;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * Plans the scans of one query. A plan that gave statistics stays open until it gives its splits,
 * or until this is closed. Thread-safe.
 */
public final class ScanPlanner implements AutoCloseable {
  private final Function<TableId, Table> tables;
  private final Map<NativeTableHandle, ScanPlan> plans = new HashMap<>();
  private final Map<NativeTableHandle, Boolean> answers = new ConcurrentHashMap<>();
  private boolean closed;

  /** {@code tables} gives a table by name, as the query's transaction sees it. */
  public ScanPlanner(Function<TableId, Table> tables) {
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

  /** Asks the library whether it takes a handle's aggregates or its order. */
  boolean libraryTakes(NativeTableHandle handle) {
    return answers.computeIfAbsent(
        handle,
        _ -> {
          try (ScanPlan plan = take(handle)) {
            return plan.libraryTakes();
          }
        });
  }

  ConnectorSplitSource splits(
      NativeTableHandle handle, Set<ColumnHandle> filtered, Duration filterWait) {
    try (ScanPlan plan = take(handle)) {
      return plan.splits(filtered, filterWait);
    }
  }

  /** A plan in use is not in the map, so that ending a query never waits for a library's call. */
  private synchronized ScanPlan take(NativeTableHandle handle) {
    ScanPlan plan = plans.remove(handle);
    return plan != null ? plan : new ScanPlan(tables.apply(handle.table()), handle);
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
