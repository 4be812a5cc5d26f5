package dev.nativesource.flink;

import static dev.nativesource.flink.Cluster.update;
import static dev.nativesource.flink.Samples.ddl;
import static dev.nativesource.flink.Samples.ids;
import static dev.nativesource.flink.Samples.jsonl;
import static dev.nativesource.flink.Samples.range;
import static dev.nativesource.flink.Samples.unpublished;
import static dev.nativesource.flink.SteeredJob.CHECKPOINTS;
import static org.apache.flink.api.common.eventtime.WatermarkStrategy.noWatermarks;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.NativeSource;
import dev.nativesource.flink.Controls.Mishap;
import dev.nativesource.flink.sink.NativeFlinkSink;
import dev.nativesource.flink.source.NativeFlinkSource;
import dev.nativesource.testlibrary.Commands;
import dev.nativesource.testlibrary.Rows;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.write.WriteMode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.arrow.memory.RootAllocator;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.blob.BlobStoreService;
import org.apache.flink.runtime.blob.BlobUtils;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A job without checkpoints writes its rows once, or is refused. */
class NoCheckpointsTest {
  private static final int ROWS = 100;
  private static final String MODE = "execution.runtime-mode";

  private final NativeFlinkSource scan = NativeFlinkSource.of(range(ROWS, 2));

  @TempDir Path out;
  @TempDir Path elsewhere;

  private NativeTable table(String source) {
    return Samples.table(source, Map.of("path", out.toString()));
  }

  private NativeFlinkSink sink(NativeTable table) {
    return new NativeFlinkSink(table, scan.rowType(), WriteMode.APPEND);
  }

  private int rowsIn(NativeTable table) throws IOException {
    if (table.source().equals("cpp_jsonl")) {
      return ids(out).size();
    }
    if (Stream.of(out.toFile().list()).noneMatch(name -> name.endsWith(".parquet"))) {
      return 0;
    }
    try (NativeSource source = table.open();
        var allocator = new RootAllocator()) {
      return Rows.drain(source.scan().read(allocator)).size();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "streaming,cpp_jsonl",
    "batch,cpp_jsonl",
    "automatic,cpp_jsonl",
    "streaming,native_parquet",
    "batch,native_parquet"
  })
  void aJobThatLosesItsJobManagerAfterItsCommitAddsNoRows(String mode, String source)
      throws Exception {
    NativeTable table = table(source);
    JobID id;
    // The steered pipeline keeps the job from ending.
    try (var job =
        new SteeredJob(
            scan,
            sink(jsonl(elsewhere)),
            Map.of(MODE, mode),
            free -> free.fromSource(scan, noWatermarks(), "free").sinkTo(sink(table)))) {
      id = job.id();
      // Two writers, and then the task that commits.
      job.awaitFinished(3);
      assertThat(rowsIn(table)).isEqualTo(ROWS);
      job.loseItsJobManager();
      job.finish();
    }
    assertThat(rowsIn(table)).isEqualTo(ROWS);
    assertThat(ids(elsewhere)).hasSize(ROWS);
    if (mode.equals("streaming")) {
      assertThat(unpublished(out)).isEmpty();
    }
    assertFlinkRemovesTheRecordOf(id);
  }

  private static void assertFlinkRemovesTheRecordOf(JobID job) throws IOException {
    Configuration settings = Configuration.fromMap(Cluster.HIGH_AVAILABILITY);
    try (BlobStoreService blobs = BlobUtils.createBlobStoreFromConfig(settings)) {
      blobs.deleteAll(job);
    }
    try (Stream<Path> files = Files.walk(Path.of("target"))) {
      assertThat(files).noneMatch(file -> file.toString().contains(job.toString()));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"streaming", "batch", "without HA"})
  void aLibraryWithoutEpochsGetsOneCommitWhenTheJobRestartsAfterIt(String mode) throws Exception {
    Script script = new Script().option("capabilities", 3).on("write", "discard");
    Map<String, String> settings = mode.contains("HA") ? Cluster.ADAPTIVE : Map.of(MODE, mode);
    try (var job = new SteeredJob(scan, Samples.scripted(script), settings)) {
      job.arm(Mishap.AFTER_COMMIT);
      job.finish();
    }
    assertThat(script.ledger().steps()).containsOnlyOnce("commit");
  }

  @Test
  void norDoesItGetAnotherAfterOneThatFailed() {
    Script script =
        new Script()
            .option("capabilities", 3)
            .on("write", "discard")
            .on("commit", Commands.fail("no answer"));
    assertThatThrownBy(
            () -> {
              try (var job = new SteeredJob(scan, Samples.scripted(script), Map.of())) {
                job.finish();
              }
            })
        .rootCause()
        .hasMessageContaining("cannot tell whether that commit went through");
    assertThat(script.ledger().steps()).containsOnlyOnce("commit");
  }

  @Test
  void aSavepointIsDeclinedAndTheJobGoesOn() throws Exception {
    try (var job = new SteeredJob(scan, jsonl(out), Map.of())) {
      job.emit(10, 10);
      assertThatThrownBy(() -> job.savepoint(elsewhere))
          .hasStackTraceContaining("Set execution.checkpointing.interval");
      job.finish();
      assertThat(job.attempt()).isZero();
    }
    assertThat(ids(out)).hasSize(ROWS).doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @ValueSource(strings = {"streaming", "automatic"})
  void anUnboundedDataStreamIsRefused(String mode) {
    StreamExecutionEnvironment environment = Cluster.environment(Map.of(MODE, mode));
    environment
        .fromSource(scan, noWatermarks(), "scan")
        .union(environment.fromSource(scan.stream(Duration.ofSeconds(1)), noWatermarks(), "ticks"))
        .sinkTo(sink(jsonl(out)));
    assertThatThrownBy(environment::getStreamGraph)
        .hasMessageEndingWith("ticks has no end. Set execution.checkpointing.interval");
  }

  @Test
  void anUnboundedInsertIsRefusedAndOneOfValuesIsNot() throws Exception {
    TableEnvironment tables = Cluster.tables(Map.of());
    tables.executeSql(ddl("ticks", "id BIGINT", range(3, 1), "'scan.poll-interval' = '1 s'"));
    tables.executeSql(ddl("copied", "id BIGINT", jsonl(out)));
    assertThatThrownBy(() -> tables.executeSql("INSERT INTO copied SELECT id FROM ticks"))
        .hasStackTraceContaining("has no end. Set execution.checkpointing.interval");
    update(tables, "INSERT INTO copied VALUES (1), (2)");
    assertThat(ids(out)).containsExactly(1L, 2L);
  }

  @Test
  void aBoundedJobThatWouldTakeNoLastCheckpointIsRefused() {
    String last = "execution.checkpointing.checkpoints-after-tasks-finish";
    Map<String, String> settings = new HashMap<>(CHECKPOINTS);
    settings.put(last, "false");
    assertThatThrownBy(() -> new SteeredJob(scan, jsonl(out), settings))
        .hasMessageEndingWith("Set %s to true", last);
  }
}
