package dev.nativesource.spark.version;

import java.io.Serial;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.ColumnarToRowTransition;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.WriteFilesExecBase;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * A per-task step of a file write. As a transition, it keeps Spark from putting another one between
 * it and its child.
 */
public abstract class WriteStep extends SparkPlan
    implements WriteFilesExecBase, ColumnarToRowTransition {
  @Serial private static final long serialVersionUID = 1;

  public static boolean isPossible() {
    return true;
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return WriteFilesExecBase.super.doExecute();
  }

  @Override
  public Seq<Attribute> output() {
    return Scala.seq(List.of());
  }

  @Override
  public Seq<SparkPlan> children() {
    return Scala.seq(List.of(child()));
  }

  @Override
  public SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> children) {
    return withNewChildInternal(children.head());
  }
}
