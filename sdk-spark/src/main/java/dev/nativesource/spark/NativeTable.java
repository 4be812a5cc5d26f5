package dev.nativesource.spark;

import dev.nativesource.Capability;
import dev.nativesource.spark.version.Plans;
import dev.nativesource.spark.version.SessionConf;
import dev.nativesource.write.WriteMode;
import java.util.EnumSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.catalog.TableCatalog;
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

  private final String name;
  private final Set<Capability> allowed;
  private final UnaryOperator<Options> forSource;
  private final SourceCall call;
  private final StructType schema;
  private final Map<String, String> properties;

  /** Spark reads the timestamps in directory names when a frame is loaded, and keeps them. */
  private final String timeZoneAtLoad = SessionConf.current().timeZone();

  private NativeTable(
      String name,
      Set<Capability> allowed,
      UnaryOperator<Options> forSource,
      SourceCall call,
      StructType schema,
      Map<String, String> properties) {
    this.name = name;
    this.allowed = allowed;
    this.forSource = forSource;
    this.call = call;
    this.schema = schema;
    this.properties = properties;
  }

  /** Returns the table of a {@code format} or a {@code USING}. */
  static NativeTable provided(
      Provider provider, SourceCall call, StructType schema, Map<String, String> properties) {
    return new NativeTable(call.name(), OPERATIONS, provider::forSource, call, schema, properties);
  }

  /** Returns a table of a {@link SourceCatalog}, which is only read, and shows no options. */
  static NativeTable listed(String name, SourceCall call) {
    return new NativeTable(
        name,
        Provider.READS,
        UnaryOperator.identity(),
        call,
        Provider.schemaOf(call),
        Map.of(TableCatalog.PROP_PROVIDER, call.name()));
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  @SuppressWarnings("deprecation") // Spark derives the columns from this, with their metadata.
  public StructType schema() {
    return schema;
  }

  /** Spark asks for these to show them, so it first has to learn which are secrets. */
  @Override
  public Map<String, String> properties() {
    if (properties.keySet().stream().anyMatch(key -> key.startsWith(TableCatalog.OPTION_PREFIX))) {
      call.hideSecrets();
    }
    return properties;
  }

  /**
   * Opens the source at the first use. A managed table has no location yet when it is created, and
   * a table whose options the source refuses must still be described, altered and dropped.
   */
  @Override
  public Set<TableCapability> capabilities() {
    return call.capabilities().stream()
        .filter(allowed::contains)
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
    return call.withOptions(forSource.apply(options));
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
