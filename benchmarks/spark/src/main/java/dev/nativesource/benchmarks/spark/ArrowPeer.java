package dev.nativesource.benchmarks.spark;

import dev.nativesource.NativeSource;
import dev.nativesource.benchmarks.Workspace;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.ArrowUtils;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** The test library in Spark the usual way: through arrow-c-data and Spark's own Arrow classes. */
public final class ArrowPeer implements TableProvider {
  static NativeSource open(Map<String, String> options) {
    return NativeSource.open("test_library", options, Workspace.SAMPLES);
  }

  @Override
  public boolean supportsExternalMetadata() {
    return true;
  }

  @Override
  public StructType inferSchema(CaseInsensitiveStringMap options) {
    try (NativeSource source = open(options)) {
      return ArrowUtils.fromArrowSchema(source.schema().toArrow());
    }
  }

  @Override
  public Table getTable(StructType schema, Transform[] partitioning, Map<String, String> options) {
    return new PeerTable(schema);
  }

  private record PeerTable(StructType columnTypes) implements SupportsRead, SupportsWrite {
    @Override
    public String name() {
      return "peer";
    }

    @Override
    @SuppressWarnings("deprecation") // Spark derives the columns from this.
    public StructType schema() {
      return columnTypes;
    }

    @Override
    public Set<TableCapability> capabilities() {
      return Set.of(TableCapability.BATCH_READ, TableCapability.BATCH_WRITE);
    }

    @Override
    public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
      return () -> new PeerScan(columnTypes, Map.copyOf(options));
    }

    @Override
    public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
      return new PeerWrite(info.schema(), Map.copyOf(info.options()));
    }
  }
}
