package dev.nativesource.flink.sink;

import static java.util.Objects.requireNonNull;

import dev.nativesource.flink.StateSerializer;
import org.apache.flink.api.connector.sink2.WriterInitContext;

/**
 * A writer's state: the id of the job that began its history.
 *
 * <p>That history forks at every start of the writers. Flink goes back to a checkpoint, or to the
 * beginning, and cuts the rows into other epochs, while a savepoint may still hold the old ones. In
 * one query the library would take those for replays. So each start writes to a branch, which is a
 * query of its own, and a pending epoch is committed to the branch that wrote it.
 */
public record WriterState(String id) {
  static final StateSerializer<WriterState> SERIALIZER =
      new StateSerializer<>(
          "writer state",
          1,
          (lineage, out) -> StateSerializer.writeText(lineage.id, out),
          (in, version) -> new WriterState(StateSerializer.readText(in)));

  /** Begins the history of a fresh job. */
  static WriterState of(WriterInitContext context) {
    return new WriterState("flink-" + context.getJobInfo().getJobId());
  }

  /** Returns a branch's query id. Two sinks of one job differ, even if they are one object. */
  String queryId(WriterInitContext context, String branch) {
    return String.join("-", id, variable(context, "<operator_id>"), branch);
  }

  /**
   * Names this start of the writers, which fail over together. Attempts alone would not do, since a
   * new JobManager counts them from 0. It also makes a new execution graph, whose id is random.
   *
   * <p>Subtasks that the adaptive scheduler adds count from 0 too, and so have a branch beside that
   * of the others. Each is committed exactly once all the same.
   */
  static String currentBranch(WriterInitContext context) {
    String attempt = variable(context, "<task_attempt_id>");
    String graph = attempt.substring(0, attempt.indexOf('_'));
    return graph + "-" + context.getTaskInfo().getAttemptNumber();
  }

  private static String variable(WriterInitContext context, String name) {
    return requireNonNull(context.metricGroup().getAllVariables().get(name), name);
  }
}
