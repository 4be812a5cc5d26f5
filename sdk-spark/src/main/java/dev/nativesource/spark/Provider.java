package dev.nativesource.spark;

import dev.nativesource.NativeSource;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.SourceSchema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.CreatableRelationProvider;
import org.apache.spark.sql.sources.RelationProvider;
import org.apache.spark.sql.sources.SchemaRelationProvider;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Makes tables of native sources.
 *
 * <p>Spark turns to the version 1 interfaces when a table lacks a capability. They are here only to
 * refuse by name, where Spark would report an internal error.
 */
abstract class Provider
    implements TableProvider, RelationProvider, SchemaRelationProvider, CreatableRelationProvider {
  private static final String OPTION_PREFIX = "option.";

  /** Takes options whose keys are in lower case. */
  abstract SourceCall call(Map<String, String> options);

  @Override
  public boolean supportsExternalMetadata() {
    return true;
  }

  @Override
  public StructType inferSchema(CaseInsensitiveStringMap options) {
    return call(sourceOptions(options)).apply(Provider::infer);
  }

  private static StructType infer(NativeSource source) {
    SourceSchema schema = source.schema();
    List<String> unsupported =
        schema.columns().stream()
            .filter(column -> !column.isSupported())
            .map(Column::name)
            .toList();
    if (!unsupported.isEmpty()) {
      throw NativeSourceException.of(
          ErrorCode.UNSUPPORTED_TYPE,
          source.name(),
          "infer a schema",
          "the types of "
              + unsupported
              + " are unsupported. Specify a schema without those columns",
          null);
    }
    return SparkTypes.toSpark(schema.columns());
  }

  @Override
  public Table getTable(
      StructType schema, Transform[] partitioning, Map<String, String> properties) {
    SourceCall call = call(sourceOptions(properties));
    if (partitioning.length > 0) {
      throw refuse(call, "partitioning, bucketing or clustering");
    }
    return new NativeTable(call, schema, call.apply(NativeSource::capabilities));
  }

  /**
   * The session catalog passes all that it knows of a table, such as its owner and comment. Of
   * that, the source gets the OPTIONS, which have a prefix, and the location.
   */
  private static Map<String, String> sourceOptions(Map<String, String> properties) {
    var all = new CaseInsensitiveStringMap(properties);
    boolean fromCatalog = all.containsKey("provider") && all.containsKey("owner");
    Map<String, String> options = new HashMap<>();
    all.forEach(
        (key, value) -> {
          if (value != null && (!fromCatalog || key.equals("path"))) {
            options.put(key, value);
          } else if (value != null && key.startsWith(OPTION_PREFIX)) {
            options.putIfAbsent(key.substring(OPTION_PREFIX.length()), value);
          }
        });
    return options;
  }

  @Override
  public BaseRelation createRelation(
      SQLContext context, scala.collection.immutable.Map<String, String> options) {
    throw refuse(call(sourceOptions(CollectionConverters.asJava(options))), "batch scan");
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
    throw refuse(call(sourceOptions(CollectionConverters.asJava(options))), "batch write");
  }

  private static RuntimeException refuse(SourceCall call, String operation) {
    Map<String, String> parameters =
        Map.of("tableName", "`" + call.name() + "`", "operation", operation);
    return Errors.rethrow(
        new AnalysisException(
            "UNSUPPORTED_FEATURE.TABLE_OPERATION",
            scala.collection.immutable.Map.from(CollectionConverters.asScala(parameters))));
  }
}
