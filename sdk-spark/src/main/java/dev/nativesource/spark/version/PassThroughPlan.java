package dev.nativesource.spark.version;

import java.io.Serial;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.collection.immutable.Seq;

/** A node that gives the rows or batches of its first child as they are. */
public abstract class PassThroughPlan extends RowKeepingPlan {
  @Serial private static final long serialVersionUID = 1;

  @Override
  public Seq<SortOrder> outputOrdering() {
    return child().outputOrdering().toList();
  }

  @Override
  public boolean supportsColumnar() {
    return child().supportsColumnar();
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return child().execute();
  }

  @Override
  public RDD<ColumnarBatch> doExecuteColumnar() {
    return child().executeColumnar();
  }
}
