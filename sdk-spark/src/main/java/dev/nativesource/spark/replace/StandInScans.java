package dev.nativesource.spark.replace;

import dev.nativesource.spark.version.CaseClasses;
import dev.nativesource.spark.version.Scala;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.execution.datasources.v2.FileScan;
import org.apache.spark.sql.execution.datasources.v2.FileTable;

/**
 * Gives each scan of a replaced format to the library, or leaves it as it is and says why. The node
 * stays Spark's, and with it pruning, buckets, splits, metadata columns and the reuse of results.
 */
final class StandInScans extends Rule<SparkPlan> {
  private final SparkSession session;

  StandInScans(SparkSession session) {
    this.session = session;
  }

  @Override
  public SparkPlan apply(SparkPlan plan) {
    return Replacements.areAny(session.sessionState().conf()) ? rewrite(plan) : plan;
  }

  private SparkPlan rewrite(SparkPlan node) {
    if (node instanceof NoteExec note && note.isOfScan()) {
      return node;
    } else if (node instanceof FileSourceScanExec scan) {
      return StandIn.of(session, scan.relation().fileFormat())
          .map(standIn -> replace(scan, standIn))
          .orElse(node);
    } else if (node instanceof BatchScanExec scan
        && scan.scan() instanceof FileScan
        && scan.table() instanceof FileTable table) {
      return Replacements.of(table.fallbackFileFormat(), session.sessionState().conf())
          .map(entry -> leave(scan, entry.name()))
          .orElse(node);
    }
    return node.mapChildren(this::rewrite);
  }

  private static SparkPlan replace(FileSourceScanExec scan, StandIn standIn) {
    HadoopFsRelation files = scan.relation();
    StandInFormat format;
    try {
      format = new StandInFormat(standIn, files, scan.requiredSchema());
    } catch (Exception refused) {
      return NoteExec.leftToSpark(scan, StandIn.reason(refused));
    }
    var relation =
        files.copy(
            files.location(),
            files.partitionSchema(),
            files.dataSchema(),
            files.bucketSpec(),
            format,
            files.options(),
            files.sparkSession());
    FileSourceScanExec replaced = CaseClasses.copy(scan, Map.of("relation", relation));
    replaced.copyTagsFrom(scan);
    return NoteExec.replaced(replaced, standIn.name());
  }

  private static SparkPlan leave(BatchScanExec scan, String format) {
    // Spark makes sure of unsafe rows only where it sees this scan right below a projection.
    List<NamedExpression> columns = List.copyOf(Scala.asJava(scan.output()));
    SparkPlan rows = scan.supportsColumnar() ? scan : new ProjectExec(Scala.seq(columns), scan);
    return NoteExec.leftToSpark(rows, "spark.sql.sources.useV1SourceList lacks " + format);
  }
}
