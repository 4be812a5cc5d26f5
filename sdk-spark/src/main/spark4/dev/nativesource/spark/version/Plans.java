package dev.nativesource.spark.version;

import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.AlterColumns;
import org.apache.spark.sql.catalyst.plans.logical.AlterTableClusterBy;
import org.apache.spark.sql.catalyst.plans.logical.AlterTableCommand;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedDataSource;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.datasources.v2.StreamingDataSourceV2ScanRelation;
import scala.Function1;

/** The nodes of plans, and the places for rules, that differ between 3.5 and 4.x. */
public final class Plans {
  private Plans() {}

  /** Returns whether rules see the paths of a query before Spark lists them. */
  public static boolean showPaths() {
    return true;
  }

  /** Returns whether Spark normalizes every plan that it compares with those of its cache. */
  public static boolean normalizeForCache() {
    return true;
  }

  /** Adds a rule that runs once, before Spark resolves relations. */
  public static void injectEarliest(
      SparkSessionExtensions extensions, Function1<SparkSession, Rule<LogicalPlan>> rule) {
    extensions.injectHintResolutionRule(rule);
  }

  public static Optional<Load> load(LogicalPlan node) {
    return node instanceof UnresolvedDataSource load
        ? Optional.of(
            new Load(
                load.format(),
                load.userSpecifiedSchema(),
                load.options(),
                load.isStreaming(),
                Scala.asJava(load.paths())))
        : Optional.empty();
  }

  /** Returns the scan of a stream of Data Source V2. */
  public static Optional<Scan> streamScan(LogicalPlan node) {
    return node instanceof StreamingDataSourceV2ScanRelation stream
        ? Optional.of(stream.scan())
        : Optional.empty();
  }

  public static boolean isOfStream(FileSourceScanExec scan) {
    return scan.stream().isDefined();
  }

  public static boolean clusters(AlterTableCommand alter) {
    return alter instanceof AlterTableClusterBy;
  }

  public static boolean retypesOrMovesColumn(AlterTableCommand alter) {
    return alter instanceof AlterColumns columns
        && columns
            .specs()
            .exists(change -> change.newDataType().isDefined() || change.newPosition().isDefined());
  }
}
