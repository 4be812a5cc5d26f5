package dev.nativesource.flink.table;

import dev.nativesource.error.NativeSourceException;
import dev.nativesource.flink.source.NativeFlinkSource;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.SourceProvider;
import org.apache.flink.table.connector.source.abilities.SupportsAggregatePushDown;
import org.apache.flink.table.connector.source.abilities.SupportsLimitPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsStatisticReport;
import org.apache.flink.table.expressions.AggregateExpression;
import org.apache.flink.table.plan.stats.TableStats;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes the planner's columns and limit. Flink applies the limit again, over all partitions. */
sealed class NativeTableSource
    implements ScanTableSource,
        SupportsProjectionPushDown,
        SupportsLimitPushDown,
        SupportsStatisticReport
    permits FilteringTableSource, NativeTableSource.Aggregating {
  private static final Logger LOG = LoggerFactory.getLogger(NativeTableSource.class);

  final String name;
  final @Nullable Integer parallelism;
  final boolean nested;
  NativeFlinkSource source;
  private boolean declinedAggregates;

  /**
   * Takes aggregates too. A table must ask for this class, because the planner fails on the average
   * of a decimal and on some counts of expressions as it prepares its offer to any source that has
   * the interface.
   */
  static final class Aggregating extends NativeTableSource implements SupportsAggregatePushDown {
    Aggregating(NativeTableSource other) {
      super(other);
    }

    @Override
    public DynamicTableSource copy() {
      return new Aggregating(this);
    }
  }

  /**
   * @param nested whether the planner may ask for fields of structs
   */
  NativeTableSource(
      String name, NativeFlinkSource source, @Nullable Integer parallelism, boolean nested) {
    this.name = name;
    this.source = source;
    this.parallelism = parallelism;
    this.nested = nested;
  }

  NativeTableSource(NativeTableSource other) {
    this(other.name, other.source, other.parallelism, other.nested);
  }

  @Override
  public boolean supportsNestedProjection() {
    return nested;
  }

  @Override
  public void applyProjection(int[][] fields, DataType producedType) {
    source = source.project(fields, (RowType) producedType.getLogicalType());
  }

  /** Implements {@link SupportsAggregatePushDown} for the subclasses that declare it. */
  public boolean applyAggregates(
      List<int[]> groupingSets, List<AggregateExpression> calls, DataType producedType) {
    Optional<NativeFlinkSource> aggregated = Optional.empty();
    try {
      aggregated =
          Aggregates.push(source, groupingSets, calls, (RowType) producedType.getLogicalType());
    } catch (NativeSourceException e) {
      LOG.info("Planning without the aggregates of {}: {}", name, e.code());
    }
    source = aggregated.orElse(source);
    declinedAggregates = aggregated.isEmpty();
    return !declinedAggregates;
  }

  @Override
  public void applyLimit(long limit) {
    if (source.getBoundedness() == Boundedness.BOUNDED) {
      source = source.limitEachPartition(limit);
    }
  }

  @Override
  public TableStats reportStatistics() {
    try {
      OptionalLong rows = source.statistics().rows();
      return rows.isPresent() ? new TableStats(rows.getAsLong()) : TableStats.UNKNOWN;
    } catch (NativeSourceException e) {
      // A client needs neither the library nor the data. The job reports any real fault.
      LOG.info("Planning without the statistics of {}: {}", name, e.code());
      return TableStats.UNKNOWN;
    }
  }

  @Override
  public ChangelogMode getChangelogMode() {
    return ChangelogMode.insertOnly();
  }

  @Override
  public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
    // The optimizer drops a source that declines, but a compiled plan ignores the answer.
    if (declinedAggregates) {
      throw new ValidationException(
          "The plan has aggregates that %s does not take on this machine. Compile it again"
              .formatted(name));
    }
    return SourceProvider.of(source, parallelism);
  }

  @Override
  public DynamicTableSource copy() {
    return new NativeTableSource(this);
  }

  @Override
  public String asSummaryString() {
    return "native " + name;
  }
}
