package dev.nativesource.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.nativesource.spark.version.Scala;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.ToLongFunction;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.ui.SQLAppStatusStore;
import org.apache.spark.sql.execution.ui.SparkPlanGraphNode;
import org.apache.spark.util.Utils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the UI holds of a query: the metrics of its nodes, and the sizes of its tasks. */
class SqlTabTest extends FileTest {
  private static final String BYTES_READ = "bytes read from files";
  private static final String BYTES_WRITTEN = "bytes written to files";
  private static final String GROUPS_READ = "row groups read";
  private static final String GROUPS_SKIPPED = "row groups skipped";
  private static final String GROUPS_WRITTEN = "row groups written";

  private List<TaskMetrics> tasks = List.of();

  private void watch(Runnable query) throws Exception {
    tasks = tasksOf(spark, query);
  }

  static List<TaskMetrics> tasksOf(SparkSession spark, Runnable query) throws Exception {
    List<TaskMetrics> tasks = new CopyOnWriteArrayList<>();
    var listener =
        new SparkListener() {
          @Override
          public void onTaskEnd(SparkListenerTaskEnd end) {
            tasks.add(end.taskMetrics());
          }
        };
    awaitListeners();
    spark.sparkContext().addSparkListener(listener);
    try {
      query.run();
      awaitListeners();
      return tasks;
    } finally {
      spark.sparkContext().removeSparkListener(listener);
    }
  }

  private long total(ToLongFunction<TaskMetrics> size) {
    return tasks.stream().mapToLong(size).sum();
  }

  /** Returns the totals of each node of the last query that has this metric. */
  private List<Map<String, String>> nodesWith(String metric, String nodeName) {
    SQLAppStatusStore store = spark.sharedState().statusStore();
    long id = store.executionsList().last().executionId();
    await(() -> store.execution(id).get().metricValues() != null);
    Map<Object, String> values = Scala.asJava(store.executionMetrics(id));
    return Scala.asJava(store.planGraph(id).allNodes()).stream()
        .filter(node -> totals(node, values).containsKey(metric))
        .peek(node -> assertThat(node.name()).containsPattern(nodeName))
        .map(node -> totals(node, values))
        .toList();
  }

  /** A size of several tasks has a line of headings, and its spread after the total. */
  private static Map<String, String> totals(SparkPlanGraphNode node, Map<Object, String> values) {
    Map<String, String> totals = new HashMap<>();
    for (var metric : Scala.asJava(node.metrics())) {
      String value = values.getOrDefault(metric.accumulatorId(), "");
      totals.put(metric.name(), value.replaceAll("(?s)^total.*\n| \\(.*", ""));
    }
    return totals;
  }

  private List<Map<String, String>> scans() {
    return nodesWith(GROUPS_READ, "Scan");
  }

  private long sizeOf(String table) throws IOException {
    long size = 0;
    for (Path file : dataFiles(table)) {
      size += Files.size(file);
    }
    return size;
  }

  /**
   * Returns four files of one row group and 100 ids each, and replaces Spark's format from here on.
   */
  private String fourGroups() {
    spark.range(0, 400, 1, 4).write().parquet(path("t"));
    spark.conf().set("spark.sql.dataSource.native.replace", "parquet=native_parquet");
    return path("t");
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2, SPARKS})
  void aScanShowsWhatItReadAndSkipped(String route) throws Exception {
    Dataset<Row> rows = route(route).load(fourGroups()).where("id = 5");

    watch(rows::collect);

    long input = total(task -> task.inputMetrics().bytesRead());
    assertThat(input).isPositive();
    assertThat(scans())
        .singleElement()
        .satisfies(
            scan ->
                assertThat(scan)
                    .containsEntry(GROUPS_READ, "1")
                    .containsEntry(GROUPS_SKIPPED, "3")
                    .containsEntry(BYTES_READ, Utils.bytesToString(input))
                    .containsKey("number of output rows")
                    .doesNotContainKeys(BYTES_WRITTEN, GROUPS_WRITTEN));
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2, SPARKS})
  void remoteBytesCountOnce(String route) throws Exception {
    fourGroups();
    Dataset<Row> rows = route(route).options(remoteFileSystem()).load("viewfs://test/data/t");

    watch(rows::collect);

    assertThat(scans().get(0))
        .containsEntry(
            BYTES_READ, Utils.bytesToString(total(task -> task.inputMetrics().bytesRead())));
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2})
  void aScanThatEndsEarlyHasInput(String route) throws Exception {
    Dataset<Row> rows = route(route).load(fourGroups());

    watch(rows::first);

    assertThat(total(task -> task.inputMetrics().bytesRead())).isPositive();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void eachScanOfAJoinHasItsOwn(boolean adaptive) throws Exception {
    spark.conf().set("spark.sql.adaptive.enabled", adaptive);
    Dataset<Row> table = ours().load(fourGroups());
    Dataset<Row> joined = table.where("id = 5").crossJoin(table.where("id >= 200"));

    watch(joined::collect);

    assertThat(scans()).extracting(scan -> scan.get(GROUPS_READ)).containsOnly("1", "2");
  }

  @Test
  void exchangesAreReusedAndPartitionsPruned() throws Exception {
    spark
        .range(0, 40, 1, 1)
        .selectExpr("id", "id % 4 AS day")
        .write()
        .partitionBy("day")
        .parquet(path("facts"));
    spark.range(0, 4, 1, 1).selectExpr("id AS day", "id * 2 AS kind").write().parquet(path("days"));
    Dataset<Row> days = ours().load(path("days")).where("kind = 4");
    Dataset<Row> joined = ours().load(path("facts")).join(days, "day");

    watch(() -> assertThat(joined.collectAsList()).hasSize(10));

    assertThat(plan(joined)).contains("dynamicpruning", "ReusedExchange");
    assertThat(scans())
        .hasSize(2)
        .allSatisfy(scan -> assertThat(scan).containsEntry(GROUPS_READ, "1"));
  }

  @ParameterizedTest
  @CsvSource({
    OURS + ", false",
    OURS + ", true",
    V2 + ", false",
    V2 + ", true",
    SPARKS + ", false",
    SPARKS + ", true"
  })
  void aWriteShowsWhatItWrote(String route, boolean shuffled) throws Exception {
    Dataset<Row> source = route(route).load(fourGroups());
    Dataset<Row> rows = shuffled ? source.repartition(2) : source;

    watch(
        () -> rows.write().format(route).options(options(route)).mode("append").save(path("out")));

    long size = total(task -> task.outputMetrics().bytesWritten());
    long files = total(task -> Long.signum(task.outputMetrics().recordsWritten()));
    // The sink joins the files of its tasks, under one footer.
    assertThat(size).isCloseTo(sizeOf(path("out")), withinPercentage(route.equals(V2) ? 20 : 0));
    assertThat(total(task -> task.outputMetrics().recordsWritten())).isEqualTo(400);
    assertThat(scans().get(0)).containsEntry(GROUPS_READ, "4");
    assertThat(nodesWith(GROUPS_WRITTEN, "InsertInto|AppendData"))
        .singleElement()
        .satisfies(
            write ->
                assertThat(write)
                    .containsEntry(GROUPS_WRITTEN, "" + files)
                    .containsEntry(BYTES_WRITTEN, Utils.bytesToString(size))
                    .doesNotContainKeys(BYTES_READ, GROUPS_READ, GROUPS_SKIPPED));
  }
}
