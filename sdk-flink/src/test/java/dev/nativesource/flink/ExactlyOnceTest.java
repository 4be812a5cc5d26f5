package dev.nativesource.flink;

import static dev.nativesource.flink.Cluster.await;
import static dev.nativesource.flink.Samples.ids;
import static dev.nativesource.flink.Samples.jsonl;
import static dev.nativesource.flink.Samples.manifest;
import static dev.nativesource.flink.Samples.range;
import static dev.nativesource.flink.SteeredJob.CHECKPOINTS;
import static dev.nativesource.flink.SteeredJob.restoring;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.flink.Controls.Mishap;
import dev.nativesource.flink.sink.NativeFlinkSink;
import dev.nativesource.flink.source.NativeFlinkSource;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.write.WriteMode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Jobs from rust_range into cpp_jsonl. */
class ExactlyOnceTest {
  /** Each of four partitions has two batches. */
  private static final int ROWS = 40_000;

  @TempDir Path directory;
  private Path out;

  @BeforeEach
  void chooseOutput() {
    out = directory.resolve("out");
  }

  private static NativeFlinkSource scan(int partitions) {
    return NativeFlinkSource.of(range(ROWS, partitions));
  }

  private static NativeFlinkSource stream(NativeTable table) {
    return NativeFlinkSource.of(table).stream(Duration.ofMillis(10));
  }

  private void assertEveryIdOnce(long end) throws IOException {
    List<Long> ids = ids(out);
    assertThat(ids.size()).as("rows").isEqualTo(end);
    assertThat(ids.equals(LongStream.range(0, end).boxed().toList())).as("the right ids").isTrue();
  }

  private void drain(SteeredJob job, long end) throws Exception {
    job.releaseAll();
    job.checkpointUntil("the last id", () -> ids(out).size() >= end);
    job.checkpoint();
  }

  @ParameterizedTest
  @EnumSource(Mishap.class)
  void aScanSurvives(Mishap mishap) throws Exception {
    try (var job = new SteeredJob(scan(4), jsonl(out), CHECKPOINTS)) {
      job.emit(100, 9_000);
      job.checkpoint();
      await("the first commit", () -> ids(out).size() == 9_100);
      job.emit(8_092, 2_000);
      job.suffer(mishap);
      job.emit(50, 50);
      job.checkpoint();
      job.finish();
    }
    assertEveryIdOnce(ROWS);
  }

  @Test
  void aFailoverBeforeTheFirstCheckpointStartsAgain() throws Exception {
    try (var job = new SteeredJob(scan(4), jsonl(out), CHECKPOINTS)) {
      job.emit(11_000, 100);
      job.suffer(Mishap.DURING_SNAPSHOT);
      assertThat(ids(out)).isEmpty();
      job.finish();
    }
    assertEveryIdOnce(ROWS);
  }

  @Test
  void anAbortedCheckpointCommitsNothingUntilTheNext() throws Exception {
    try (var job = new SteeredJob(scan(2), jsonl(out), CHECKPOINTS)) {
      job.emit(100, 100);
      job.suffer(Mishap.WHILE_STORING_STATE);
      job.emit(10, 0);
      assertThat(ids(out)).isEmpty();
      job.checkpoint();
      await("both epochs", () -> ids(out).size() == 210);
      job.finish();
    }
    assertEveryIdOnce(ROWS);
  }

  @Test
  void aStreamSurvivesFailovers() throws Exception {
    // Most ids are there at once, so the readers never run dry before the last mishap.
    var options =
        Map.of(
            "end", "" + ROWS,
            "partitions", "3",
            "rows_per_second", "" + ROWS / 4,
            "start_time", "" + (System.currentTimeMillis() - 3_000));
    NativeFlinkSource source = stream(Samples.table("rust_range", options));
    try (var job = new SteeredJob(source, jsonl(out), CHECKPOINTS)) {
      for (Mishap mishap : Mishap.values()) {
        job.emit(500, 500);
        job.suffer(mishap);
      }
      drain(job, ROWS);
    }
    assertEveryIdOnce(ROWS);
  }

  @Test
  void anIdleSubtaskDoesNotHoldUpCommits() throws Exception {
    try (var job = new SteeredJob(stream(range(ROWS, 1)), jsonl(out), CHECKPOINTS)) {
      drain(job, ROWS);
    }
    assertEveryIdOnce(ROWS);
  }

  @Test
  void aSubtaskFinishesJustAfterAFailover() throws Exception {
    try (var job = new SteeredJob(scan(2), jsonl(out), CHECKPOINTS)) {
      job.emit(ROWS / 2 - 5, 100);
      job.checkpoint();
      job.suffer(Mishap.DURING_SNAPSHOT);
      // Its last part now has the id of the failed checkpoint, and the other's a later one.
      job.emit(5, 100);
      job.exhaust(0);
      job.checkpointUntilASubtaskHasFinished();
      await("its rows", () -> ids(out).size() == ROWS / 2 + 200);
      // This checkpoint has no state for the finished subtask, which starts again all the same.
      job.checkpoint();
      job.emit(0, 100);
      job.suffer(Mishap.WHILE_READING);
      job.emit(0, 100);
      job.checkpointUntilASubtaskHasFinished();
      job.finish();
    }
    assertEveryIdOnce(ROWS);
  }

  @Test
  void aJobRescalesFromSavepoints() throws Exception {
    String savepoint;
    try (var job = new SteeredJob(scan(4), jsonl(out), CHECKPOINTS)) {
      job.emit(9_000, 100);
      savepoint = job.savepoint(directory);
    }
    try (var job = new SteeredJob(scan(4), jsonl(out), restoring(savepoint, 3))) {
      job.emit(100, 100, 100);
      savepoint = job.savepoint(directory);
    }
    try (var job = new SteeredJob(scan(4), jsonl(out), restoring(savepoint, 1))) {
      job.finish();
    }
    assertEveryIdOnce(ROWS);
  }

  @Test
  void anIdleSubtaskKeepsItsPositionInACommitAndInItsReplays() throws Exception {
    Script sink = new Script().option("capabilities", 4).on("write", "discard");
    String savepoint;
    try (var job = new SteeredJob(scan(2), Samples.scripted(sink), CHECKPOINTS)) {
      job.emit(0, 10);
      savepoint = job.savepoint(directory);
      job.checkpointUntil("the commit", () -> commits(sink).size() == 1);
    }
    try (var job = new SteeredJob(scan(2), Samples.scripted(sink), restoring(savepoint, 1))) {
      job.checkpointUntil("its replay", () -> commits(sink).size() == 2);
    }
    // The library's message is the partition and the attempt.
    assertThat(commits(sink)).containsExactly(List.of("0/0", "1/0"), List.of("0/0", "1/0"));
    assertThat(sink.ledger().texts("open_data_writer")).hasSize(2);
  }

  private static List<List<String>> commits(Script sink) {
    return sink.ledger().requests("commit", Messages.CallRequest.parser()).stream()
        .map(call -> call.getCommit().getMessagesList())
        .map(tasks -> tasks.stream().map(task -> task.getMessage().toStringUtf8()).toList())
        .toList();
  }

  /** Returns the table with another build of its library, in a new directory. */
  private NativeTable rebuilt(NativeTable table) throws IOException {
    Path library = table.discovery().require(table.source()).file();
    Path builds = Files.createDirectories(directory.resolve("builds"));
    Path copy = Files.copy(library, builds.resolve(library.getFileName()));
    Files.write(copy, new byte[1], StandardOpenOption.APPEND);
    return new NativeTable(table.source(), table.options(), List.of(builds.toString()), List.of());
  }

  @Test
  void aStreamGoesOnWithRebuiltLibraries() throws Exception {
    String savepoint;
    try (var job = new SteeredJob(stream(range(1_000, 2)), jsonl(out), CHECKPOINTS)) {
      job.emit(100, 100);
      job.checkpoint();
      job.emit(100, 100);
      savepoint = job.savepoint(directory);
    }
    NativeFlinkSource longer = stream(rebuilt(range(3_000, 2)));
    try (var job = new SteeredJob(longer, rebuilt(jsonl(out)), restoring(savepoint, 2))) {
      drain(job, 3_000);
    }
    assertEveryIdOnce(3_000);
  }

  @Test
  void goingBackToAnOldSavepointRepeatsRowsAndLosesNone() throws Exception {
    // Even if both jobs are built from one sink object.
    var sink = new NativeFlinkSink(jsonl(out), scan(2).rowType(), WriteMode.APPEND);
    String savepoint;
    try (var job = new SteeredJob(scan(2), sink, CHECKPOINTS)) {
      job.emit(10, 10);
      savepoint = job.savepoint(directory);
      job.emit(1, 1);
      job.checkpointUntil("a later commit", () -> ids(out).size() == 22);
    }
    try (var job = new SteeredJob(scan(2), sink, restoring(savepoint, 2))) {
      job.finish();
    }
    assertThat(ids(out).size()).isEqualTo(ROWS + 2);
    assertThat(ids(out).stream().distinct().count()).isEqualTo(ROWS);
  }

  @ParameterizedTest
  @CsvSource({
    "batch,WHILE_READING",
    "batch,AFTER_COMMIT",
    "streaming,WHILE_READING",
    "streaming,BEFORE_COMMIT",
    "streaming,AFTER_COMMIT"
  })
  void aJobWithoutCheckpointsCommitsOnce(String mode, Mishap mishap) throws Exception {
    try (var job = new SteeredJob(scan(4), jsonl(out), Map.of("execution.runtime-mode", mode))) {
      job.emit(11_000, 100);
      job.arm(mishap);
      job.finish();
    }
    assertEveryIdOnce(ROWS);
  }

  @Test
  void aJobWhoseOnlyCheckpointIsItsLastReplaysThatCommit() throws Exception {
    try (var job = new SteeredJob(scan(2), jsonl(out), CHECKPOINTS)) {
      job.emit(1, 1);
      job.exhaust(0);
      job.exhaust(1);
      job.arm(Mishap.AFTER_COMMIT);
      job.finish();
    }
    assertEveryIdOnce(ROWS);
  }

  @ParameterizedTest
  @ValueSource(strings = {"streaming", "batch"})
  void eachFreshJobAndEachUseOfASinkIsAQueryOfItsOwn(String mode) throws Exception {
    NativeFlinkSource source = NativeFlinkSource.of(range(3, 1));
    var sink = new NativeFlinkSink(jsonl(out), source.rowType(), WriteMode.APPEND);
    for (int job = 0; job < 2; job++) {
      StreamExecutionEnvironment environment =
          Cluster.environment(Map.of("execution.runtime-mode", mode));
      var rows = environment.fromSource(source, WatermarkStrategy.noWatermarks(), "range");
      rows.sinkTo(sink);
      rows.sinkTo(sink);
      environment.execute();
    }
    assertThat(ids(out)).containsExactly(0L, 0L, 0L, 0L, 1L, 1L, 1L, 1L, 2L, 2L, 2L, 2L);
    assertThat(manifest(out).path("epochs")).hasSize(4);
  }
}
