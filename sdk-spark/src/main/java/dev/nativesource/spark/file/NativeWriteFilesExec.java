package dev.nativesource.spark.file;

import dev.nativesource.spark.version.Scala;
import dev.nativesource.spark.version.Since;
import dev.nativesource.spark.version.WriteStep;
import java.io.Serial;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.FlatMapFunction;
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
import org.apache.spark.sql.types.StructType;

/**
 * Takes the place of Spark's per-task step when that would make rows out of batches, or copy each
 * row. The command above it stays, so Spark sets up and commits the job once, as it does for any
 * format.
 */
@Since("4.0")
final class NativeWriteFilesExec extends WriteStep {
  @Serial private static final long serialVersionUID = 1;

  private final SparkPlan child;

  /** Where the child's batches have each column of the files. Empty if it gives rows. */
  private final List<Integer> ordinals;

  /** Spark copies a node by calling a public constructor with its product's elements. */
  public NativeWriteFilesExec(SparkPlan child, List<Integer> ordinals) {
    this.child = child;
    this.ordinals = ordinals;
  }

  static Optional<SparkPlan> replacing(WriteFilesExec write, boolean standsIn) {
    boolean isKeyed = write.partitionColumns().nonEmpty() || write.bucketSpec().isDefined();
    if (!isKeyed && standsIn && forbidsNulls(write.child().schema())) {
      return Optional.empty();
    }
    Optional<SparkPlan> step = isKeyed ? forSortedRows(write) : forBatches(write);
    step.ifPresent(it -> it.copyTagsFrom(write));
    return step;
  }

  private static Optional<SparkPlan> forSortedRows(WriteFilesExec write) {
    SparkPlan input = write.child();
    return input instanceof GroupingSortExec
            && KeyedWriteTask.suits(
                Scala.asJava(input.output()), Scala.asJava(write.partitionColumns()))
        ? Optional.of(new NativeWriteFilesExec(input, List.of()))
        : Optional.empty();
  }

  private static Optional<SparkPlan> forBatches(WriteFilesExec write) {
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
    return Optional.of(new NativeWriteFilesExec(rows.child(), ordinals));
  }

  /**
   * Where a batch has a null that its schema forbids, Spark's rows have whatever lies beneath it. A
   * stand-in must write that too.
   */
  private static boolean forbidsNulls(StructType schema) {
    return !schema.equals(schema.asNullable());
  }

  @Override
  public RDD<WriterCommitMessage> doExecuteWrite(WriteFilesSpec spec) {
    WriteJob write = WriteJob.of(spec);
    return child instanceof GroupingSortExec
        ? run(child.execute().toJavaRDD(), new KeyedWriteTask(write))
        : run(child.executeColumnar().toJavaRDD(), new BatchWriteTask(write, ordinals));
  }

  private static <T> RDD<WriterCommitMessage> run(
      JavaRDD<T> input, FlatMapFunction<Iterator<T>, WriterCommitMessage> task) {
    // One task must leave a file with the schema.
    JavaRDD<T> parts =
        input.getNumPartitions() > 0
            ? input
            : JavaSparkContext.fromSparkContext(input.context()).parallelize(List.of(), 1);
    return parts.mapPartitions(task).rdd();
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
