package dev.nativesource.spark;

import dev.nativesource.spark.version.Scala;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.KnownNotNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * Keeps {@code count(DISTINCT 1)} from a native table. Spark would offer it as {@code count(*)},
 * which no source can tell from the real one, and then add up the distinct partial counts.
 */
final class DistinctConstants extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return plan.transformUp(
        Scala.total(
            node ->
                node instanceof Aggregate && node.exists(DistinctConstants::isNative)
                    ? node.transformExpressionsUp(Scala.total(DistinctConstants::disguise))
                    : node));
  }

  private static boolean isNative(LogicalPlan node) {
    return node instanceof DataSourceV2Relation leaf
        && (leaf.table() instanceof NativeTable || leaf.table() instanceof LocatedTable);
  }

  private static Expression disguise(Expression expression) {
    if (expression instanceof AggregateExpression call
        && call.isDistinct()
        && call.filter().isEmpty()
        && call.aggregateFunction() instanceof Count count
        && count.children().size() == 1
        && count.children().head() instanceof Literal constant
        && !constant.nullable()) {
      return withChild(call, withChild(count, new KnownNotNull(constant)));
    }
    return expression;
  }

  private static Expression withChild(Expression parent, Expression child) {
    return parent.withNewChildren(Scala.seq(List.of(child)));
  }
}
