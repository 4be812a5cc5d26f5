package dev.nativesource.compatibility;

import static dev.nativesource.compatibility.Sources.ids;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.data.RowData;
import org.junit.jupiter.api.Test;

/** Today's connector restores a release's savepoints. */
class FlinkSavepointTest extends ReleaseTest {
  /** Static, because Flink runs a copy of the function that fills it. */
  private static final List<Long> READ = new CopyOnWriteArrayList<>();

  @Test
  void aScanGoesOnWithinItsSplitAndCommitsWhatWasPending() throws Exception {
    assertThat(release.ids("flink-scan/out")).isEmpty();
    READ.clear();

    FlinkJobs.scan(release, from("flink-scan"), FlinkSavepointTest::note)
        .getJobExecutionResult()
        .get();

    assertThat(READ).isEqualTo(ids(5, 12));
    assertThat(release.ids("flink-scan/out")).isEqualTo(ids(1, 12));
  }

  private static RowData note(RowData row) {
    READ.add(row.getLong(0));
    return row;
  }

  @Test
  void aSqlStreamGoesOnFromItsOffsetAndRepeatsNoCommit() throws Exception {
    assertThat(release.ids("flink-stream/out")).isEqualTo(ids(10, 100));

    JobClient job = FlinkJobs.stream(release, from("flink-stream"), 200);
    FlinkJobs.await(job, () -> release.ids("flink-stream/out").contains(199L));
    job.cancel().get();
    job.getJobExecutionResult().handle((result, cancelled) -> result).get();

    assertThat(release.ids("flink-stream/out")).isEqualTo(ids(10, 200));
  }

  private Map<String, String> from(String fixture) {
    return Map.of(
        "execution.checkpointing.interval",
        "100 ms",
        "execution.state-recovery.path",
        release.resolve(fixture + "/savepoint").toUri().toString());
  }
}
