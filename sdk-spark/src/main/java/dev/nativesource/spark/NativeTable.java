package dev.nativesource.spark;

import dev.nativesource.Capability;
import dev.nativesource.write.WriteMode;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** A native source as a table. Spark refuses at analysis whatever the source does not declare. */
record NativeTable(SourceCall call, StructType sparkSchema, Set<Capability> declared)
    implements SupportsRead, SupportsWrite {
  @Override
  public String name() {
    return call.name();
  }

  @Override
  @SuppressWarnings("deprecation") // Spark derives the columns from this, with their metadata.
  public StructType schema() {
    return sparkSchema;
  }

  @Override
  public Set<TableCapability> capabilities() {
    return declared.stream()
        .map(capability -> TableCapability.valueOf(capability.name()))
        .collect(Collectors.toSet());
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    return new NativeScanBuilder(call.withOptions(options), sparkSchema);
  }

  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    return new NativeWrite(
        call.withOptions(info.options()),
        SparkTypes.fromSpark(info.schema()),
        info.queryId(),
        WriteMode.APPEND);
  }

  @Override
  public String toString() {
    return name();
  }
}
