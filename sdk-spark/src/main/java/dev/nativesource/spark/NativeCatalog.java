package dev.nativesource.spark;

import dev.nativesource.spark.error.NativeSparkException;
import dev.nativesource.spark.version.Members;
import dev.nativesource.spark.version.Scala;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogUtils;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.DelegatingCatalogExtension;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.V1Table;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.execution.datasources.DataSource;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.util.Try;

/**
 * Spark's session catalog, with tables of native sources. Spark 4 has those by itself, but 3.5
 * takes every table for one of Data Source V1 unless this is its {@code
 * spark.sql.catalog.spark_catalog}.
 */
public final class NativeCatalog extends DelegatingCatalogExtension {
  @Override
  public Table loadTable(Identifier name) throws NoSuchTableException {
    Table stored = super.loadTable(name);
    if (!(stored instanceof V1Table old)) {
      return stored;
    }
    CatalogTable table = old.v1Table();
    return Scala.asJava(table.provider())
        .flatMap(NativeCatalog::provider)
        .map(provider -> provider.getTable(table.schema(), old.partitioning(), properties(table)))
        .orElse(stored);
  }

  @Override
  @SuppressWarnings("deprecation") // Spark 3.5 and 4.0 have no newer form.
  public Table createTable(
      Identifier name, Column[] columns, Transform[] partitioning, Map<String, String> properties)
      throws TableAlreadyExistsException, NoSuchNamespaceException {
    String format =
        properties.getOrDefault(TableCatalog.PROP_PROVIDER, SQLConf.get().defaultDataSourceName());
    Provider provider = provider(format).orElse(null);
    if (provider == null) {
      return super.createTable(name, columns, partitioning, properties);
    }
    Map<String, String> options = new HashMap<>(properties);
    if (properties.containsKey(TableCatalog.PROP_LOCATION)) {
      options.put(Provider.PATH, properties.get(TableCatalog.PROP_LOCATION));
    }
    StructType schema =
        columns.length == 0
            ? provider.inferSchema(new CaseInsensitiveStringMap(options))
            : CatalogV2Util.v2ColumnsToStructType(columns);
    // This refuses what the table could not be, before the catalog has it.
    provider.getTable(schema, partitioning, options);
    super.createTable(name, schema, partitioning, properties);
    try {
      return loadTable(name);
    } catch (NoSuchTableException droppedMeanwhile) {
      throw Errors.rethrow(droppedMeanwhile);
    }
  }

  private static Map<String, String> properties(CatalogTable table) {
    Map<String, String> properties = new HashMap<>(Scala.asJava(table.properties()));
    table
        .storage()
        .locationUri()
        .foreach(uri -> properties.put(Provider.PATH, CatalogUtils.URIToString(uri)));
    return properties;
  }

  /** Spark reports a format that it cannot find when the table is read, and lets it be dropped. */
  private static Optional<Provider> provider(String format) {
    return Scala.asJava(
            Try.apply(() -> DataSource.lookupDataSource(format, SQLConf.get())).toOption())
        .filter(Provider.class::isAssignableFrom)
        .map(type -> (Provider) Members.create(type));
  }

  static RuntimeException isNeeded(String source) {
    return NativeSparkException.raise(
        ("%s cannot be a table in this session's catalog. Use a temporary view, or start Spark with"
                + " spark.sql.catalog.spark_catalog=%s")
            .formatted(source, NativeCatalog.class.getName()));
  }
}
