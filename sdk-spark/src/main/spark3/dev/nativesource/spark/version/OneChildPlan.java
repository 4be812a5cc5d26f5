package dev.nativesource.spark.version;

import java.io.Serial;
import java.util.List;
import org.apache.spark.sql.execution.SparkPlan;
import scala.Option;
import scala.collection.IndexedSeq;
import scala.collection.Seq;

/** A node that passes on what its one child gives. */
public abstract class OneChildPlan extends SparkPlan {
  @Serial private static final long serialVersionUID = 1;

  public abstract SparkPlan child();

  public abstract SparkPlan withNewChildInternal(SparkPlan child);

  @Override
  public Seq<SparkPlan> children() {
    return Scala.seq(List.of(child()));
  }

  @Override
  public SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> children) {
    return withNewChildInternal(children.head());
  }

  @Override
  public Option<Seq<String>> vectorTypes() {
    return child().vectorTypes();
  }
}
