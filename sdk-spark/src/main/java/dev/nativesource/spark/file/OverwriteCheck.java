package dev.nativesource.spark.file;

import dev.nativesource.spark.Errors;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTableType;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogUtils;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.errors.QueryCompilationErrors;
import org.apache.spark.sql.execution.command.DDLUtils;
import org.apache.spark.sql.execution.command.SaveAsV1TableCommand;
import org.apache.spark.sql.execution.datasources.DataSource;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Function1;
import scala.Option;
import scala.collection.immutable.Map;
import scala.jdk.javaapi.CollectionConverters;
import scala.runtime.BoxedUnit;

/**
 * Refuses, at analysis, an overwrite that could only destroy data. Spark deletes the old files
 * first, and only then asks the format whether it can write and reads the query's input.
 */
record OverwriteCheck(SparkSession session) implements Function1<LogicalPlan, BoxedUnit> {
  @Override
  public BoxedUnit apply(LogicalPlan plan) {
    plan.foreach(
        node -> {
          try {
            if (node instanceof InsertIntoHadoopFsRelationCommand insert
                && insert.mode() == SaveMode.Overwrite) {
              check(insert);
            } else if (node instanceof SaveAsV1TableCommand save
                && save.mode() == SaveMode.Overwrite) {
              check(save);
            }
          } catch (Exception e) {
            throw Errors.rethrow(e);
          }
          return BoxedUnit.UNIT;
        });
    return BoxedUnit.UNIT;
  }

  private void check(InsertIntoHadoopFsRelationCommand insert) throws IOException {
    // This kind replaces its partitions when it commits.
    if (insert.dynamicPartitionOverwrite()) {
      return;
    }
    List<String> partitions =
        CollectionConverters.asJava(insert.partitionColumns()).stream()
            .map(Attribute::name)
            .toList();
    if (insert.fileFormat() instanceof NativeFileFormat format) {
      StructType columns = DataTypeUtils.fromAttributes(insert.outputColumns());
      format.checkWrite(session, insert.options(), without(columns, partitions));
    }
    Path deleted = insert.outputPath();
    for (String column : partitions) {
      Option<String> value = insert.staticPartitions().get(column);
      if (value.isDefined()) {
        deleted =
            deleted.suffix("/" + ExternalCatalogUtils.getPartitionPathString(column, value.get()));
      }
    }
    var inputs = new Inputs(insert.query());
    if (inputs.areNative() || insert.fileFormat() instanceof NativeFileFormat) {
      checkNotRead(inputs, deleted, insert.options());
    }
  }

  /** This command drops the table before it plans the insert. */
  private void check(SaveAsV1TableCommand save) throws Exception {
    CatalogTable table = save.tableDesc();
    Map<String, String> options = table.storage().properties();
    var inputs = new Inputs(save.query());
    boolean isNative = inputs.areNative();
    if (DDLUtils.isDatasourceTable(table)
        && DataSource.lookupDataSource(table.provider().get(), session.sessionState().conf())
                .getDeclaredConstructor()
                .newInstance()
            instanceof NativeFileFormat format) {
      isNative = true;
      List<String> partitions = CollectionConverters.asJava(table.partitionColumnNames());
      format.checkWrite(session, options, without(save.query().schema(), partitions));
    }
    if (!isNative) {
      return;
    }
    Option<URI> target = table.storage().locationUri();
    if (target.isDefined()) {
      checkNotRead(inputs, new Path(target.get()), options);
    }
    SessionCatalog catalog = session.sessionState().catalog();
    if (catalog.tableExists(table.identifier())) {
      CatalogTable old = catalog.getTableRawMetadata(table.identifier());
      if (old.tableType().equals(CatalogTableType.MANAGED())) {
        checkNotRead(inputs, new Path(old.location()), options);
      }
    }
  }

  private StructType without(StructType columns, List<String> names) {
    SQLConf conf = session.sessionState().conf();
    return new StructType(
        Stream.of(columns.fields())
            .filter(
                field ->
                    names.stream()
                        .noneMatch(name -> (Boolean) conf.resolver().apply(name, field.name())))
            .toArray(StructField[]::new));
  }

  private void checkNotRead(Inputs inputs, Path deleted, Map<String, String> options)
      throws IOException {
    Configuration hadoop = session.sessionState().newHadoopConfWithOptions(options);
    if (deleted.getFileSystem(hadoop).exists(deleted) && inputs.readFrom(deleted, hadoop)) {
      throw Errors.rethrow(
          QueryCompilationErrors.cannotOverwritePathBeingReadFromError(deleted.toString()));
    }
  }
}
