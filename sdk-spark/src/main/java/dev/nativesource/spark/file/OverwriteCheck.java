package dev.nativesource.spark.file;

import dev.nativesource.spark.Errors;
import dev.nativesource.spark.NamedSource;
import dev.nativesource.spark.NativeFormat;
import dev.nativesource.spark.version.DataSources;
import dev.nativesource.spark.version.Scala;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.analysis.ResolvedIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTableType;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogUtils;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceTableAsSelect;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.StagingTableCatalog;
import org.apache.spark.sql.errors.QueryCompilationErrors;
import org.apache.spark.sql.execution.command.DDLUtils;
import org.apache.spark.sql.execution.datasources.DataSource;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Function1;
import scala.Option;
import scala.collection.immutable.Map;
import scala.runtime.BoxedUnit;

/**
 * Refuses, at analysis, a write that could only destroy data. Spark deletes the old files first,
 * and only then asks the format whether it can write and reads the query's input.
 */
record OverwriteCheck(SparkSession session) implements Function1<LogicalPlan, BoxedUnit> {
  @Override
  public BoxedUnit apply(LogicalPlan plan) {
    plan.foreach(
        node -> {
          try {
            if (node instanceof InsertIntoHadoopFsRelationCommand insert) {
              checkTableLogs(insert);
              check(insert);

            } else if (node instanceof ReplaceTableAsSelect replace) {
              check(replace);
            } else {
              DataSources.Save save = DataSources.save(node).orElse(null);
              if (save != null && save.mode() == SaveMode.Overwrite) {
                check(save);
              }
            }
          } catch (Exception e) {
            throw Errors.rethrow(e);
          }
          return BoxedUnit.UNIT;
        });
    return BoxedUnit.UNIT;
  }

  /** The table's readers would never see the new files, and would miss those that are deleted. */
  private void checkTableLogs(InsertIntoHadoopFsRelationCommand insert) {
    if (insert.fileFormat() instanceof NativeFileFormat) {
      boolean keepsLog =
          insert.mode() == SaveMode.Append
              || insert.dynamicPartitionOverwrite()
              || insert.staticPartitions().nonEmpty();
      Path directory = keepsLog ? insert.outputPath() : insert.outputPath().getParent();
      new TableLogs(session, insert.options())
          .check(Stream.ofNullable(directory).toList(), "write");
    }
  }

  private void check(InsertIntoHadoopFsRelationCommand insert) throws IOException {
    // A dynamic overwrite replaces its partitions when it commits.
    if (insert.mode() != SaveMode.Overwrite || insert.dynamicPartitionOverwrite()) {
      return;
    }
    List<String> partitions =
        Scala.asJava(insert.partitionColumns()).stream().map(Attribute::name).toList();
    if (insert.fileFormat() instanceof NativeFileFormat format) {
      StructType columns = DataTypeUtils.fromAttributes(insert.outputColumns());
      format.checkWrite(session, insert.options(), Columns.without(columns, partitions, session));
    }
    var inputs = new Inputs(insert.query(), catalog());
    if (inputs.areNative() || insert.fileFormat() instanceof NativeFileFormat) {
      checkNotRead(inputs, deletedBy(insert, partitions), insert.options());
    }
  }

  /** This command drops the table before it plans the insert. */
  private void check(DataSources.Save save) throws Exception {
    CatalogTable table = save.table();
    Map<String, String> options = table.storage().properties();
    var inputs = new Inputs(save.query(), catalog());
    Object writer = DDLUtils.isDatasourceTable(table) ? provider(table.provider().get()) : null;
    if (writer instanceof NativeFileFormat format) {
      List<String> partitions = Scala.asJava(table.partitionColumnNames());
      format.checkWrite(
          session, options, Columns.without(save.query().schema(), partitions, session));
    }
    if (inputs.areNative() || isNative(writer)) {
      List<Path> deleted = new ArrayList<>(droppedWith(table.identifier()));
      if (table.storage().locationUri().isDefined()) {
        // This is the path as the user gave it, perhaps relative or without a scheme.
        var target = new Path(table.location());
        Configuration hadoop = session.sessionState().newHadoopConfWithOptions(options);
        deleted.add(target.getFileSystem(hadoop).makeQualified(target));
      }
      checkNotRead(inputs, deleted, options);
    }
  }

  /** So does this one, for a Data Source V2 writer, unless the catalog can stage the new table. */
  private void check(ReplaceTableAsSelect replace) throws Exception {
    if (!(replace.name() instanceof ResolvedIdentifier name)
        || !CatalogV2Util.isSessionCatalog(name.catalog())
        || name.catalog() instanceof StagingTableCatalog
        || name.identifier().namespace().length != 1) {
      return;
    }
    Identifier table = name.identifier();
    List<Path> deleted =
        droppedWith(new TableIdentifier(table.name(), Option.apply(table.namespace()[0])));
    var inputs = new Inputs(replace.query(), catalog());
    String writer =
        Scala.asJava(replace.tableSpec().provider())
            .orElse(session.sessionState().conf().defaultDataSourceName());
    if (!deleted.isEmpty() && (inputs.areNative() || isNative(provider(writer)))) {
      checkNotRead(inputs, deleted, replace.writeOptions());
    }
  }

  private List<Path> deletedBy(InsertIntoHadoopFsRelationCommand insert, List<String> partitions) {
    Path directory = insert.outputPath();
    for (String column : partitions) {
      Option<String> value = insert.staticPartitions().get(column);
      if (value.isDefined()) {
        directory =
            directory.suffix(
                "/" + ExternalCatalogUtils.getPartitionPathString(column, value.get()));
      }
    }
    List<Path> deleted = new ArrayList<>(List.of(directory));
    CatalogTable table = Scala.asJava(insert.catalogTable()).orElse(null);
    // The table of a CREATE TABLE AS SELECT is not in the catalog yet.
    if (table != null && hasPartitions(table) && catalog().tableExists(table.identifier())) {
      deleted.addAll(
          Inputs.partitionLocations(catalog(), table, Option.apply(insert.staticPartitions())));
    }
    return deleted;
  }

  /** Returns what dropping a table deletes. */
  private List<Path> droppedWith(TableIdentifier name) throws Exception {
    List<Path> deleted = new ArrayList<>();
    if (catalog().tableExists(name)) {
      CatalogTable table = catalog().getTableRawMetadata(name);
      if (table.tableType().equals(CatalogTableType.MANAGED())) {
        deleted.add(new Path(table.location()));
        if (hasPartitions(table)) {
          deleted.addAll(Inputs.partitionLocations(catalog(), table, Option.empty()));
        }
      }
    }
    return deleted;
  }

  private static boolean hasPartitions(CatalogTable table) {
    return table.tracksPartitionsInCatalog() && table.partitionColumnNames().nonEmpty();
  }

  private Object provider(String name) throws ReflectiveOperationException {
    return DataSource.lookupDataSource(name, session.sessionState().conf())
        .getDeclaredConstructor()
        .newInstance();
  }

  private static boolean isNative(@Nullable Object provider) {
    return provider instanceof NativeFileFormat
        || provider instanceof NamedSource
        || provider instanceof NativeFormat;
  }

  private SessionCatalog catalog() {
    return session.sessionState().catalog();
  }

  private void checkNotRead(Inputs inputs, List<Path> deleted, Map<String, String> options)
      throws IOException {
    Configuration hadoop = session.sessionState().newHadoopConfWithOptions(options);
    for (Path read : inputs.readAmong(deleted, hadoop)) {
      if (read.getFileSystem(hadoop).exists(read)) {
        throw Errors.rethrow(
            QueryCompilationErrors.cannotOverwritePathBeingReadFromError(read.toString()));
      }
    }
  }
}
