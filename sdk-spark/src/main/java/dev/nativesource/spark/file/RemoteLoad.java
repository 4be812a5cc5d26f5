package dev.nativesource.spark.file;

import dev.nativesource.spark.Errors;
import dev.nativesource.spark.Options;
import dev.nativesource.spark.version.DataSources;
import dev.nativesource.spark.version.Load;
import dev.nativesource.spark.version.Scala;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.util.CaseInsensitiveMap;
import org.apache.spark.sql.catalyst.util.CaseInsensitiveMap$;
import org.apache.spark.sql.errors.QueryCompilationErrors;
import org.apache.spark.sql.execution.datasources.FileStatusCache;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.InMemoryFileIndex;
import org.apache.spark.sql.execution.datasources.LogicalRelation$;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.SchemaUtils;
import scala.Option;
import scala.Tuple2;

/**
 * Makes the relation that Spark would, for one remote path that is known to exist and to have no
 * stream's log. Spark spends six requests on an object store to learn those two things.
 */
final class RemoteLoad {
  private RemoteLoad() {}

  /**
   * @param given the path as the user wrote it
   * @param logs has examined that path
   */
  static LogicalPlan resolve(
      SparkSession session, Load load, String given, Path root, TableLogs logs) {
    NativeFileFormat format = NativeFileFormat.named(load.format(), session);
    CaseInsensitiveMap<String> options = load.options().$plus(new Tuple2<>("path", given));
    Option<StructType> schema = load.schema();
    var index =
        new InMemoryFileIndex(
            session,
            Scala.seq(List.of(root)),
            options.originalMap(),
            schema,
            FileStatusCache.getOrCreate(session),
            Option.empty(),
            Option.empty());
    logs.vouchFor(index);

    StructType partitions = index.partitionSchema();
    Option<StructType> data =
        schema.isDefined()
            ? Option.apply(Columns.without(schema.get(), List.of(partitions.fieldNames()), session))
            : format.inferSchema(session, withoutPath(load), index.allFiles());
    if (data.isEmpty()) {
      throw Errors.rethrow(QueryCompilationErrors.dataSchemaNotSpecifiedError(format.toString()));
    }
    StructType columns = data.get().asNullable();
    var resolver = session.sessionState().conf().resolver();
    SchemaUtils.checkSchemaColumnNameDuplication(columns, resolver);
    SchemaUtils.checkSchemaColumnNameDuplication(partitions, resolver);
    DataSources.verifySchema(format, columns, /* readOnly= */ true);
    return LogicalRelation$.MODULE$.apply(
        new HadoopFsRelation(index, partitions, columns, Option.empty(), format, options, session),
        /* isStreaming= */ false);
  }

  private static CaseInsensitiveMap<String> withoutPath(Load load) {
    Options options = SparkOptions.all(load.options()).without("path");
    return CaseInsensitiveMap$.MODULE$.apply(Scala.map(options.asMap()));
  }
}
