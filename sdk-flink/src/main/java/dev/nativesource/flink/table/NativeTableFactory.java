package dev.nativesource.flink.table;

import static org.apache.flink.configuration.ConfigOptions.key;
import static org.apache.flink.configuration.ExecutionOptions.RUNTIME_MODE;
import static org.apache.flink.table.factories.FactoryUtil.CONNECTOR;
import static org.apache.flink.table.factories.FactoryUtil.PROPERTY_VERSION;
import static org.apache.flink.table.factories.FactoryUtil.SINK_PARALLELISM;
import static org.apache.flink.table.factories.FactoryUtil.SOURCE_PARALLELISM;

import dev.nativesource.flink.ClusterSettings;
import dev.nativesource.flink.NativeTable;
import dev.nativesource.flink.source.NativeFlinkSource;
import dev.nativesource.write.WriteMode;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.logical.RowType;

/** The connector {@code native}. Every option that is not its own goes to the library. */
public final class NativeTableFactory
    implements DynamicTableSourceFactory, DynamicTableSinkFactory {
  private static final ConfigOption<String> SOURCE = key("source").stringType().noDefaultValue();
  private static final ConfigOption<List<String>> DIRECTORIES =
      key("source.directories").stringType().asList().defaultValues();
  private static final ConfigOption<List<String>> PACKAGES =
      key("source.packages").stringType().asList().defaultValues();
  private static final ConfigOption<Duration> POLL_INTERVAL =
      key("scan.poll-interval").durationType().noDefaultValue();
  private static final ConfigOption<Long> MAX_ROWS =
      key("scan.max-rows-per-micro-batch").longType().defaultValue(Long.MAX_VALUE);
  private static final ConfigOption<Boolean> FILTER_PUSHDOWN =
      key("scan.filter-pushdown").booleanType().defaultValue(false);
  private static final ConfigOption<Boolean> AGGREGATE_PUSHDOWN =
      key("scan.aggregate-pushdown").booleanType().defaultValue(false);
  private static final ConfigOption<Boolean> NESTED_PUSHDOWN =
      key("scan.nested-pushdown").booleanType().noDefaultValue();
  private static final ConfigOption<Boolean> FULL_CHECKS =
      key("scan.full-checks").booleanType().defaultValue(false);

  @Override
  public String factoryIdentifier() {
    return "native";
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of(SOURCE);
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of(
        DIRECTORIES,
        PACKAGES,
        POLL_INTERVAL,
        MAX_ROWS,
        FILTER_PUSHDOWN,
        AGGREGATE_PUSHDOWN,
        NESTED_PUSHDOWN,
        FULL_CHECKS,
        SOURCE_PARALLELISM,
        SINK_PARALLELISM);
  }

  @Override
  public DynamicTableSource createDynamicTableSource(Context context) {
    return createSource(context, table(options(context)));
  }

  /** Reads a table with the columns and the connector's options that the context has. */
  DynamicTableSource createSource(Context context, NativeTable table) {
    Configuration options = options(context);
    if (options.contains(MAX_ROWS) && !options.contains(POLL_INTERVAL)) {
      throw new ValidationException(
          "%s is for streams, so it needs %s".formatted(MAX_ROWS.key(), POLL_INTERVAL.key()));
    }
    NativeFlinkSource plain = NativeFlinkSource.of(table, columns(context));
    NativeFlinkSource scan = options.get(FULL_CHECKS) ? plain.withFullChecks() : plain;
    NativeFlinkSource source =
        options
            .getOptional(POLL_INTERVAL)
            .map(interval -> scan.stream(interval, options.get(MAX_ROWS)))
            .orElse(scan);
    // Nested fields change a job's operators, by which a savepoint finds its state.
    boolean nested =
        options
                .getOptional(NESTED_PUSHDOWN)
                .orElse(context.getConfiguration().get(RUNTIME_MODE) == RuntimeExecutionMode.BATCH)
            && columns(context).equals(NestedNulls.declare(columns(context)));
    var base =
        new NativeTableSource(table.source(), source, options.get(SOURCE_PARALLELISM), nested);
    if (options.get(FILTER_PUSHDOWN)) {
      return options.get(AGGREGATE_PUSHDOWN)
          ? new FilteringTableSource.AndAggregating(base)
          : new FilteringTableSource(base);
    }
    return options.get(AGGREGATE_PUSHDOWN) ? new NativeTableSource.Aggregating(base) : base;
  }

  @Override
  public DynamicTableSink createDynamicTableSink(Context context) {
    Configuration options = options(context);
    return new NativeTableSink(
        table(options), columns(context), WriteMode.APPEND, options.get(SINK_PARALLELISM));
  }

  private Configuration options(Context context) {
    ClusterSettings.check(context.getConfiguration());
    Configuration options = Configuration.fromMap(context.getCatalogTable().getOptions());
    FactoryUtil.validateFactoryOptions(this, options);
    return options;
  }

  /** Returns the source, with the options that are not the connector's own. */
  NativeTable table(Configuration options) {
    Map<String, String> forLibrary = new HashMap<>(options.toMap());
    Stream.concat(Stream.of(CONNECTOR, PROPERTY_VERSION, SOURCE), optionalOptions().stream())
        .forEach(own -> forLibrary.remove(own.key()));
    return new NativeTable(
        options.get(SOURCE), forLibrary, options.get(DIRECTORIES), options.get(PACKAGES));
  }

  private static RowType columns(Context context) {
    return (RowType) context.getPhysicalRowDataType().getLogicalType();
  }
}
