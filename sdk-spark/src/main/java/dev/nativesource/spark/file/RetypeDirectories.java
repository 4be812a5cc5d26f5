package dev.nativesource.spark.file;

import dev.nativesource.spark.Errors;
import dev.nativesource.spark.error.NativeSparkException;
import dev.nativesource.spark.version.CaseClasses;
import dev.nativesource.spark.version.DataSources;
import dev.nativesource.spark.version.Scala;
import dev.nativesource.spark.version.Streams;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogUtils;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoStatement;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.command.CreateDataSourceTableCommand;
import org.apache.spark.sql.execution.datasources.DataSource;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.FileStatusCache;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.InMemoryFileIndex;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation$;
import org.apache.spark.sql.execution.datasources.PartitioningAwareFileIndex;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.Tuple2;

/**
 * Gives a native format's relations, streams and new tables the right {@link DirectoryTypes}, as if
 * the user had given those in a schema.
 */
final class RetypeDirectories {
  /**
   * A stream's option for the columns whose types were not inferred from its directories. Each
   * batch gets the stream's whole schema as a given one, and this tells it the difference.
   */
  private static final String TYPED_COLUMNS = "__typedColumns";

  private final SparkSession session;

  private RetypeDirectories(SparkSession session) {
    this.session = session;
  }

  /** Runs right after Spark has resolved a relation, and before anything refers to its columns. */
  static Rule<LogicalPlan> inRelations(SparkSession session) {
    return new EachNode(new RetypeDirectories(session)::retypeRelation);
  }

  /** Runs once, after resolution. */
  static Rule<LogicalPlan> inNewTables(SparkSession session) {
    return new EachNode(new RetypeDirectories(session)::retypeNewTable);
  }

  private LogicalPlan retypeRelation(LogicalPlan node) {
    if (node instanceof LogicalRelation leaf
        && leaf.relation() instanceof HadoopFsRelation files
        && files.fileFormat() instanceof NativeFileFormat) {
      return retyped(files).<LogicalPlan>map(right -> replace(leaf, right)).orElse(node);
    }
    if (node instanceof InsertIntoStatement insert && insert.table() instanceof LogicalRelation) {
      LogicalPlan table = retypeRelation(insert.table());
      return table.equals(insert.table()) ? node : CaseClasses.copy(insert, Map.of("table", table));
    }
    return Streams.source(node).map(source -> retypeStream(node, source)).orElse(node);
  }

  private static LogicalRelation replace(LogicalRelation leaf, HadoopFsRelation files) {
    return leaf.catalogTable().isDefined()
        ? LogicalRelation$.MODULE$.apply(files, leaf.catalogTable().get())
        : LogicalRelation$.MODULE$.apply(files, leaf.isStreaming());
  }

  /** Returns nothing if the types are right as they are. */
  private Optional<HadoopFsRelation> retyped(HadoopFsRelation files) {
    if (files.partitionSchema().isEmpty()
        || !(files.location() instanceof PartitioningAwareFileIndex index)) {
      return Optional.empty();
    }
    Option<String> ofStream = files.options().get(TYPED_COLUMNS);
    StructType given =
        ofStream.isDefined() ? (StructType) DataType.fromJson(ofStream.get()) : givenTo(index);
    StructType corrections = new DirectoryTypes(files, index, given).corrections();
    if (corrections.isEmpty()) {
      return Optional.empty();
    }
    if (ofStream.isDefined()) {
      throw NativeSparkException.raise(
          ("The stream has inferred a number for column %s, but a new directory has a value that"
                  + " would not print back the same. Give that column's type in the schema")
              .formatted(corrections.fieldNames()[0]));
    }
    Option<StructType> schema =
        Option.apply(DataSources.merge(given, corrections, /* caseSensitive= */ true));
    FileIndex listed =
        Streams.isLogIndex(index)
            ? Streams.logIndex(files, schema)
            : new InMemoryFileIndex(
                session,
                index.rootPaths(),
                files.options(),
                schema,
                FileStatusCache.getOrCreate(session),
                Option.empty(),
                Option.empty());
    return Optional.of(CheckedIndex.withIndex(files, listed, listed.partitionSchema()));
  }

  /** Only this private field tells a type that the user gave from one that Spark inferred. */
  private static StructType givenTo(PartitioningAwareFileIndex index) {
    try {
      Field field = PartitioningAwareFileIndex.class.getDeclaredField("userSpecifiedSchema");
      field.setAccessible(true);
      Option<?> schema = (Option<?>) field.get(index);
      return schema.isDefined() ? (StructType) schema.get() : new StructType();
    } catch (ReflectiveOperationException e) {
      throw Errors.rethrow(e);
    }
  }

  private LogicalPlan retypeStream(LogicalPlan stream, DataSource source) {
    if (!NativeFileFormat.class.isAssignableFrom(source.providingClass())
        || source.options().contains(TYPED_COLUMNS)
        || source.sourceInfo().partitionColumns().isEmpty()) {
      return stream;
    }
    HadoopFsRelation listed = DataSources.list(source);
    StructType schema = retyped(listed).orElse(listed).schema();
    StructType typed = source.userSpecifiedSchema().getOrElse(listed::dataSchema);
    Map<String, Object> changes =
        Map.of(
            "userSpecifiedSchema", Option.apply(schema),
            "options", source.options().$plus(new Tuple2<>(TYPED_COLUMNS, typed.json())));
    return Streams.withSource(stream, CaseClasses.copy(source, changes));
  }

  private LogicalPlan retypeNewTable(LogicalPlan node) {
    if (!(node instanceof CreateDataSourceTableCommand create)) {
      return node;
    }
    CatalogTable table = create.table();
    if (table.storage().locationUri().isEmpty()
        || table.partitionColumnNames().nonEmpty()
        || !NativeFileFormat.isNamed(table.provider().get(), session)
        || session.sessionState().catalog().tableExists(table.identifier())) {
      return node;
    }
    String location = CatalogUtils.URIToString(table.location());
    NamedPathCheck.check(session, List.of(location), table.storage().properties());
    boolean inferred = table.schema().isEmpty();
    HadoopFsRelation listed = DataSources.list(DataSources.at(location, table, session));
    // Spark stores no schema if files and directories share a column, and infers it at each use.
    if (listed.overlappedPartCols().nonEmpty()) {
      return node;
    }
    return retyped(listed)
        .<LogicalPlan>map(
            right -> {
              List<String> partitions =
                  inferred ? List.of(right.partitionSchema().fieldNames()) : List.of();
              Map<String, Object> changes =
                  Map.of(
                      "schema", right.schema(),
                      "partitionColumnNames", Scala.seq(partitions));
              return new CreateDataSourceTableCommand(
                  CaseClasses.copy(table, changes), create.ignoreIfExists());
            })
        .orElse(node);
  }
}
