package dev.nativesource.flink;

import static dev.nativesource.flink.Cluster.BATCH;
import static dev.nativesource.flink.Cluster.query;
import static dev.nativesource.flink.Cluster.update;
import static dev.nativesource.flink.Samples.ddl;
import static dev.nativesource.flink.Samples.ids;
import static dev.nativesource.flink.Samples.jsonl;
import static dev.nativesource.flink.Samples.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.testlibrary.Script;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqlTest {
  private static final Map<String, String> CHECKPOINTING =
      Map.of("execution.checkpointing.interval", "50 ms");

  @TempDir Path out;

  private TableEnvironment tables(Map<String, String> settings, String... sourceOptions) {
    TableEnvironment tables = Cluster.tables(settings);
    tables.executeSql(ddl("numbers", "id BIGINT", range(100, 3), sourceOptions));
    tables.executeSql(ddl("copied", "id BIGINT", jsonl(out), "'sink.parallelism' = '3'"));
    return tables;
  }

  @Test
  void insertAppendsAndOverwriteReplaces() throws Exception {
    TableEnvironment tables = tables(BATCH);
    update(tables, "INSERT INTO copied SELECT id FROM numbers WHERE id < 2");
    update(tables, "INSERT INTO copied SELECT id FROM numbers WHERE id = 1");
    assertThat(ids(out)).containsExactly(0L, 1L, 1L);
    update(tables, "INSERT OVERWRITE copied SELECT id FROM numbers WHERE id > 97");
    assertThat(ids(out)).containsExactly(98L, 99L);
    update(tables, "INSERT OVERWRITE copied SELECT id FROM numbers WHERE id > 100");
    assertThat(ids(out)).isEmpty();
  }

  @Test
  void aSinkWithoutEpochsCommitsAllSubtasksAtOnce() throws Exception {
    Path file = out.resolve("ids.parquet");
    NativeTable parquet = Samples.table("native_parquet", Map.of("path", file.toString()));
    TableEnvironment batch = tables(BATCH);
    TableEnvironment streaming = tables(Map.of());
    for (TableEnvironment tables : List.of(batch, streaming)) {
      tables.executeSql(ddl("stored", "id BIGINT", parquet, "'sink.parallelism' = '3'"));
      update(tables, "INSERT INTO stored SELECT id FROM numbers");
    }
    assertThat(query(batch, "SELECT COUNT(*), SUM(id) FROM stored"))
        .containsExactly(Row.of(200L, 9_900L));
    update(batch, "INSERT OVERWRITE stored SELECT id FROM numbers WHERE id = 7");
    assertThat(query(batch, "SELECT id FROM stored")).containsExactly(Row.of(7L));
    assertThat(out.toFile().list()).containsExactly("ids.parquet");
  }

  @Test
  void aPollIntervalMakesAStream() throws Exception {
    JobClient job =
        tables(CHECKPOINTING, "'scan.poll-interval' = '10 ms'")
            .executeSql("INSERT INTO copied SELECT id FROM numbers WHERE id >= 97")
            .getJobClient()
            .orElseThrow();
    try {
      Cluster.await("three rows", () -> ids(out).size() >= 3);
      assertThat(ids(out)).containsExactly(97L, 98L, 99L);
      assertThat(job.getJobStatus().get().isTerminalState()).isFalse();
    } finally {
      job.cancel().get();
      Cluster.FLINK.requestJobResult(job.getJobID()).get();
    }
  }

  @Test
  void aWriteThatCommitsOnceIsRefusedUnderCheckpoints() {
    TableEnvironment tables = tables(CHECKPOINTING);
    assertThatThrownBy(() -> update(tables, "INSERT OVERWRITE copied SELECT id FROM numbers"))
        .hasStackTraceContaining("INSERT OVERWRITE into native cpp_jsonl needs batch mode");
    Script script = new Script().option("capabilities", 3);
    tables.executeSql(ddl("once", "id BIGINT", Samples.scripted(script)));
    assertThatThrownBy(() -> update(tables, "INSERT INTO once SELECT id FROM numbers"))
        .hasStackTraceContaining("test_library, which has no streaming write, commits once");
  }

  @Test
  void optionValuesStayOutOfPlans() {
    TableEnvironment tables = Cluster.tables(BATCH);
    NativeTable table = Samples.table("anything", Map.of("token", "hunter2"));
    tables.executeSql(ddl("secret", "id BIGINT", table));
    assertThat(tables.explainSql("INSERT INTO secret SELECT * FROM secret") + table)
        .contains("secret")
        .doesNotContain("hunter2");
  }
}
