package dev.nativesource.spark.version;

import java.io.Serial;
import java.util.List;
import org.apache.spark.sql.execution.SparkPlan;
import scala.Option;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** A node with the columns of its first child, which takes Java's lists in place of Scala's. */
public abstract class JavaPlan extends SparkPlan {
  @Serial private static final long serialVersionUID = 1;

  public abstract SparkPlan child();

  protected List<SparkPlan> inputs() {
    return List.of(child());
  }

  protected abstract SparkPlan withInputs(List<SparkPlan> inputs);

  @Override
  public Seq<SparkPlan> children() {
    return Scala.seq(inputs());
  }

  @Override
  public SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> children) {
    return withInputs(Scala.asJava(children));
  }

  @Override
  public Option<Seq<String>> vectorTypes() {
    return child().vectorTypes();
  }
}
