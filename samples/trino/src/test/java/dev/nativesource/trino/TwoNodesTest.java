package dev.nativesource.trino;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trino.Session;
import io.trino.execution.TaskInfo;
import io.trino.server.testing.TestingTrinoServer;
import io.trino.testing.StandaloneQueryRunner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A coordinator and a worker, which both run tasks. Each loads its own copy of the plugin. */
class TwoNodesTest {
  private static final int ROWS = 200_000;
  private static final String RANGE = "numbers.default.t";

  private static StandaloneQueryRunner runner;
  private static TestingTrinoServer worker;

  @BeforeAll
  static void start() {
    runner = Nodes.coordinator();
    worker = Nodes.worker(runner.getCoordinator());
    Trino.eventually(
        () -> {
          runner.getCoordinator().refreshNodes();
          assertThat(runner.getCoordinator().getWorkerCount()).isOne();
        });
    Map<String, String> options = Map.of("end", "" + ROWS, "partitions", "16");
    runner.createCatalog(
        "numbers", "nativesource", Trino.properties("rust_range", options, Optional.empty()));
  }

  @AfterAll
  static void stop() throws IOException {
    worker.close();
    runner.close();
  }

  /** Tasks still clean up after a query has failed, so no test may delete their files. */
  private static Path createSink(String catalog) throws IOException {
    Path directory = Files.createTempDirectory(Path.of("target"), catalog).toAbsolutePath();
    Map<String, String> options = Map.of("path", directory.toString());
    runner.createCatalog(
        catalog, "nativesource", Trino.properties("cpp_jsonl", options, Optional.of("id bigint")));
    return directory;
  }

  @Test
  void bothNodesScanAndTheirMetricsAddUp() {
    var sum = runner.execute("SELECT sum(id) FROM " + RANGE + " WHERE id >= 10");
    assertThat(sum.getOnlyValue()).isEqualTo(LongStream.range(10, ROWS).sum());
    assertThat(worker.getTaskManager().getAllTaskInfo())
        .extracting(TaskInfo::stats)
        .anyMatch(stats -> stats.physicalInputPositions() > 0);

    var plan = runner.execute("EXPLAIN ANALYZE VERBOSE SELECT sum(id) FROM " + RANGE);
    assertThat((String) plan.getOnlyValue())
        .contains("'rows_generated' = LongCount{total=" + ROWS + "}");
  }

  @Test
  void anInsertHasTheRowsOfBothNodesOnce() throws IOException {
    Path directory = createSink("copied");
    runner.execute("INSERT INTO copied.default.t SELECT id FROM " + RANGE);
    assertThat(TestFiles.lines(directory)).hasSize(ROWS).doesNotHaveDuplicates();
  }

  @Test
  void writersOnBothNodesAreRefusedAndInsertNothing() throws IOException {
    Path directory = createSink("refused");
    Session inPlace =
        Session.builder(runner.getDefaultSession())
            .setSystemProperty("redistribute_writes", "false")
            .setSystemProperty("scale_writers", "false")
            .build();
    assertThatThrownBy(
            () -> runner.execute(inPlace, "INSERT INTO refused.default.t SELECT id FROM " + RANGE))
        .hasMessageStartingWith("Several nodes wrote to table t, so nothing was inserted");
    assertThat(directory).isDirectoryNotContaining("glob:**.{json,jsonl}");
  }
}
