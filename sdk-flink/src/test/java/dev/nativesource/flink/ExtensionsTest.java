package dev.nativesource.flink;

import static dev.nativesource.flink.Cluster.BATCH;
import static dev.nativesource.flink.Cluster.query;
import static dev.nativesource.flink.Samples.PUSHDOWN;
import static dev.nativesource.flink.Samples.ddl;
import static dev.nativesource.flink.Samples.ids;
import static dev.nativesource.flink.Samples.jsonl;
import static dev.nativesource.flink.Samples.range;
import static dev.nativesource.flink.Samples.scripted;
import static dev.nativesource.flink.SteeredJob.CHECKPOINTS;
import static dev.nativesource.internal.wire.Extensions.Extension.EXTENSION_METRICS;
import static dev.nativesource.testlibrary.Commands.reply;
import static dev.nativesource.testlibrary.Commands.replyExtensions;
import static org.apache.flink.table.api.ExplainDetail.ESTIMATED_COST;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.flink.Controls.Mishap;
import dev.nativesource.flink.source.NativeFlinkSource;
import dev.nativesource.internal.wire.Extensions.CallReplyCompanion;
import dev.nativesource.internal.wire.Extensions.MetricValues;
import dev.nativesource.testlibrary.Script;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Statistics, metrics, exact filters and admission control, each beside a version 1 library. */
class ExtensionsTest {
  private static final String ROWS_GENERATED = "rows_generated";

  private final TableEnvironment tables = Cluster.tables(BATCH);
  private final Script version1 = new Script().option("shape", "int64x16");

  @TempDir Path out;

  @Test
  void aSmallTableIsBroadcastBecauseOfItsStatistics() {
    tables.executeSql(ddl("numbers", "id BIGINT", range(1_000_000_000, 2), PUSHDOWN));
    tables.executeSql(ddl("older", "c0 BIGINT", scripted(version1)));

    assertThat(tables.explainSql("SELECT * FROM numbers WHERE id < 70", ESTIMATED_COST))
        .contains("rowcount = 70.0");
    String join = "SELECT * FROM numbers a JOIN (%s) b ON a.id = b.id";
    assertThat(tables.explainSql(join.formatted("SELECT id + 1 AS id FROM numbers WHERE id < 70")))
        .contains("isBroadcast=[true]");
    assertThat(tables.explainSql(join.formatted("SELECT c0 AS id FROM older")))
        .doesNotContain("isBroadcast=[true]");
    assertThat(version1.ledger().steps()).doesNotContain("open_reader");
    version1.ledger().assertClean();
  }

  private JobID insert(String select) throws Exception {
    tables.executeSql(ddl("copied", "id BIGINT", jsonl(out)));
    TableResult result = tables.executeSql("INSERT INTO copied " + select);
    result.await();
    return result.getJobClient().orElseThrow().getJobID();
  }

  @Test
  void anExactFilterLetsALimitReachTheLibrary() throws Exception {
    tables.executeSql(ddl("numbers", "id BIGINT", range(1_000_000, 4), PUSHDOWN));
    JobID job = insert("SELECT id FROM numbers WHERE id >= 500 LIMIT 3");
    assertThat(ids(out)).containsExactly(500L, 501L, 502L);
    assertThat(Reporter.total(job, ROWS_GENERATED)).isEqualTo(3);
  }

  @Test
  void aVersion1LibraryGetsNoLimitWithAFilterAndIsStillChecked() throws Exception {
    tables.executeSql(ddl("older", "c0 BIGINT, c1 BIGINT", scripted(version1), PUSHDOWN));
    String sql = "SELECT c0 FROM older WHERE c1 > 1000 LIMIT 2";
    assertThat(tables.explainSql(sql)).contains("limit=[2]");
    assertThat(query(tables, sql)).containsExactly(Row.of(1000L), Row.of(1001L));
    assertThat(version1.ledger().steps()).doesNotContain("push_limit", "unknown_call");
  }

  @Test
  void countersAddUpThePartitionsOfASourceAndTheEpochsOfASink() throws Exception {
    var pages = MetricValues.newBuilder().putValues("pages", 7);
    Script sink =
        new Script()
            .option("capabilities", 4)
            .on("write", "discard")
            .on("open_data_writer", replyExtensions(EXTENSION_METRICS))
            .on("unknown_call", reply(CallReplyCompanion.newBuilder().setReportMetrics(pages)))
            .on(
                "commit_data_writer",
                reply(
                    CallReplyCompanion.newBuilder().setFinalMetrics(pages.putValues("pages", 9))));
    var source = NativeFlinkSource.of(range(40_000, 4));
    try (var job = new SteeredJob(source, scripted(sink), CHECKPOINTS)) {
      for (int epoch = 1; epoch <= 2; epoch++) {
        job.emit(10, 10);
        job.checkpoint();
        assertThat(Reporter.total(job.id(), "pages")).isEqualTo(epoch * 2L * 9);
      }
      job.finish();
      assertThat(Reporter.total(job.id(), ROWS_GENERATED)).isEqualTo(40_000);
    }
  }

  @Test
  void microBatchesAreBoundedAndFollowEachOtherAtOnce() throws Exception {
    var source = NativeFlinkSource.of(range(1_000, 2)).stream(Duration.ofDays(1), 100);
    try (var job = new SteeredJob(source, jsonl(out), CHECKPOINTS)) {
      job.emit(50, 50);
      job.checkpoint();
      assertThat(Reporter.total(job.id(), ROWS_GENERATED)).isEqualTo(100);
      job.emit(70, 70);
      job.suffer(Mishap.BEFORE_COMMIT);
      job.releaseAll();
      job.checkpointUntil("the last id", () -> ids(out).size() >= 1_000);
    }
    assertThat(ids(out)).isEqualTo(LongStream.range(0, 1_000).boxed().toList());
  }

  @Test
  void theBoundNeedsAStreamWithAdmissionControl() {
    TableEnvironment streams = Cluster.tables(Map.of());
    NativeTable older = scripted(version1.option("capabilities", 2));
    String bound = "'scan.max-rows-per-micro-batch' = '5'";
    streams.executeSql(ddl("scanned", "id BIGINT", range(10, 1), bound));
    streams.executeSql(ddl("older", "c0 BIGINT", older, bound, "'scan.poll-interval' = '10 ms'"));

    assertThatThrownBy(() -> query(streams, "SELECT * FROM scanned"))
        .rootCause()
        .hasMessageEndingWith("is for streams, so it needs scan.poll-interval");
    assertThatThrownBy(() -> query(streams, "SELECT * FROM older"))
        .hasStackTraceContaining("ADMISSION_CONTROL");
    assertThatThrownBy(() -> NativeFlinkSource.of(range(1, 1)).stream(Duration.ofDays(1), 0))
        .hasMessage("Expected 1 or more rows for each micro-batch but found 0");
  }
}
