package dev.nativesource.spark.replace;

import dev.nativesource.metric.Metric;
import dev.nativesource.spark.version.CaseClasses;
import dev.nativesource.spark.version.Scala;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.execution.datasources.v2.FileScan;
import org.apache.spark.sql.execution.datasources.v2.FileTable;
import org.apache.spark.sql.types.StructType;

/**
 * Gives each scan of a replaced format to the library, or leaves it as it is and says why. The node
 * stays Spark's, and with it pruning, buckets, splits, metadata columns and the reuse of results.
 */
final class StandInScans extends Rule<SparkPlan> {
  /** That a library will read some columns of a relation. */
  private record Consent(
      HadoopFsRelation files, StructType columns, StandIn standIn, List<Metric> metrics) {
    boolean covers(FileSourceScanExec scan) {
      return files.equals(scan.relation()) && columns.equals(scan.requiredSchema());
    }
  }

  /**
   * Adaptive execution plans each waiting scan again whenever a stage ends, and to find and ask the
   * library takes milliseconds. The optimized plan that has this tag belongs to one query.
   */
  private static final TreeNodeTag<Consent> CONSENT = new TreeNodeTag<>(Consent.class.getName());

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
      return rewriteScan(scan);
    } else if (node instanceof BatchScanExec scan
        && scan.scan() instanceof FileScan
        && scan.table() instanceof FileTable table) {
      return Replacements.of(table.fallbackFileFormat(), session.sessionState().conf())
          .map(entry -> leave(scan, entry.name()))
          .orElse(node);
    }
    return node.mapChildren(this::rewrite);
  }

  private SparkPlan rewriteScan(FileSourceScanExec scan) {
    Optional<LogicalPlan> logical = Scala.asJava(scan.logicalLink());
    Optional<Consent> known =
        logical
            .flatMap(plan -> Scala.asJava(plan.getTagValue(CONSENT)))
            .filter(it -> it.covers(scan));
    if (known.isPresent()) {
      return replace(scan, known.get());
    }
    Optional<StandIn> standIn = StandIn.of(session, scan.relation().fileFormat());
    if (standIn.isEmpty()) {
      return scan;
    }
    List<Metric> metrics;
    try {
      metrics = StandInFormat.check(standIn.get(), scan.relation(), scan.requiredSchema());
    } catch (Exception refused) {
      return NoteExec.leftToSpark(scan, StandIn.reason(refused));
    }
    var consent = new Consent(scan.relation(), scan.requiredSchema(), standIn.get(), metrics);
    logical.ifPresent(plan -> plan.setTagValue(CONSENT, consent));
    return replace(scan, consent);
  }

  private static SparkPlan replace(FileSourceScanExec scan, Consent consent) {
    HadoopFsRelation files = scan.relation();
    var format = new StandInFormat(consent.standIn(), files, consent.metrics());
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
    return NoteExec.replaced(replaced, consent.standIn().name());
  }

  private static SparkPlan leave(BatchScanExec scan, String format) {
    // Spark makes sure of unsafe rows only where it sees this scan right below a projection.
    List<NamedExpression> columns = List.copyOf(Scala.asJava(scan.output()));
    SparkPlan rows = scan.supportsColumnar() ? scan : new ProjectExec(Scala.seq(columns), scan);
    return NoteExec.leftToSpark(rows, "spark.sql.sources.useV1SourceList lacks " + format);
  }
}
