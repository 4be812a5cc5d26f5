package dev.nativesource.spark;

import dev.nativesource.spark.version.Plans;
import dev.nativesource.spark.version.Scala;
import dev.nativesource.spark.version.UnlistedFileTable;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.NoopCache$;
import org.apache.spark.sql.execution.datasources.PartitionSpec;
import org.apache.spark.sql.execution.datasources.PartitioningAwareFileIndex;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.immutable.Map$;
import scala.collection.immutable.Seq;
import scala.collection.mutable.LinkedHashMap;

/** A native table that tells Spark's cache its paths. It lists no files. Thread-safe. */
final class LocatedTable extends UnlistedFileTable {
  private final NativeTable table;
  private final CaseInsensitiveStringMap options;

  LocatedTable(NativeTable table, CaseInsensitiveStringMap options) {
    super(table.session(), options);
    this.table = table;
    this.options = options;
  }

  NativeTable table() {
    return table;
  }

  @Override
  public PartitioningAwareFileIndex fileIndex() {
    return new Roots();
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap given) {
    NativeScanBuilder builder = table.newScanBuilder(given);
    return CachedFrames.areBeingPlannedAgain() ? builder.deferFailures() : builder;
  }

  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    return table.newWriteBuilder(info);
  }

  @Override
  public String name() {
    return table.name();
  }

  @Override
  public String formatName() {
    return table.name();
  }

  @Override
  @SuppressWarnings("deprecation") // Spark derives the columns from this.
  public StructType schema() {
    return table.schema();
  }

  @Override
  public Transform[] partitioning() {
    return table.partitioning();
  }

  @Override
  public Map<String, String> properties() {
    return table.properties();
  }

  @Override
  public Set<TableCapability> capabilities() {
    return table.capabilities();
  }

  @Override
  public Class<? extends FileFormat> fallbackFileFormat() {
    throw Errors.undeclared(name(), "writing as a file format");
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof LocatedTable that
        ? table.equals(that.table)
        : !Plans.normalizeForCache() && table.equals(other);
  }

  @Override
  public int hashCode() {
    return table.hashCode();
  }

  @Override
  public String toString() {
    return table.toString();
  }

  private final class Roots extends PartitioningAwareFileIndex {
    Roots() {
      super(table.session(), Map$.MODULE$.empty(), Option.empty(), NoopCache$.MODULE$);
    }

    @Override
    public Seq<Path> rootPaths() {
      return Scala.seq(CachedFrames.places(table.with(options)));
    }

    @Override
    public void refresh() {}

    @Override
    public String[] inputFiles() {
      return new String[0];
    }

    @Override
    public PartitionSpec partitionSpec() {
      return PartitionSpec.emptySpec();
    }

    @Override
    public LinkedHashMap<Path, FileStatus> leafFiles() {
      return new LinkedHashMap<>();
    }

    @Override
    public scala.collection.immutable.Map<Path, FileStatus[]> leafDirToChildrenFiles() {
      return Map$.MODULE$.empty();
    }
  }
}
