package dev.nativesource.spark.version;

import java.io.Serial;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import scala.collection.immutable.Seq;

/** A node that gives its child's rows, each in the partition that it came in. */
public abstract class RowKeepingPlan extends JavaPlan {
  @Serial private static final long serialVersionUID = 1;

  /** Spark copies a node by calling a public constructor with these. */
  protected abstract List<Object> arguments();

  @Override
  public Seq<Attribute> output() {
    return child().output().toList();
  }

  @Override
  public Partitioning outputPartitioning() {
    return child().outputPartitioning();
  }

  @Override
  public int productArity() {
    return arguments().size();
  }

  @Override
  public Object productElement(int index) {
    return arguments().get(index);
  }

  @Override
  public boolean canEqual(Object other) {
    return getClass().isInstance(other);
  }
}
