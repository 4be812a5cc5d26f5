package dev.nativesource.spark.file;

import dev.nativesource.spark.version.CaseClasses;
import dev.nativesource.spark.version.Members;
import dev.nativesource.spark.version.Scala;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.command.DataWritingCommandExec;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.execution.metric.SQLMetric;

/**
 * Shows the metrics of {@link Measured} formats on Spark's own nodes. Those have no hook for more
 * metrics, and a subclass would need another constructor for each release. So the map that a node
 * has made is exchanged for a larger one, and the plan stays what Spark's rules expect.
 */
public final class SqlTab {
  private SqlTab() {}

  /** Gives a native write a format of its own, as {@link CheckedIndex} does for a scan. */
  static SparkPlan measureWrite(SparkPlan plan) {
    if (!(plan instanceof DataWritingCommandExec node
        && node.cmd() instanceof InsertIntoHadoopFsRelationCommand command
        && command.fileFormat() instanceof NativeFileFormat format
        && format.metrics() == null)) {
      return plan;
    }
    var measured =
        CaseClasses.copy(
            command, Map.of("fileFormat", format.forWrite(node.session(), command.options())));
    // Listeners look at the command of the logical plan.
    Members.set(measured, "metrics", command.metrics());
    var copy = new DataWritingCommandExec(measured, node.child());
    copy.copyTagsFrom(node);
    return copy;
  }

  /**
   * Adds the metrics to the nodes of a plan. A copy of a scan has lost them, so this comes last.
   */
  public static void show(SparkPlan plan) {
    if (plan instanceof FileSourceScanExec scan) {
      extend(scan, "scanMetrics", scan.relation().fileFormat());
    } else if (plan instanceof DataWritingCommandExec node
        && node.cmd() instanceof InsertIntoHadoopFsRelationCommand command) {
      extend(command, "metrics", command.fileFormat());
    }
    Scala.asJava(plan.children()).forEach(SqlTab::show);
  }

  @SuppressWarnings("unchecked")
  private static void extend(Object node, String field, FileFormat format) {
    Accumulators added = format instanceof Measured measured ? measured.metrics() : null;
    if (added != null) {
      var own = (scala.collection.Map<String, SQLMetric>) Members.call(node, "metrics");
      Map<String, SQLMetric> all = new HashMap<>(Scala.asJava(own));
      all.putAll(added.shown());
      Members.set(node, field, Scala.map(all));
    }
  }
}
