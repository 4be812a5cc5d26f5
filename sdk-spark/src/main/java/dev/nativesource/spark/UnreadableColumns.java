package dev.nativesource.spark;

import dev.nativesource.spark.file.NativeFileFormat;
import dev.nativesource.spark.version.CaseClasses;
import dev.nativesource.spark.version.Plans;
import dev.nativesource.spark.version.Scala;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.execution.PlanLater;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Seq;

/**
 * Fails a query that uses an {@link Unreadable} column. By the time that Spark plans a query, it
 * has pruned what is not used, and has not yet cached or run anything.
 */
final class UnreadableColumns extends SparkStrategy {
  static void inject(SparkSessionExtensions extensions) {
    extensions.injectPlannerStrategy(session -> new UnreadableColumns());
  }

  @Override
  public Seq<SparkPlan> apply(LogicalPlan plan) {
    LogicalPlan leaf = plan;
    while (leaf instanceof Project || leaf instanceof Filter) {
      leaf = leaf.children().head();
    }
    Optional<String> source = nativeSource(leaf);
    if (source.isEmpty() || !Unreadable.isIn(leaf.schema())) {
      return plans();
    }
    AttributeSet used = plan.outputSet();
    for (LogicalPlan step = plan; step.children().nonEmpty(); step = step.children().head()) {
      used = used.$plus$plus(step.references());
    }
    for (Attribute column : Scala.asJava(leaf.output())) {
      if (used.contains(column)) {
        Unreadable.refuse(
            source.get(), "read", new StructType().add(column.name(), column.dataType()));
      }
    }
    return Plans.streamScan(leaf).isPresent()
        ? plans(new PlanLater(plan.transformUp(Scala.total(UnreadableColumns::prune))))
        : plans();
  }

  private static Optional<String> nativeSource(LogicalPlan leaf) {
    if (leaf instanceof LogicalRelation table
        && table.relation() instanceof HadoopFsRelation files
        && files.fileFormat() instanceof NativeFileFormat format) {
      return Optional.of(format.shortName());
    } else if (leaf instanceof DataSourceV2ScanRelation batch) {
      return nativeSource(batch.scan());
    }
    return Plans.streamScan(leaf).flatMap(UnreadableColumns::nativeSource);
  }

  private static Optional<String> nativeSource(Scan scan) {
    return scan instanceof NativeScan ours ? Optional.of(ours.sourceName()) : Optional.empty();
  }

  /** Spark prunes no columns of a stream, whose batches lack the unreadable ones. */
  private static LogicalPlan prune(LogicalPlan node) {
    if (Plans.streamScan(node).isEmpty()) {
      return node;
    }
    var readable =
        Scala.asJava(node.output()).stream()
            .filter(column -> !Unreadable.isIn(column.dataType()))
            .toList();
    return CaseClasses.copy(node, Map.of("output", Scala.seq(readable)));
  }

  private static Seq<SparkPlan> plans(SparkPlan... plans) {
    return Scala.seq(List.of(plans));
  }
}
