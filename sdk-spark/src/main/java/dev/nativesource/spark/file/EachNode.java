package dev.nativesource.spark.file;

import dev.nativesource.spark.version.Scala;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import scala.Function1;

/** A rule of the analyzer that rewrites each node which has not been analyzed before. */
final class EachNode extends Rule<LogicalPlan> {
  private final Function1<LogicalPlan, LogicalPlan> rewrite;

  EachNode(Function1<LogicalPlan, LogicalPlan> rewrite) {
    this.rewrite = rewrite;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return plan.resolveOperators(Scala.total(rewrite));
  }
}
