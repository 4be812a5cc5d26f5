package dev.nativesource.flink.table;

import dev.nativesource.flink.NativeTable;
import dev.nativesource.flink.sink.NativeFlinkSink;
import dev.nativesource.write.WriteMode;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.connector.sink.abilities.SupportsOverwrite;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** {@code INSERT INTO} and {@code INSERT OVERWRITE}. */
final class NativeTableSink implements DynamicTableSink, SupportsOverwrite {
  private final NativeTable table;
  private final RowType columns;
  private final @Nullable Integer parallelism;
  private WriteMode mode;

  NativeTableSink(
      NativeTable table, RowType columns, WriteMode mode, @Nullable Integer parallelism) {
    this.table = table;
    this.columns = columns;
    this.mode = mode;
    this.parallelism = parallelism;
  }

  @Override
  public ChangelogMode getChangelogMode(ChangelogMode requested) {
    return ChangelogMode.insertOnly();
  }

  @Override
  public void applyOverwrite(boolean overwrite) {
    mode = overwrite ? WriteMode.TRUNCATE : WriteMode.APPEND;
  }

  @Override
  public SinkRuntimeProvider getSinkRuntimeProvider(Context context) {
    if (mode == WriteMode.TRUNCATE && !context.isBounded()) {
      throw new ValidationException("INSERT OVERWRITE into " + table + " needs batch mode");
    }
    return SinkV2Provider.of(new NativeFlinkSink(table, columns, mode), parallelism);
  }

  @Override
  public DynamicTableSink copy() {
    return new NativeTableSink(table, columns, mode, parallelism);
  }

  @Override
  public String asSummaryString() {
    return table.toString();
  }
}
