package dev.nativesource.spark.file;

import dev.nativesource.spark.row.KeyedRows;
import dev.nativesource.spark.version.RowKeepingPlan;
import dev.nativesource.spark.version.Scala;
import java.io.IOException;
import java.io.Serial;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Pmod;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.WriteFilesExec;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.util.TaskCompletionListener;
import scala.collection.immutable.Seq;

/**
 * The sort that brings together the rows of each partition and bucket of a write. It holds one key
 * for each file, as Spark's writer does too.
 */
final class GroupingSortExec extends RowKeepingPlan {
  @Serial private static final long serialVersionUID = 1;

  private static final String PEAK_MEMORY = "peakMemory";
  private static final String SPILL_SIZE = "spillSize";

  private final List<SortOrder> order;
  private final SparkPlan child;
  private final Map<String, SQLMetric> metrics;

  public GroupingSortExec(List<SortOrder> order, SparkPlan child) {
    this.order = order;
    this.child = child;
    metrics =
        Map.of(
            PEAK_MEMORY, SQLMetrics.createSizeMetric(sparkContext(), "peak memory", -1),
            SPILL_SIZE, SQLMetrics.createSizeMetric(sparkContext(), "spill size", -1));
  }

  /**
   * Returns the step's child in this form, unless it also sorts the rows within a file. With
   * concurrent writers Spark plans no sort, and one of the user's may leave a file's rows apart.
   */
  static Optional<SparkPlan> below(WriteFilesExec write) {
    if (!(write.child() instanceof SortExec sort)
        || sort.global()
        || write.conf().maxConcurrentOutputFileWriters() > 0) {
      return Optional.empty();
    }
    var partitions =
        Scala.asJava(write.partitionColumns()).stream().map(Attribute::exprId).toList();
    Predicate<Expression> namesFile =
        key ->
            key instanceof Attribute column
                ? partitions.contains(column.exprId())
                : write.bucketSpec().isDefined() && key instanceof Pmod;
    if (!Scala.asJava(sort.sortOrder()).stream().map(SortOrder::child).allMatch(namesFile)) {
      return Optional.empty();
    }
    var grouping = new GroupingSortExec(List.copyOf(Scala.asJava(sort.sortOrder())), sort.child());
    grouping.copyTagsFrom(sort);
    return Optional.of(grouping);
  }

  @Override
  public RDD<InternalRow> doExecute() {
    var task =
        new Task(
            order,
            List.copyOf(Scala.asJava(output())),
            longMetric(PEAK_MEMORY),
            longMetric(SPILL_SIZE));
    return child().execute().toJavaRDD().mapPartitions(task, true).rdd();
  }

  private record Task(
      List<SortOrder> order, List<Attribute> columns, SQLMetric peakMemory, SQLMetric spillSize)
      implements FlatMapFunction<Iterator<InternalRow>, InternalRow> {
    @Override
    public Iterator<InternalRow> call(Iterator<InternalRow> input) throws IOException {
      TaskContext task = TaskContext.get();
      var keys = Scala.seq(order.stream().map(SortOrder::child).toList());
      UnsafeProjection keyOf = UnsafeProjection.create(keys, Scala.seq(columns));
      var byKey = RowOrdering.create(Scala.seq(orderOfKeys()), Scala.seq(List.<Attribute>of()));
      var rows = new KeyedRows(task, columns.size(), byKey);
      TaskCompletionListener free = ended -> rows.close();
      task.addTaskCompletionListener(free);
      while (input.hasNext()) {
        var row = (UnsafeRow) input.next();
        rows.add(keyOf.apply(row), row);
      }
      peakMemory.add(rows.peakBytes());
      spillSize.add(rows.spilledBytes());
      task.taskMetrics().incPeakExecutionMemory(rows.peakBytes());
      return rows.sorted();
    }

    private List<SortOrder> orderOfKeys() {
      List<SortOrder> bound = new ArrayList<>();
      for (SortOrder key : order) {
        var value = new BoundReference(bound.size(), key.dataType(), /* nullable= */ true);
        bound.add(
            new SortOrder(
                value, key.direction(), key.nullOrdering(), Scala.seq(List.<Expression>of())));
      }
      return bound;
    }
  }

  @Override
  public scala.collection.immutable.Map<String, SQLMetric> metrics() {
    return Scala.map(metrics);
  }

  @Override
  public SparkPlan child() {
    return child;
  }

  @Override
  protected SparkPlan withInputs(List<SparkPlan> inputs) {
    return new GroupingSortExec(order, inputs.get(0));
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return Scala.seq(order);
  }

  @Override
  protected List<Object> arguments() {
    return List.of(order, child);
  }
}
