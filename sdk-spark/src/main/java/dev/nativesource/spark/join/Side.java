package dev.nativesource.spark.join;

import dev.nativesource.spark.version.Scala;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.optimizer.BuildLeft$;
import org.apache.spark.sql.catalyst.plans.ExistenceJoin;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;

/** One input of a join: 0 is the left, and 1 the right. */
record Side(BaseJoinExec join, int index) {
  static Side build(BroadcastHashJoinExec join) {
    return new Side(join, join.buildSide() instanceof BuildLeft$ ? 0 : 1);
  }

  /** Returns whether this is the side that a broadcast hash join makes its table of. */
  boolean isBuilt() {
    return join instanceof BroadcastHashJoinExec hash && build(hash).index == index;
  }

  Side other() {
    return new Side(join, 1 - index);
  }

  SparkPlan plan() {
    return index == 0 ? join.left() : join.right();
  }

  /** Spark has made each null-safe key into two expressions, of which neither is a column. */
  List<Expression> keys() {
    return Scala.asJava(index == 0 ? join.leftKeys() : join.rightKeys());
  }

  /** Returns whether to drop a row of this side drops only the results that are made from it. */
  boolean commutes() {
    JoinType type = join.joinType();
    if (type instanceof InnerLike) {
      return true;
    }
    return index == 1
        ? type instanceof RightOuter$
        : type instanceof LeftOuter$
            || type instanceof LeftSemi$
            || type instanceof LeftAnti$
            || type instanceof ExistenceJoin;
  }

  /** Returns whether a row of this side counts for nothing if the other has none with its keys. */
  boolean needsMatch() {
    boolean nullAware = join instanceof BroadcastHashJoinExec hash && hash.isNullAwareAntiJoin();
    return !nullAware
        && Lineage.isDeterministic((SparkPlan) join)
        && (other().commutes() || join.joinType() instanceof LeftSemi$);
  }
}
