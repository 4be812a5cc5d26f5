package dev.nativesource.spark;

import dev.nativesource.spark.version.Scala;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.Dependency;
import org.apache.spark.FutureAction;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.datasources.v2.V2TableWriteExec;
import scala.concurrent.duration.Duration;

/**
 * Runs the shuffles before a write, so that no writer is open while they run or when they fail.
 *
 * <p>Adaptive execution does this itself, but it can be off, and stateful streaming queries lack
 * it. The write's own job then finds these stages done, and skips them.
 */
final class UpstreamShuffles {
  private UpstreamShuffles() {}

  /** Waits for the shuffles of the write that the calling thread executes. */
  static void await(SparkContext context) {
    String id = context.getLocalProperty(SQLExecution.EXECUTION_ID_KEY());
    QueryExecution execution =
        id == null ? null : SQLExecution.getQueryExecution(Long.parseLong(id));
    if (execution == null || !(execution.executedPlan() instanceof V2TableWriteExec write)) {
      return;
    }
    List<FutureAction<?>> jobs = new ArrayList<>();
    try {
      // A plan builds its RDD once, so this is the one that Spark is about to write.
      for (ShuffleDependency<?, ?, ?> shuffle : unfinished(write.query().execute(), context)) {
        jobs.add(context.submitMapStage(shuffle));
      }
      for (FutureAction<?> job : jobs) {
        job.result(Duration.Inf(), null);
      }
    } catch (Exception e) {
      jobs.forEach(FutureAction::cancel);
      throw Errors.rethrow(e);
    }
  }

  /** Finds the nearest shuffles. The scheduler runs those before them. */
  private static List<ShuffleDependency<?, ?, ?>> unfinished(RDD<?> rows, SparkContext context) {
    var tracker = (MapOutputTrackerMaster) context.env().mapOutputTracker();
    List<ShuffleDependency<?, ?, ?>> shuffles = new ArrayList<>();
    Set<Integer> seen = new HashSet<>();
    Deque<RDD<?>> waiting = new ArrayDeque<>(List.of(rows));
    while (!waiting.isEmpty()) {
      for (Dependency<?> dependency : Scala.asJava(waiting.pop().dependencies())) {
        RDD<?> parent = dependency.rdd();
        if (dependency instanceof ShuffleDependency<?, ?, ?> shuffle) {
          if (tracker.getNumAvailableOutputs(shuffle.shuffleId()) < parent.getNumPartitions()) {
            shuffles.add(shuffle);
          }
        } else if (seen.add(parent.id())) {
          waiting.push(parent);
        }
      }
    }
    return shuffles.stream().distinct().toList();
  }
}
