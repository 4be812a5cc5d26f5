package dev.nativesource.spark.file;

import dev.nativesource.spark.version.CaseClasses;
import dev.nativesource.spark.version.Scala;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.SchemaPruning;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.types.StructType;

/**
 * Leaves out the fields of structs that a query does not read. Spark's rule does that only for the
 * classes of its Parquet and ORC formats, so a native format passes for one while that rule runs.
 */
final class NestedPruning extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!plan.exists(NestedPruning::readsNativeStructs)) {
      return plan;
    }
    LogicalPlan disguised =
        replace(plan, format -> format instanceof NativeFileFormat ? new StandIn(format) : format);
    return replace(
        SchemaPruning.apply(disguised),
        format -> format instanceof StandIn standIn ? standIn.original : format);
  }

  private static boolean readsNativeStructs(LogicalPlan node) {
    return node instanceof LogicalRelation leaf
        && leaf.relation() instanceof HadoopFsRelation files
        && files.fileFormat() instanceof NativeFileFormat
        && files
            .dataSchema()
            .exists(column -> column.dataType().existsRecursively(StructType.class::isInstance));
  }

  private static LogicalPlan replace(LogicalPlan plan, UnaryOperator<FileFormat> formats) {
    return plan.transformUp(
        Scala.total(
            node -> {
              if (!(node instanceof LogicalRelation leaf
                  && leaf.relation() instanceof HadoopFsRelation files)) {
                return node;
              }
              HadoopFsRelation changed =
                  files.copy(
                      files.location(),
                      files.partitionSchema(),
                      files.dataSchema(),
                      files.bucketSpec(),
                      formats.apply(files.fileFormat()),
                      files.options(),
                      files.sparkSession());
              return CaseClasses.copy(leaf, Map.of("relation", changed));
            }));
  }

  private static final class StandIn extends ParquetFileFormat {
    final transient FileFormat original;

    StandIn(FileFormat original) {
      this.original = original;
    }
  }
}
