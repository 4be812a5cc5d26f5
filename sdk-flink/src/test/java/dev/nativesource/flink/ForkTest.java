package dev.nativesource.flink;

import static dev.nativesource.flink.Samples.ids;
import static dev.nativesource.flink.Samples.jsonl;
import static dev.nativesource.flink.Samples.manifest;
import static dev.nativesource.flink.Samples.range;
import static dev.nativesource.flink.SteeredJob.CHECKPOINTS;
import static dev.nativesource.flink.SteeredJob.restoring;
import static dev.nativesource.predicate.Predicates.column;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.flink.Controls.Mishap;
import dev.nativesource.flink.sink.NativeFlinkSink;
import dev.nativesource.flink.source.NativeFlinkSource;
import dev.nativesource.write.WriteMode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Histories that fork. Restoring any point of them loses no row, and repeats only the rows that
 * were committed on the other side of the fork.
 */
class ForkTest {
  private static final int ROWS = 1_000;

  private final NativeFlinkSource scan = NativeFlinkSource.of(range(ROWS, 2));

  @TempDir Path directory;
  private Path out;

  @BeforeEach
  void chooseOutput() {
    out = directory.resolve("out");
  }

  private SteeredJob start(Map<String, String> settings) throws Exception {
    return new SteeredJob(scan, jsonl(out), settings);
  }

  private void commit(SteeredJob job, int total) throws Exception {
    job.checkpointUntil(total + " rows", () -> ids(out).size() >= total);
  }

  private void finishFrom(String savepoint) throws Exception {
    try (var job = start(restoring(savepoint, 3))) {
      job.finish();
    }
  }

  private void assertEveryIdWithRepeats(int repeats) throws IOException {
    List<Long> ids = ids(out);
    assertThat(ids.stream().distinct().count()).as("different ids").isEqualTo(ROWS);
    assertThat(ids.size() - ROWS).as("repeats").isEqualTo(repeats);
  }

  @ParameterizedTest
  @CsvSource({"task,0", "task,5", "JobManager,0", "JobManager,5"})
  void aSavepointOutlivesAFailoverToAnEarlierPoint(String failing, int checkpointed)
      throws Exception {
    String savepoint;
    try (var job = start(CHECKPOINTS)) {
      if (checkpointed > 0) {
        job.emit(checkpointed, checkpointed);
        commit(job, 2 * checkpointed);
        // Both sides of the fork then start from this checkpoint.
        failOver(job, failing);
      }
      job.emit(100, 100);
      savepoint = job.savepoint(directory);
      failOver(job, failing);
      job.emit(1, 1);
      commit(job, 2 * checkpointed + 2);
    }
    finishFrom(savepoint);
    assertEveryIdWithRepeats(2);
  }

  private static void failOver(SteeredJob job, String failing) throws Exception {
    if (failing.equals("task")) {
      job.suffer(Mishap.WHILE_READING);
    } else {
      job.loseItsJobManager();
    }
  }

  @Test
  void aJobWithoutCheckpointsRestoresASavepoint() throws Exception {
    String savepoint;
    try (var job = start(CHECKPOINTS)) {
      job.emit(100, 100);
      savepoint = job.savepoint(directory);
    }
    var sink = new NativeFlinkSink(jsonl(out), scan.rowType(), WriteMode.APPEND);
    try (var job = new SteeredJob(scan, sink, Map.of("execution.state-recovery.path", savepoint))) {
      job.emit(1, 1);
      job.loseItsJobManager();
      job.finish();
    }
    assertEveryIdWithRepeats(0);
  }

  @Test
  void twoJobsFromOneSavepointCommitItOnceAndKeepTheirOwnRows() throws Exception {
    String first;
    try (var job = start(CHECKPOINTS)) {
      job.emit(10, 10);
      first = job.savepoint(directory);
    }
    String second;
    try (var job = start(restoring(first, 2))) {
      job.emit(100, 100);
      second = job.savepoint(directory);
    }
    try (var job = start(restoring(first, 1))) {
      job.emit(3);
      commit(job, 23);
    }
    finishFrom(second);
    assertEveryIdWithRepeats(3);
  }

  @Test
  void anOlderRetainedCheckpointRepeatsOnlyWhatCameAfterIt() throws Exception {
    Map<String, String> settings = new HashMap<>(CHECKPOINTS);
    settings.put("execution.checkpointing.dir", directory.toUri().toString());
    settings.put(
        "execution.checkpointing.externalized-checkpoint-retention", "RETAIN_ON_CANCELLATION");
    // Even if both jobs are built from one sink object.
    var sink = new NativeFlinkSink(jsonl(out), scan.rowType(), WriteMode.APPEND);
    String older;
    try (var job = new SteeredJob(scan, sink, settings)) {
      job.emit(10, 10);
      older = job.retainedCheckpoint();
      job.emit(1, 1);
      job.checkpoint();
      Cluster.await("a later commit", () -> ids(out).size() == 22);
    }
    try (var job = new SteeredJob(scan, sink, restoring(older, 2))) {
      job.finish();
    }
    assertEveryIdWithRepeats(2);
  }

  @Test
  void aSavepointWhoseFilesWereRemovedFailsTheJob() throws Exception {
    String savepoint;
    try (var job = start(CHECKPOINTS)) {
      job.emit(10, 10);
      savepoint = job.savepoint(directory);
    }
    try (Stream<Path> files = Files.list(out)) {
      Files.delete(files.filter(file -> file.toString().contains(".jsonl")).findAny().get());
    }
    assertThatThrownBy(() -> finishFrom(savepoint)).rootCause().hasMessageContaining("is missing");
  }

  @Test
  void splitsThatWerePlannedForAnotherQueryAreRefused() throws Exception {
    String savepoint;
    try (var job = start(CHECKPOINTS)) {
      job.emit(10, 10);
      savepoint = job.savepoint(directory);
    }
    Map.of(
            scan.where(column("id").lessThan(5L)), "with the filters and limit that it had",
            scan.limitEachPartition(20), "the filters [] and the limit 20 but found the filters []",
            scan.select(List.of()), "with the columns that it had")
        .forEach(
            (changed, message) ->
                assertThatThrownBy(
                        () -> {
                          try (var job =
                              new SteeredJob(changed, jsonl(out), restoring(savepoint, 2))) {
                            job.finish();
                          }
                        })
                    .rootCause()
                    .hasMessageContaining(message));
  }

  @Test
  void aJobThatIsRescaledInPlaceWritesEveryIdOnce() throws Exception {
    Map<String, String> settings = new HashMap<>(CHECKPOINTS);
    settings.putAll(Cluster.ADAPTIVE);
    try (var job = new SteeredJob(NativeFlinkSource.of(range(ROWS, 4)), jsonl(out), settings)) {
      job.emit(10, 10);
      commit(job, 20);
      job.emit(10, 10);
      job.rescale(3);
      job.emit(10, 10, 10);
      job.suffer(Mishap.BEFORE_COMMIT);
      job.emit(10, 10, 10);
      job.finish();
    }
    assertEveryIdWithRepeats(0);
  }

  @Test
  void aBranchIsSharedByAllSubtasksAndExtendsTheIdOfTheFirstJob() throws Exception {
    String savepoint;
    String first;
    try (var job = start(CHECKPOINTS)) {
      first = job.id().toString();
      job.emit(10, 10);
      commit(job, 20);
      job.suffer(Mishap.WHILE_READING);
      job.emit(10, 10);
      savepoint = job.savepoint(directory);
    }
    finishFrom(savepoint);
    assertEveryIdWithRepeats(0);
    assertThat(manifest(out).path("epochs").fieldNames())
        .toIterable()
        .hasSize(3)
        .allMatch(query -> query.startsWith("flink-" + first));
  }

  @Test
  void aJobWithoutCheckpointsFailsIfItHasOtherRowsAfterItsCommit() throws Exception {
    Controls.install().arm(Mishap.AFTER_COMMIT);
    StreamExecutionEnvironment environment = Cluster.environment(SteeredJob.RESTARTS);
    environment
        .fromSource(scan, WatermarkStrategy.noWatermarks(), "range")
        .filter(row -> row.getLong(0) < (Controls.current.isArmed() ? 3 : 5))
        .sinkTo(new SteeredJob.SteeredSink(jsonl(out), scan.rowType()));
    assertThatThrownBy(environment::execute)
        .rootCause()
        .hasMessageContaining("began to commit 3 rows, started again, and now has 5");
    assertThat(ids(out)).containsExactly(0L, 1L, 2L);
  }
}
