package dev.nativesource.flink.source;

import dev.nativesource.Capability;
import dev.nativesource.NativeSource;
import dev.nativesource.flink.ClusterSettings;
import dev.nativesource.flink.NativeTable;
import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.scan.Aggregate;
import dev.nativesource.scan.PartitionAttributes;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.scan.Reader;
import dev.nativesource.scan.Statistics;
import dev.nativesource.stream.MicroBatchStream;
import java.io.Serial;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.java.typeutils.ResultTypeQueryable;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Reads a native source in Flink, as a bounded scan or as a stream. Immutable: each step returns a
 * new source.
 *
 * <pre>{@code
 * var trips = NativeTable.of("native_parquet", Map.of("path", "/data/trips"));
 * env.fromSource(NativeFlinkSource.of(trips).select(List.of("id", "fare")), noWatermarks(), "trips");
 * }</pre>
 */
public final class NativeFlinkSource
    implements Source<RowData, NativeSourceSplit, EnumeratorState>, ResultTypeQueryable<RowData> {
  @Serial private static final long serialVersionUID = 1;

  private final Query query;
  private final @Nullable PollingOptions polling;
  private final boolean fullChecks;

  private NativeFlinkSource(Query query, @Nullable PollingOptions polling, boolean fullChecks) {
    this.query = query;
    this.polling = polling;
    this.fullChecks = fullChecks;
  }

  /**
   * Scans the columns that the source infers, on this machine. If Flink has no type for one of
   * them, {@link #select} the others.
   */
  public static NativeFlinkSource of(NativeTable table) {
    ClusterSettings.check();
    try (NativeSource source = table.open()) {
      return new NativeFlinkSource(Query.of(table, source.schema()), null, false);
    }
  }

  /** Scans these columns. The library is not loaded until the job runs. */
  public static NativeFlinkSource of(NativeTable table, RowType columns) {
    ClusterSettings.check();
    return new NativeFlinkSource(Query.of(table, columns), null, false);
  }

  /** Returns these columns, in this order. */
  public NativeFlinkSource select(List<String> columns) {
    return new NativeFlinkSource(query.select(columns), polling, fullChecks);
  }

  /**
   * Returns columns and fields of structs side by side. A field of a null struct is null.
   *
   * @param paths for each, its index in {@link #rowType} and in every struct on the way
   * @param produced their names and types
   */
  public NativeFlinkSource project(int[][] paths, RowType produced) {
    return new NativeFlinkSource(query.project(paths, produced), polling, fullChecks);
  }

  /** Returns the source's column or field that is at this index of {@link #rowType}. */
  public ColumnReference reference(int index) {
    return query.output().reference(index);
  }

  /**
   * Returns a source of partial aggregates, if the library on this machine takes them.
   *
   * @param produced the grouping columns, then one for each aggregate. An integer sum wraps around
   *     in its type.
   * @param zeroIfEmpty the positions in {@code produced} of sums that are 0 for no values
   */
  public Optional<NativeFlinkSource> aggregate(
      List<ColumnReference> groupBy,
      List<Aggregate> aggregates,
      RowType produced,
      Set<Integer> zeroIfEmpty) {
    if (polling != null) {
      return Optional.empty();
    }
    var partial = PartialAggregates.of(groupBy, aggregates, produced, zeroIfEmpty);
    try (NativeSource source = query.table().open()) {
      if (!source.capabilities().contains(Capability.AGGREGATES)) {
        return Optional.empty();
      }
      try (Reader reader = query.scan(source).reader()) {
        return partial.push(reader)
            ? Optional.of(new NativeFlinkSource(query.aggregate(partial), null, fullChecks))
            : Optional.empty();
      }
    }
  }

  /** Keeps the rows for which this predicate is true by the SDK's rules, which are not Flink's. */
  public NativeFlinkSource where(Predicate predicate) {
    return new NativeFlinkSource(query.where(predicate), polling, fullChecks);
  }

  /** Stops each partition of a bounded scan after this many rows. */
  public NativeFlinkSource limitEachPartition(long rows) {
    return new NativeFlinkSource(query.limit(rows), polling, fullChecks);
  }

  /** Reads an unbounded stream, and looks for a new micro-batch this often. */
  public NativeFlinkSource stream(Duration pollInterval) {
    return stream(pollInterval, Query.NO_LIMIT);
  }

  /**
   * Reads a stream in micro-batches of at most this many rows. While it is behind, one follows
   * another without a wait. The source must have admission control.
   */
  public NativeFlinkSource stream(Duration pollInterval, long maxRows) {
    return new NativeFlinkSource(query, new PollingOptions(pollInterval, maxRows), fullChecks);
  }

  /** Has the SDK {@linkplain ReadOptions#withFullChecks check every value} that it reads. */
  public NativeFlinkSource withFullChecks() {
    return new NativeFlinkSource(query, polling, true);
  }

  /** Asks the library on this machine for its estimates. Streams and aggregates have none. */
  public Statistics statistics() {
    if (polling != null || query.reshaped() instanceof PartialAggregates) {
      return Statistics.UNKNOWN;
    }
    try (NativeSource source = query.table().open()) {
      if (!source.capabilities().contains(Capability.STATISTICS)) {
        return Statistics.UNKNOWN;
      }
      try (Reader reader = query.scan(source).reader()) {
        return reader.statistics();
      }
    }
  }

  /** Returns the selected columns, or refuses the first that Flink has no type for. */
  public RowType rowType() {
    return query.rowType();
  }

  @Override
  public TypeInformation<RowData> getProducedType() {
    return InternalTypeInfo.of(rowType());
  }

  @Override
  public Boundedness getBoundedness() {
    return polling == null ? Boundedness.BOUNDED : Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SplitEnumerator<NativeSourceSplit, EnumeratorState> createEnumerator(
      SplitEnumeratorContext<NativeSourceSplit> context) {
    return new DeferredEnumerator(() -> plan(context));
  }

  private SplitEnumerator<NativeSourceSplit, EnumeratorState> plan(
      SplitEnumeratorContext<NativeSourceSplit> context) {
    try (NativeSource source = query.table().open()) {
      if (polling == null) {
        try (Reader reader = query.scan(source).reader()) {
          if (query.reshaped() instanceof PartialAggregates partial && !partial.push(reader)) {
            throw new IllegalStateException(
                "%s took aggregates when the job was planned, and declines them here. Install the same library on every machine, or turn scan.aggregate-pushdown off"
                    .formatted(query.table().source()));
          }
          List<NativeSourceSplit> splits =
              NativeSourceSplit.of(0, reader.planExactPartitions(), query);
          List<PartitionAttributes> attributes = reader.layout().partitions();
          return new ScanEnumerator(
              context, splits, split -> attributes.get(split.partition().index()).hosts());
        }
      }
      try (MicroBatchStream stream = query.scan(source).stream()) {
        var start = new EnumeratorState(List.of(), stream.initialOffset(), 0);
        return new StreamEnumerator(context, query, start, polling);
      }
    }
  }

  @Override
  public SplitEnumerator<NativeSourceSplit, EnumeratorState> restoreEnumerator(
      SplitEnumeratorContext<NativeSourceSplit> context, EnumeratorState state) {
    if ((polling == null) != (state.end() == null)) {
      throw new IllegalStateException(
          "A stream and a bounded scan of %s cannot restore each other's state"
              .formatted(query.table().source()));
    }
    if (polling == null) {
      return new ScanEnumerator(context, state.splits(), split -> List.of());
    }
    return new StreamEnumerator(context, query, state, polling);
  }

  @Override
  public SourceReader<RowData, NativeSourceSplit> createReader(SourceReaderContext context) {
    ClusterSettings.check(context.getConfiguration());
    NativeSource.checkJvm(query.table().source(), query.table().discovery());
    return new NativeSourceReader(context, query, fullChecks);
  }

  @Override
  public SimpleVersionedSerializer<NativeSourceSplit> getSplitSerializer() {
    return NativeSourceSplit.SERIALIZER;
  }

  @Override
  public SimpleVersionedSerializer<EnumeratorState> getEnumeratorCheckpointSerializer() {
    return EnumeratorState.SERIALIZER;
  }
}
