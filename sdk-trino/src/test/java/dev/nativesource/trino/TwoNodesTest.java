package dev.nativesource.trino;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.testlibrary.ReferenceSource;
import io.trino.Session;
import io.trino.execution.TaskInfo;
import io.trino.server.testing.TestingTrinoServer;
import io.trino.testing.StandaloneQueryRunner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A coordinator and a worker, which both run tasks. Each loads its own copy of the plugin. */
class TwoNodesTest {
  private static final int ROWS = 200_000;
  private static final String RANGE = "numbers.default.t";

  private static StandaloneQueryRunner runner;
  private static TestingTrinoServer worker;

  @TempDir Path directory;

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

  record Id(long id) {}

  @Test
  void eachNodeSuppliesASecretAndTakesAJoinsKeys() throws IOException {
    List<List<Id>> partitions =
        LongStream.range(0, 16).mapToObj(id -> List.of(new Id(id))).toList();
    Path file = directory.resolve("ids.arrow");
    ReferenceSource.write(file, Id.class, partitions);
    runner.createCatalog("guarded", "nativesource", Reference.properties(file, "password", "pw"));
    String query =
        "SELECT sum(id) FROM guarded.default.t WHERE id IN (SELECT id * 5 FROM %s WHERE id < 9)"
            .formatted(RANGE);
    assertThat(runner.execute(query).getOnlyValue()).isEqualTo(30L);
    assertThat(runner.execute("SELECT sum(id) FROM guarded.default.t").getOnlyValue())
        .isEqualTo(120L);
  }

  private void assertInsertsEveryIdOnce(Session session, String catalog, String query)
      throws IOException {
    Map<String, String> options = Map.of("path", directory.toString());
    runner.createCatalog(
        catalog, "nativesource", Trino.properties("cpp_jsonl", options, Optional.of("id bigint")));
    runner.execute(session, "INSERT INTO " + catalog + ".default.t " + query);
    assertThat(TestFiles.lines(directory)).hasSize(ROWS).doesNotHaveDuplicates();
    try (Stream<Path> files = Files.list(directory)) {
      assertThat(files.filter(file -> file.getFileName().toString().contains("part-"))).hasSize(1);
    }
  }

  @Test
  void anInsertHasTheRowsOfBothNodesOnce() throws IOException {
    assertInsertsEveryIdOnce(runner.getDefaultSession(), "copied", "SELECT id FROM " + RANGE);
  }

  /** Trino would rather give each branch a writer of its own, on any node. */
  @Test
  void soHasTheInsertOfAUnion() throws IOException {
    String union =
        IntStream.range(0, 8)
            .mapToObj(branch -> "SELECT id FROM " + RANGE + " WHERE id % 8 = " + branch)
            .collect(joining(" UNION ALL "));
    assertInsertsEveryIdOnce(runner.getDefaultSession(), "united", union);
  }

  @Test
  void noSessionAddsWriters() throws IOException {
    Session spread =
        Session.builder(runner.getDefaultSession())
            .setSystemProperty("redistribute_writes", "false")
            .setSystemProperty("scale_writers", "false")
            .setSystemProperty("task_min_writer_count", "4")
            .build();
    assertInsertsEveryIdOnce(spread, "spread", "SELECT id FROM " + RANGE);
  }
}
