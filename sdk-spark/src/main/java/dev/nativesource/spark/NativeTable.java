package dev.nativesource.spark;

import dev.nativesource.Capability;
import dev.nativesource.spark.version.Plans;
import dev.nativesource.spark.version.SessionConf;
import dev.nativesource.write.WriteMode;
import java.util.EnumSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/**
 * A native source as a table. Spark refuses at analysis whatever the source does not declare, and
 * finds cached rows by the equality of tables. Thread-safe.
 */
public final class NativeTable implements SupportsRead, SupportsWrite {
  /** The capabilities that Spark has too, by the same names. */
  private static final Set<Capability> OPERATIONS =
      EnumSet.range(Capability.BATCH_READ, Capability.TRUNCATE);

  private final Provider provider;
  private final SourceCall call;
  private final StructType schema;
  private final Map<String, String> properties;

  /** Spark reads the timestamps in directory names when a frame is loaded, and keeps them. */
  private final String timeZoneAtLoad = SessionConf.current().timeZone();

  NativeTable(
      Provider provider, SourceCall call, StructType schema, Map<String, String> properties) {
    this.provider = provider;
    this.call = call;
    this.schema = schema;
    this.properties = properties;
  }

  @Override
  public String name() {
    return call.name();
  }

  @Override
  @SuppressWarnings("deprecation") // Spark derives the columns from this, with their metadata.
  public StructType schema() {
    return schema;
  }

  @Override
  public Map<String, String> properties() {
    return properties;
  }

  /**
   * Opens the source at the first use. A managed table has no location yet when it is created, and
   * a table whose options the source refuses must still be described, altered and dropped.
   */
  @Override
  public Set<TableCapability> capabilities() {
    return call.capabilities().stream()
        .filter(OPERATIONS::contains)
        .map(capability -> TableCapability.valueOf(capability.name()))
        .collect(Collectors.toUnmodifiableSet());
  }

  @Override
  public NativeScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    SessionConf conf = SessionConf.current().withTimeZone(timeZoneAtLoad);
    return new NativeScanBuilder(with(options).withSettings(conf, schema), schema);
  }

  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    Unreadable.refuse(name(), "write", info.schema());
    Options given = Options.of(info.options().asCaseSensitiveMap());
    // Only a catalog's table has properties. Its rows belong at the location that it is read from.
    SourceCall sink = with(properties.isEmpty() ? given : given.without(Provider.PATH));
    return new NativeWrite(
        sink.withSettings(SessionConf.current(), info.schema()),
        info.schema(),
        info.queryId(),
        WriteMode.APPEND);
  }

  /** Adds the options of one query. Outside a catalog they are the table's own. */
  public SourceCall with(CaseInsensitiveStringMap options) {
    return with(Options.of(options.asCaseSensitiveMap()));
  }

  private SourceCall with(Options options) {
    return call.withOptions(provider.forSource(options));
  }

  SparkSession session() {
    return call.session();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    if (other instanceof LocatedTable located) {
      return !Plans.normalizeForCache() && equals(located.table());
    }
    return other instanceof NativeTable that
        && call.equals(that.call)
        && schema.equals(that.schema);
  }

  @Override
  public int hashCode() {
    return Objects.hash(call, schema);
  }

  @Override
  public String toString() {
    return name();
  }
}
