package dev.nativesource.spark.join;

import java.util.function.Predicate;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.BaseJoinExec;

/** Puts a {@link JoinKeysExec} above each scan that a join's keys can filter. */
public final class JoinKeyRule extends Rule<SparkPlan> {
  private final SparkSession session;
  private final Predicate<SparkSession> enabled;
  private final boolean adaptive;

  private JoinKeyRule(SparkSession session, Predicate<SparkSession> enabled, boolean adaptive) {
    this.session = session;
    this.enabled = enabled;
    this.adaptive = adaptive;
  }

  /**
   * An adaptive plan gets the first rule whenever it is planned again. The second gets any other
   * plan, and each stage as it starts, when even a broadcast that cannot be copied is at hand.
   */
  public static void inject(SparkSessionExtensions extensions, Predicate<SparkSession> enabled) {
    extensions.injectQueryStagePrepRule(
        session -> new JoinKeyRule(session, enabled, /* adaptive= */ true));
    extensions.injectColumnar(
        session ->
            new ColumnarRule() {
              @Override
              public Rule<SparkPlan> preColumnarTransitions() {
                return new JoinKeyRule(session, enabled, /* adaptive= */ false);
              }
            });
  }

  @Override
  public SparkPlan apply(SparkPlan plan) {
    return plan.exists(BaseJoinExec.class::isInstance)
            && plan.exists(JoinKeyRule::isNativeScan)
            && !plan.exists(JoinKeyRule::isStreaming)
            && session.sessionState().conf().exchangeReuseEnabled()
            && enabled.test(session)
        ? new KeyRouter(plan, adaptive).route()
        : plan;
  }

  /**
   * A stream's progress reports count the rows of its plan's leaves, and match these by position.
   */
  private static boolean isStreaming(SparkPlan node) {
    return node.logicalLink().exists(LogicalPlan::isStreaming);
  }

  private static boolean isNativeScan(SparkPlan node) {
    return node instanceof FileSourceScanExec scan
        && scan.relation().fileFormat() instanceof KeyTaker;
  }
}
