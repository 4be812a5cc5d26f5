package dev.nativesource.flink;

import static dev.nativesource.flink.Cluster.PATIENCE;
import static dev.nativesource.flink.Cluster.await;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.apache.flink.configuration.ExecutionOptions.RUNTIME_MODE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.flink.Controls.Mishap;
import dev.nativesource.flink.sink.NativeFlinkSink;
import dev.nativesource.flink.sink.PartCommittable;
import dev.nativesource.flink.source.NativeFlinkSource;
import dev.nativesource.write.WriteMode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.AccessExecutionVertex;
import org.apache.flink.runtime.highavailability.nonha.embedded.HaLeadershipControl;
import org.apache.flink.runtime.jobgraph.JobResourceRequirements;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.StreamMap;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.CopyableValue;

/** A job from a source into a sink that reads, checkpoints and fails only when it is told to. */
final class SteeredJob implements AutoCloseable {
  /** Checkpoints on request only. The pause also delays the first periodic one. */
  static final Map<String, String> CHECKPOINTS =
      Map.of(
          "execution.checkpointing.interval",
          "100 d",
          "execution.checkpointing.min-pause",
          "100 d");

  static final Map<String, String> RESTARTS =
      Map.of(
          "restart-strategy.type", "fixed-delay",
          "restart-strategy.fixed-delay.attempts", "10",
          "restart-strategy.fixed-delay.delay", "10 ms",
          "execution.checkpointing.tolerable-failed-checkpoints", "1000");

  private final MiniCluster cluster;
  private final Controls controls = Controls.install();
  private final boolean hasCheckpoints;
  private final JobID id;
  private final CompletableFuture<JobResult> result;

  SteeredJob(NativeFlinkSource source, NativeTable sink, Map<String, String> settings)
      throws Exception {
    this(source, new SteeredSink(sink, source.rowType()), settings);
  }

  SteeredJob(NativeFlinkSource source, NativeFlinkSink sink, Map<String, String> settings)
      throws Exception {
    this(source, sink, settings, environment -> {});
  }

  /**
   * @param more adds a pipeline that runs freely, beside the steered one
   */
  SteeredJob(
      NativeFlinkSource source,
      NativeFlinkSink sink,
      Map<String, String> settings,
      Consumer<StreamExecutionEnvironment> more)
      throws Exception {
    hasCheckpoints = settings.keySet().containsAll(CHECKPOINTS.keySet());
    cluster = Cluster.of(settings);
    Map<String, String> all = new HashMap<>(settings);
    all.putAll(RESTARTS);
    StreamExecutionEnvironment environment = Cluster.environment(all);
    environment
        .fromSource(
            new SteeredSource(source),
            WatermarkStrategy.noWatermarks(),
            "source",
            source.getProducedType())
        .uid("source")
        .map(new Meter(), source.getProducedType())
        .uid("meter")
        .sinkTo(sink)
        .uid("sink");
    more.accept(environment);
    id = environment.executeAsync().getJobID();
    result = cluster.requestJobResult(id);
  }

  static Map<String, String> restoring(String savepoint, int parallelism) {
    Map<String, String> settings = new HashMap<>(CHECKPOINTS);
    settings.put("execution.state-recovery.path", savepoint);
    settings.put("parallelism.default", "" + parallelism);
    return settings;
  }

  JobID id() {
    return id;
  }

  /** Lets the first subtasks emit this many rows each, and waits until they have. */
  void emit(long... rows) throws Exception {
    for (int subtask = 0; subtask < rows.length; subtask++) {
      controls.allowance.addAndGet(subtask, rows[subtask]);
    }
    for (int subtask = 0; subtask < rows.length; subtask++) {
      int index = subtask;
      awaitWhileRunning("rows", () -> rows[index] == 0 || controls.allowance.get(index) == 0);
    }
  }

  /** Lets one subtask run, and waits until it has no more input. */
  void exhaust(int subtask) throws Exception {
    controls.allowance.set(subtask, Long.MAX_VALUE);
    awaitWhileRunning("the end of its input", () -> controls.exhausted.contains(subtask));
  }

  void releaseAll() {
    for (int subtask = 0; subtask < Controls.SUBTASKS; subtask++) {
      controls.allowance.set(subtask, Long.MAX_VALUE);
    }
  }

  void arm(Mishap mishap) {
    controls.arm(mishap);
  }

  /** Takes checkpoints until a mishap has happened, and waits for the restart that it causes. */
  void suffer(Mishap mishap) throws Exception {
    int attempt = attempt();
    arm(mishap);
    awaitWhileRunning(
        mishap.toString(),
        () -> {
          if (mishap != Mishap.WHILE_READING && controls.isArmed()) {
            tryCheckpoint();
          }
          return !controls.isArmed();
        });
    if (mishap != Mishap.WHILE_STORING_STATE) {
      awaitWhileRunning("a restart", () -> attempts().min().orElse(0) > attempt);
    }
  }

  /** Another JobManager takes over, and goes back to the last checkpoint. */
  void loseItsJobManager() throws Exception {
    HaLeadershipControl leadership = cluster.getHaLeadershipControl().orElseThrow();
    leadership.revokeJobMasterLeadership(id).get();
    // A new JobManager does not wait for the old tasks, which could take the next allowance.
    await("the end of the old readers", () -> controls.readers.get() == 0);
    leadership.grantJobMasterLeadership(id).get();
    if (hasCheckpoints) {
      awaitEveryTask();
    }
  }

  /** It needs {@link Cluster#ADAPTIVE}. */
  void rescale(int parallelism) throws Exception {
    JobResourceRequirements.Builder wanted = JobResourceRequirements.newBuilder();
    for (var vertex : cluster.getExecutionGraph(id).get().getVerticesTopologically()) {
      int subtasks = Math.min(parallelism, vertex.getMaxParallelism());
      wanted.setParallelismForJobVertex(vertex.getJobVertexId(), subtasks, subtasks);
    }
    cluster.updateJobResourceRequirements(id, wanted.build()).get();
    awaitWhileRunning(
        "more subtasks",
        () -> tasks().anyMatch(t -> t.getParallelSubtaskIndex() == parallelism - 1));
    awaitEveryTask();
  }

  private void awaitEveryTask() throws Exception {
    awaitWhileRunning(
        "every task",
        () ->
            tasks()
                .map(AccessExecutionVertex::getExecutionState)
                .distinct()
                .toList()
                .equals(List.of(ExecutionState.RUNNING)));
  }

  int attempt() throws Exception {
    return attempts().max().orElse(0);
  }

  /** Only those of the first subtasks, since the ones that a rescale adds count from 0. */
  private IntStream attempts() throws Exception {
    return tasks()
        .filter(task -> task.getParallelSubtaskIndex() == 0)
        .mapToInt(task -> task.getCurrentExecutionAttempt().getAttemptNumber());
  }

  private Stream<? extends AccessExecutionVertex> tasks() throws Exception {
    var graph = cluster.getExecutionGraph(id).get();
    return StreamSupport.stream(graph.getAllExecutionVertices().spliterator(), false);
  }

  /** Flink declines while a task is starting or ending, and may not answer once the job ends. */
  private boolean tryCheckpoint() throws Exception {
    try {
      CompletableFuture.anyOf(cluster.triggerCheckpoint(id), result)
          .get(PATIENCE.toSeconds(), SECONDS);
      return !result.isDone();
    } catch (ExecutionException declined) {
      return false;
    }
  }

  void checkpoint() throws Exception {
    awaitWhileRunning("a checkpoint", this::tryCheckpoint);
  }

  void checkpointUntil(String what, Callable<Boolean> condition) throws Exception {
    awaitWhileRunning(what, () -> tryCheckpoint() && condition.call());
  }

  void checkpointUntilASubtaskHasFinished() throws Exception {
    checkpointUntil(
        "a finished subtask",
        () -> tasks().anyMatch(task -> task.getExecutionState() == ExecutionState.FINISHED));
  }

  /** A savepoint commits nothing, so the job that restores it has to. */
  String savepoint(Path directory) throws Exception {
    awaitEveryTask();
    return cluster
        .triggerSavepoint(id, directory.toUri().toString(), false, SavepointFormatType.CANONICAL)
        .get(PATIENCE.toSeconds(), SECONDS);
  }

  /** Waits until this many parts have left their writers and arrived. Each is two records. */
  void awaitDeliveries(int parts) throws Exception {
    awaitWhileRunning("parts", () -> Reporter.total(id, Reporter.GATHERED) >= 2L * parts);
  }

  /** Waits until this many subtasks have finished. */
  void awaitFinished(int subtasks) throws Exception {
    awaitWhileRunning(
        "finished subtasks",
        () ->
            tasks().filter(task -> task.getExecutionState() == ExecutionState.FINISHED).count()
                >= subtasks);
  }

  /** Takes a checkpoint, and returns where it is. The cluster keeps the last two. */
  String retainedCheckpoint() throws Exception {
    awaitEveryTask();
    return cluster.triggerCheckpoint(id).get(PATIENCE.toSeconds(), SECONDS);
  }

  /** Lets a bounded job run to its end. */
  void finish() throws Exception {
    releaseAll();
    await(
        "the end of the job",
        () -> {
          if (hasCheckpoints) {
            tryCheckpoint();
          }
          return result.isDone();
        });
    result.get().toJobExecutionResult(getClass().getClassLoader());
    assertThat(controls.isArmed()).as("a planned failure is still to come").isFalse();
  }

  private void awaitWhileRunning(String what, Callable<Boolean> condition) throws Exception {
    await(
        what,
        () -> {
          if (result.isDone()) {
            result.get().toJobExecutionResult(getClass().getClassLoader());
            throw new AssertionError("The job ended before " + what);
          }
          return condition.call();
        });
  }

  @Override
  public void close() {
    if (!result.isDone()) {
      cluster.cancelJob(id).join();
    }
    result.join();
  }

  /** Counts rows against the allowance, and fails in snapshots. */
  private static final class Meter extends RichMapFunction<RowData, RowData>
      implements CheckpointedFunction {
    @Override
    public RowData map(RowData row) {
      int subtask = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
      Controls.current.allowance.decrementAndGet(subtask);
      return row;
    }

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
      context
          .getOperatorStateStore()
          .getListState(new ListStateDescriptor<>("tripwire", Tripwire.class))
          .update(List.of(new Tripwire()));
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) {
      Controls.current.reach(Mishap.DURING_SNAPSHOT);
    }
  }

  /** State that can fail in the asynchronous part of a snapshot. */
  public static final class Tripwire implements CopyableValue<Tripwire> {
    @Override
    public void write(DataOutputView out) throws IOException {
      Controls.current.reach(Mishap.WHILE_STORING_STATE);
      out.writeByte(0);
    }

    @Override
    public void read(DataInputView in) throws IOException {
      in.skipBytesToRead(1);
    }

    @Override
    public int getBinaryLength() {
      return 1;
    }

    @Override
    public void copyTo(Tripwire target) {}

    @Override
    public Tripwire copy() {
      return this;
    }

    @Override
    public void copy(DataInputView in, DataOutputView out) throws IOException {
      out.write(in, 1);
    }
  }

  /** Fails at the end of its input. */
  private static final class LastWord<T> extends StreamMap<T, T> implements BoundedOneInput {
    private final Mishap mishap;

    LastWord(Mishap mishap) {
      super(value -> value);
      this.mishap = mishap;
    }

    @Override
    public void endInput() {
      Controls.current.reach(mishap);
    }
  }

  static final class SteeredSink extends NativeFlinkSink {
    SteeredSink(NativeTable table, RowType columns) {
      super(table, columns, WriteMode.APPEND);
    }

    /** A job without checkpoints commits in this topology, and not in the committer. */
    @Override
    public DataStream<CommittableMessage<PartCommittable>> addPreCommitTopology(
        DataStream<CommittableMessage<PartCommittable>> parts) {
      StreamExecutionEnvironment environment = parts.getExecutionEnvironment();
      if (environment.getCheckpointConfig().isCheckpointingEnabled()) {
        return super.addPreCommitTopology(parts);
      }
      if (environment.getConfiguration().get(RUNTIME_MODE) == RuntimeExecutionMode.STREAMING) {
        parts = parts.transform("before", parts.getType(), new LastWord<>(Mishap.BEFORE_COMMIT));
      }
      // Chained to the operator that commits, so that its failure repeats that operator.
      @SuppressWarnings("unchecked")
      var commit =
          (Transformation<CommittableMessage<PartCommittable>>)
              super.addPreCommitTopology(parts).getTransformation().getInputs().get(0);
      return new DataStream<>(environment, commit)
          .transform("after", parts.getType(), new LastWord<>(Mishap.AFTER_COMMIT))
          .setParallelism(1)
          .global();
    }

    @Override
    public Committer<PartCommittable> createCommitter(CommitterInitContext context) {
      Committer<PartCommittable> real = super.createCommitter(context);
      return new Committer<>() {
        @Override
        public void commit(Collection<CommitRequest<PartCommittable>> requests)
            throws IOException, InterruptedException {
          Controls.current.reach(Mishap.BEFORE_COMMIT);
          real.commit(requests);
          Controls.current.reach(Mishap.AFTER_COMMIT);
        }

        @Override
        public void close() throws Exception {
          real.close();
        }
      };
    }
  }
}
