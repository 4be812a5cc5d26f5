package dev.nativesource.flink.table;

import dev.nativesource.error.NativeSourceException;
import dev.nativesource.flink.source.NativeFlinkSource;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.SourceProvider;
import org.apache.flink.table.connector.source.abilities.SupportsLimitPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsStatisticReport;
import org.apache.flink.table.plan.stats.TableStats;
import org.apache.flink.table.types.DataType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes the planner's columns and limit. Flink applies the limit again, over all partitions. */
sealed class NativeTableSource
    implements ScanTableSource,
        SupportsProjectionPushDown,
        SupportsLimitPushDown,
        SupportsStatisticReport
    permits FilteringTableSource {
  private static final Logger LOG = LoggerFactory.getLogger(NativeTableSource.class);

  final String name;
  final @Nullable Integer parallelism;
  NativeFlinkSource source;

  NativeTableSource(String name, NativeFlinkSource source, @Nullable Integer parallelism) {
    this.name = name;
    this.source = source;
    this.parallelism = parallelism;
  }

  @Override
  public boolean supportsNestedProjection() {
    return false;
  }

  @Override
  public void applyProjection(int[][] fields, DataType producedType) {
    List<String> names = source.rowType().getFieldNames();
    source = source.select(Arrays.stream(fields).map(path -> names.get(path[0])).toList());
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
    return SourceProvider.of(source, parallelism);
  }

  @Override
  public DynamicTableSource copy() {
    return new NativeTableSource(name, source, parallelism);
  }

  @Override
  public String asSummaryString() {
    return "native " + name;
  }
}
