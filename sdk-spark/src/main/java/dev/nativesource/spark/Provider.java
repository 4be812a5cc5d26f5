package dev.nativesource.spark;

import dev.nativesource.Capability;
import dev.nativesource.NativeSource;
import dev.nativesource.spark.version.Scala;
import dev.nativesource.spark.version.SessionConf;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.CreatableRelationProvider;
import org.apache.spark.sql.sources.RelationProvider;
import org.apache.spark.sql.sources.SchemaRelationProvider;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * Makes tables of native sources.
 *
 * <p>Spark turns to the version 1 interfaces when a table lacks a capability, or its catalog knows
 * no others. They are here only to refuse by name, where Spark would report an internal error.
 */
abstract class Provider
    implements TableProvider, RelationProvider, SchemaRelationProvider, CreatableRelationProvider {
  static final String PATH = "path";
  static final Set<Capability> READS = Set.of(Capability.BATCH_READ, Capability.MICRO_BATCH_READ);

  /** Returns the name that {@code format} and {@code USING} know this provider by. */
  abstract String format();

  abstract String sourceName(Options options);

  /** Leaves out the options that are meant for this provider. */
  Options forSource(Options options) {
    return options;
  }

  @Override
  public boolean supportsExternalMetadata() {
    return true;
  }

  @Override
  public StructType inferSchema(CaseInsensitiveStringMap options) {
    return schemaOf(call(options.asCaseSensitiveMap()));
  }

  static StructType schemaOf(SourceCall table) {
    SourceCall call = table.withSettings(SessionConf.current(), null);
    return Conditions.inferring(call, () -> call.apply(Provider::infer));
  }

  private static StructType infer(NativeSource source) {
    // A sink has no schema, and asking the user for one would not help a read.
    if (Collections.disjoint(source.capabilities(), READS) && source.inferSchema().isEmpty()) {
      throw Errors.undeclared(source.name(), "reading or schema inference");
    }
    return InferredTypes.of(source.schema());
  }

  @Override
  public Table getTable(
      StructType schema, Transform[] partitioning, Map<String, String> properties) {
    SourceCall call = call(properties);
    if (partitioning.length > 0) {
      throw Errors.undeclared(call.name(), "partitioning, bucketing or clustering");
    }
    // DESCRIBE and SHOW CREATE TABLE ask the table, not its catalog, and redact what they get.
    Options given = Options.of(properties);
    if (isFromCatalog(given)) {
      NativeExtensions.require(call.session(), call.name(), "be a table");
    }
    return NativeTable.provided(
        this, call, schema, isFromCatalog(given) ? given.without(PATH).asMap() : Map.of());
  }

  private SourceCall call(Map<String, String> properties) {
    SparkVersion.check();
    Options given = Options.of(properties);
    Options options = isFromCatalog(given) ? optionsOfTable(given) : given;
    SourceCall call = SourceCall.inActiveSession(sourceName(options), forSource(options));
    return isFromCatalog(given) ? call.inCatalog() : call;
  }

  /**
   * Spark passes a query's options and a catalog table's properties in the same argument. Only the
   * latter have an owner and name this very provider.
   */
  private boolean isFromCatalog(Options given) {
    String provider = given.get(TableCatalog.PROP_PROVIDER);
    return given.get(TableCatalog.PROP_OWNER) != null
        && (format().equalsIgnoreCase(provider) || getClass().getName().equals(provider));
  }

  /** Picks the OPTIONS, which have a prefix, and the location. The owner and the like stay out. */
  private static Options optionsOfTable(Options properties) {
    String prefix = TableCatalog.OPTION_PREFIX;
    Map<String, String> options = new HashMap<>();
    properties
        .asMap()
        .forEach(
            (key, value) -> {
              if (key.startsWith(prefix)) {
                options.put(key.substring(prefix.length()), value);
              }
            });
    String location = properties.get(PATH);
    if (location != null) {
      options.put(PATH, Locations.plain(location));
    }
    return Options.of(options);
  }

  @Override
  public BaseRelation createRelation(
      SQLContext context, scala.collection.immutable.Map<String, String> options) {
    throw undeclared(options, Capability.BATCH_READ, "batch scan");
  }

  @Override
  public BaseRelation createRelation(
      SQLContext context,
      scala.collection.immutable.Map<String, String> options,
      StructType schema) {
    return createRelation(context, options);
  }

  @Override
  public BaseRelation createRelation(
      SQLContext context,
      SaveMode mode,
      scala.collection.immutable.Map<String, String> options,
      Dataset<Row> rows) {
    throw undeclared(options, Capability.BATCH_WRITE, "batch write");
  }

  private RuntimeException undeclared(
      scala.collection.immutable.Map<String, String> options, Capability needed, String operation) {
    SparkVersion.check();
    SourceCall call = call(Scala.asJava(options));
    return call.capabilities().contains(needed)
        ? NativeCatalog.isNeeded(call.name())
        : Errors.undeclared(call.name(), operation);
  }
}
