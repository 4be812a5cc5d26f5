package dev.nativesource.spark.file;

import dev.nativesource.spark.version.Scala;
import dev.nativesource.spark.version.Since;
import dev.nativesource.spark.version.WriteStep;
import java.io.Serial;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Optional;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.internal.io.SparkHadoopWriterUtils;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.WriteFilesExec;
import org.apache.spark.sql.execution.datasources.WriteFilesSpec;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Takes the place of Spark's per-task step when that would make rows out of batches. The command
 * above it stays, so Spark sets up and commits the job once, as it does for any format.
 */
@Since("4.0")
final class NativeWriteFilesExec extends WriteStep {
  @Serial private static final long serialVersionUID = 1;

  private final SparkPlan child;

  /** Where the child has each column of the files. */
  private final List<Integer> ordinals;

  /** Spark copies a node by calling a public constructor with its product's elements. */
  public NativeWriteFilesExec(SparkPlan child, List<Integer> ordinals) {
    this.child = child;
    this.ordinals = ordinals;
  }

  /** Partitions and buckets are chosen row by row, and stay with Spark's step. */
  static Optional<SparkPlan> replacing(WriteFilesExec write) {
    if (write.partitionColumns().nonEmpty() || write.bucketSpec().isDefined()) {
      return Optional.empty();
    }
    SparkPlan input = write.child();
    List<? extends NamedExpression> columns = Scala.asJava(input.output());
    if (input instanceof ProjectExec project) {
      columns = Scala.asJava(project.projectList());
      input = project.child();
    }
    if (!(input instanceof ColumnarToRowExec rows)) {
      return Optional.empty();
    }
    var available = Scala.asJava(rows.output()).stream().map(Attribute::exprId).toList();
    List<Integer> ordinals = new ArrayList<>();
    for (NamedExpression column : columns) {
      // A projection that only picks and renames columns needs no rows.
      Object value = column instanceof Alias alias ? alias.child() : column;
      if (!(value instanceof Attribute attribute)) {
        return Optional.empty();
      }
      ordinals.add(available.indexOf(attribute.exprId()));
    }
    var replacement = new NativeWriteFilesExec(rows.child(), ordinals);
    replacement.copyTagsFrom(write);
    return Optional.of(replacement);
  }

  @Override
  @SuppressWarnings("JavaUtilDate") // Spark's method takes one.
  public RDD<WriterCommitMessage> doExecuteWrite(WriteFilesSpec spec) {
    JavaRDD<ColumnarBatch> batches = child.executeColumnar().toJavaRDD();
    if (batches.getNumPartitions() == 0) {
      // One task must leave a file with the schema.
      batches = JavaSparkContext.fromSparkContext(batches.context()).parallelize(List.of(), 1);
    }
    String jobTrackerId = SparkHadoopWriterUtils.createJobTrackerID(new Date());
    return batches
        .mapPartitions(
            new BatchWriteTask(spec.description(), spec.committer(), jobTrackerId, ordinals))
        .rdd();
  }

  @Override
  public SparkPlan child() {
    return child;
  }

  @Override
  public SparkPlan withNewChildInternal(SparkPlan newChild) {
    return new NativeWriteFilesExec(newChild, ordinals);
  }

  @Override
  public int productArity() {
    return 2;
  }

  @Override
  public Object productElement(int index) {
    return List.of(child, ordinals).get(index);
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof NativeWriteFilesExec;
  }
}
