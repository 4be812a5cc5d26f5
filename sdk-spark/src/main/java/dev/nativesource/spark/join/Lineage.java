package dev.nativesource.spark.join;

import dev.nativesource.spark.version.PassThroughPlan;
import dev.nativesource.spark.version.Scala;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;
import org.apache.spark.sql.execution.aggregate.ObjectHashAggregateExec;
import org.apache.spark.sql.execution.aggregate.SortAggregateExec;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.joins.BaseJoinExec;

/** Follows a field down through the operators that commute with a filter on it. */
final class Lineage {
  private Lineage() {}

  /**
   * Returns the field of a child that a node's field comes from, provided that to drop the child's
   * rows with some value drops only the node's rows with that value, and changes no other.
   */
  static Optional<Field> below(SparkPlan node, int child, Field field) {
    if (!isDeterministic(node)) {
      return Optional.empty();
    } else if (node instanceof ProjectExec project) {
      return field.before(project.projectList());
    } else if (node instanceof HashAggregateExec
        || node instanceof ObjectHashAggregateExec
        || node instanceof SortAggregateExec) {
      var aggregate = (BaseAggregateExec) node;
      return field
          .before(aggregate.resultExpressions())
          .flatMap(group -> group.before(aggregate.groupingExpressions()));
    } else if (node instanceof UnionExec) {
      List<Attribute> columns = Scala.asJava(node.children().apply(child).output());
      // The fields of a union's structs go by position, and may have other names in each child.
      return field.path().isEmpty() ? Field.of(columns.get(field.indexIn(node))) : Optional.empty();
    } else if (node instanceof BaseJoinExec join) {
      var side = new Side(join, child);
      return Optional.of(field).filter(it -> side.commutes() && it.indexIn(side.plan()) >= 0);
    }
    return Optional.of(field).filter(unused -> child == 0 && keepsRowsApart(node));
  }

  static boolean isDeterministic(SparkPlan node) {
    return node.expressions().forall(Expression::deterministic);
  }

  private static boolean keepsRowsApart(SparkPlan node) {
    return node instanceof FilterExec
        || node instanceof SortExec
        || node instanceof PassThroughPlan
        || node instanceof BroadcastExchangeExec
        || (node instanceof ShuffleExchangeExec shuffle
            && shuffle.outputPartitioning() instanceof HashPartitioning);
  }
}
