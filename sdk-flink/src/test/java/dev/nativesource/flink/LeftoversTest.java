package dev.nativesource.flink;

import static dev.nativesource.flink.Cluster.await;
import static dev.nativesource.flink.Samples.ids;
import static dev.nativesource.flink.Samples.jsonl;
import static dev.nativesource.flink.Samples.range;
import static dev.nativesource.flink.Samples.unpublished;
import static dev.nativesource.flink.SteeredJob.CHECKPOINTS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.flink.Controls.Mishap;
import dev.nativesource.flink.source.NativeFlinkSource;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A job that ends early removes the rows that no checkpoint can hold, and no others. */
class LeftoversTest {
  /** Each partition has more rows than a writer collects before it opens a file. */
  private static final int PARTITION_ROWS = 10_000;

  private final NativeFlinkSource scan = NativeFlinkSource.of(range(2 * PARTITION_ROWS, 2));

  @TempDir Path out;
  @TempDir Path savepoints;

  @ParameterizedTest
  @CsvSource({
    "streaming,cpp_jsonl",
    "batch,cpp_jsonl",
    "streaming,native_parquet",
    "batch,native_parquet"
  })
  void aCancelledJobWithoutCheckpointsLeavesNothing(String mode, String source) throws Exception {
    NativeTable table = Samples.table(source, Map.of("path", out.toString()));
    try (var job = new SteeredJob(scan, table, Map.of("execution.runtime-mode", mode))) {
      job.emit(9_000, 9_000);
      job.exhaust(0);
      job.awaitFinished(1);
      job.awaitDeliveries(mode.equals("batch") ? 0 : 1);
      assertThat(unpublished(out)).isNotEmpty();
    }
    await("the last abort", () -> unpublished(out).isEmpty());
  }

  @Test
  void aCancelledJobLeavesOnlyWhatItsSavepointHolds() throws Exception {
    String savepoint;
    List<String> held;
    try (var job = new SteeredJob(scan, jsonl(out), CHECKPOINTS)) {
      job.emit(10, 10);
      savepoint = job.savepoint(savepoints);
      held = unpublished(out);
      job.emit(0, 9_000);
      job.exhaust(0);
      job.awaitDeliveries(3);
      await("two more parts", () -> unpublished(out).size() == held.size() + 2);
    }
    assertThat(unpublished(out)).hasSize(2).containsExactlyInAnyOrderElementsOf(held);
    try (var job = new SteeredJob(scan, jsonl(out), SteeredJob.restoring(savepoint, 2))) {
      job.finish();
    }
    assertThat(ids(out)).hasSize(2 * PARTITION_ROWS);
    assertThat(unpublished(out)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFailoverLeavesNothing(boolean hasCheckpoints) throws Exception {
    try (var job = new SteeredJob(scan, jsonl(out), hasCheckpoints ? CHECKPOINTS : Map.of())) {
      job.emit(9_000, 9_000);
      job.exhaust(0);
      job.awaitDeliveries(1);
      job.suffer(Mishap.WHILE_READING);
      assertThat(job.attempt()).isOne();
      job.finish();
    }
    assertThat(ids(out)).hasSize(2 * PARTITION_ROWS);
    assertThat(unpublished(out)).isEmpty();
  }
}
