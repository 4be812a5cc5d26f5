package dev.nativesource.spark;

import static dev.nativesource.testlibrary.RawArrays.longs;
import static dev.nativesource.testlibrary.RawArrays.strings;
import static dev.nativesource.testlibrary.RawArrays.struct;
import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.internal.wire.Extensions;
import dev.nativesource.internal.wire.Extensions.Extension;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.testlibrary.Commands;
import dev.nativesource.testlibrary.Script;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.arrow.memory.RootAllocator;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.execution.ui.SQLAppStatusStore;
import org.apache.spark.sql.execution.ui.SQLExecutionUIData;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What Spark gains from a library that has more than version 1. */
class ExtensionsTest extends SparkTest {
  private static final Messages.PredicateUse COMPLETE =
      Messages.PredicateUse.PREDICATE_USE_COMPLETE;

  private Dataset<Row> range(String source, long end) {
    return spark.read().format(source).option("end", end).option("partitions", 3).load();
  }

  private static String explain(Dataset<Row> query) {
    return query.queryExecution().simpleString();
  }

  @ParameterizedTest
  @ValueSource(strings = {"rust_range", "cpp_range"})
  void aSmallTableIsBroadcastBecauseOfItsStatistics(String source) {
    spark.conf().set("spark.sql.adaptive.enabled", false);
    spark.conf().set("spark.sql.cbo.planStats.enabled", true);
    Dataset<Row> large = range(source, 10_000_000);
    Dataset<Row> small = range(source, 100);

    assertThat(small.queryExecution().optimizedPlan().stats().rowCount().get().toLong())
        .isEqualTo(100);
    assertThat(explain(large.join(small, "id"))).contains("BroadcastHashJoin");
    assertThat(large.join(small, "id").count()).isEqualTo(100);
    assertThat(explain(large.select().crossJoin(large.select()))).doesNotContain("Broadcast");
    assertThat(explain(large.join(range(source, 9_000_000), "id"))).doesNotContain("Broadcast");
    assertThat(explain(large.join(reader(ids(3)).load(), "id"))).doesNotContain("Broadcast");
  }

  @ParameterizedTest
  @ValueSource(strings = {"rust_range", "cpp_range"})
  void anExactFilterLeavesThePlanAndTakesTheLimit(String source) {
    Dataset<Row> filtered = range(source, 100).where("id >= 90");

    assertThat(explain(filtered.limit(3)))
        .contains("PushedLimit: LIMIT 3")
        .doesNotContain("Filter (");
    assertThat(firstColumn(filtered.limit(3))).containsExactly(90L, 91L, 92L);
    assertThat(explain(filtered.selectExpr("1"))).contains("ReadSchema: struct<>");
    assertThat(filtered.count()).isEqualTo(10);

    Dataset<Row> mixed = filtered.where("id % 4 = 1").limit(2);
    assertThat(explain(mixed)).contains("Filter (").doesNotContain("PushedLimit");
    assertThat(firstColumn(mixed)).containsExactly(93L, 97L);
  }

  /** Together with another filter, these chains reach the depth at which the SDK balances them. */
  @ParameterizedTest
  @ValueSource(ints = {58, 59, 60})
  void aDeepFilterThatTheLibraryLeavesStaysInThePlan(int terms) {
    // Spark's parser would balance the same chain in SQL.
    Column chain =
        LongStream.range(0, terms)
            .mapToObj(i -> col("id").equalTo(2 * i))
            .reduce(Column::or)
            .orElseThrow();

    assertThat(firstColumn(range("rust_range", 200).where(chain).where("id > 2")))
        .isEqualTo(LongStream.range(2, terms).mapToObj(i -> 2 * i).toList());
  }

  @Test
  void scansThatDifferOnlyInAnExactFilterAreNotReused() {
    range("rust_range", 100).createOrReplaceTempView("ids");

    assertThat(
            spark
                .sql(
                    "SELECT (SELECT count(*) FROM ids WHERE id < 10),"
                        + " (SELECT count(*) FROM ids WHERE id < 20)")
                .first()
                .mkString(" "))
        .isEqualTo("10 20");
  }

  /** The first negotiation takes the filter from Spark and then fails, so there is a second. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFilterThatTheLibraryTakesBackIsStillApplied(boolean prune) throws IOException {
    Script source =
        new Script()
            .option("extensions", Extension.EXTENSION_EXACT_FILTERS_VALUE)
            .option("prune", prune)
            .option("partitions", 2)
            .on("push_predicates", "end_unless_alone", Commands.replyUses(COMPLETE, COMPLETE))
            .on("push_limit", Commands.replyLimitApplied())
            .on("plan_partitions", "end_unless_alone", Commands.fail("not yet"))
            .sends(
                struct(
                    longs(0, 1, 2, 3).nullsAt(1).named("id"),
                    strings("a", "b", "c", "d").named("s")));
    String schema = "id BIGINT, s STRING";
    Dataset<Row> filtered = reader(source).schema(schema).load().where("id > 0");
    Dataset<Row> all = filtered.select("s");
    Dataset<Row> first = all.limit(1);
    Dataset<Row> count = filtered.groupBy().count();
    for (Dataset<Row> query : List.of(filtered, all, first, count)) {
      assertThat(query.queryExecution().optimizedPlan().exists(Filter.class::isInstance)).isFalse();
    }

    // While two of its streams are open, the script declines every predicate and plans.
    SourceSchema columns = SparkTypes.fromSpark(StructType.fromDDL(schema));
    try (var allocator = new RootAllocator();
        var other = source.on("plan_partitions").open();
        var one = other.scan(columns).read(allocator);
        var two = other.scan(columns).read(allocator)) {
      assertThat(one.loadNextBatch() && two.loadNextBatch()).isTrue();

      assertThat(firstColumn(filtered)).containsExactly(2L, 3L, 2L, 3L);
      assertThat(firstColumn(all)).containsExactly("c", "d", "c", "d");
      assertThat(firstColumn(first)).containsExactly("c");
      assertThat(firstColumn(count)).containsExactly(4L);
    }
    assertClean(source);
  }

  private Dataset<Row> stream(String source, Object maxRows) {
    return stream(source, 25, maxRows);
  }

  private Dataset<Row> stream(String source, long end, Object maxRows) {
    return spark
        .readStream()
        .format(source)
        .option("end", end)
        .option("maxRowsPerTrigger", maxRows.toString())
        .load();
  }

  private List<List<Object>> microBatches(Dataset<Row> stream, Trigger trigger) throws Exception {
    List<List<Object>> batches = new CopyOnWriteArrayList<>();
    StreamingQuery query =
        stream
            .writeStream()
            .option("checkpointLocation", directory.toString())
            .trigger(trigger)
            .foreachBatch(
                (VoidFunction2<Dataset<Row>, Long>) (rows, id) -> batches.add(firstColumn(rows)))
            .start();
    if (trigger.equals(Trigger.AvailableNow())) {
      // processAllAvailable can miss the failure of a query that is just ending.
      query.awaitTermination();
    } else {
      query.processAllAvailable();
    }
    return batches;
  }

  @ParameterizedTest
  @ValueSource(strings = {"rust_range", "cpp_range"})
  void availableNowReadsEverythingInBoundedMicroBatches(String source) throws Exception {
    List<List<Object>> batches = microBatches(stream(source, 10), Trigger.AvailableNow());

    assertThat(batches).map(List::size).containsExactly(10, 10, 5);
    assertThat(batches.stream().flatMap(List::stream))
        .isEqualTo(LongStream.range(0, 25).boxed().toList());
  }

  @Test
  void aRestartGoesOnFromItsCheckpointUnderTheNewBound() throws Exception {
    microBatches(stream("rust_range", 3, 2), Trigger.AvailableNow());

    assertThat(microBatches(stream("rust_range", 8, 3), Trigger.AvailableNow()))
        .containsExactly(List.of(3L, 4L, 5L), List.of(6L, 7L));
  }

  @Test
  void aRunningQueryIsBoundedToo() throws Exception {
    assertThat(microBatches(stream("rust_range", 20), Trigger.ProcessingTime(0)))
        .map(List::size)
        .containsExactly(20, 5);
  }

  @Test
  void aBoundThatCannotBeKeptIsRefused() {
    assertCondition(ERROR, () -> microBatches(stream("rust_range", 0), Trigger.AvailableNow()))
        .hasMessageContaining("above 0 as maxRowsPerTrigger");
  }

  @Test
  void aVersion1LibraryGetsTheBoundAsItsOwnOption() throws Exception {
    Script source = ids(3).option("maxRowsPerTrigger", 1);
    Dataset<Row> rows = spark.readStream().format("test_library").options(source.options()).load();

    assertThat(microBatches(rows, Trigger.AvailableNow())).containsExactly(List.of(0L, 1L, 2L));
    assertThat(
            opens(source, "open_stream_reader")
                .get(0)
                .getStreamReader()
                .getDataSource()
                .getOptionsMap())
        .containsEntry("maxrowspertrigger", "1");
  }

  /** Returns a source and sink whose every task reports 2 KiB, under a name of Spark's own. */
  private static Script measuring() {
    var declared =
        Extensions.OpenReplyCompanion.newBuilder().addExtensions(Extension.EXTENSION_METRICS);
    declared
        .addMetricsBuilder()
        .setName("numOutputRows")
        .setDescription("bytes moved")
        .setUnit(Extensions.MetricUnit.METRIC_UNIT_BYTES);
    var totals = Extensions.CallReplyCompanion.newBuilder();
    totals.getReportMetricsBuilder().putValues("numOutputRows", 2048);
    var capabilities = Messages.OpenReply.newBuilder().addAllCapabilitiesValue(List.of(1, 3));
    return ids(5)
        .on("open_source", Commands.reply(capabilities, declared))
        .on("open_partition", Commands.replyExtensions(Extension.EXTENSION_METRICS))
        .on("open_data_writer", Commands.replyExtensions(Extension.EXTENSION_METRICS))
        .on("unknown_call", Commands.reply(totals));
  }

  /** Returns what the SQL tab shows for the last query, by description. */
  private Map<String, String> shownMetrics() throws Exception {
    awaitListeners();
    SQLAppStatusStore store = spark.sharedState().statusStore();
    long id = store.executionsList().last().executionId();
    await(() -> store.execution(id).get().metricValues() != null);
    SQLExecutionUIData last = store.execution(id).get();
    var values = last.metricValues();
    return Sparks.list(last.metrics()).stream()
        .filter(metric -> values.contains(metric.accumulatorId()))
        .collect(
            Collectors.toMap(
                metric -> metric.name(),
                metric -> values.apply(metric.accumulatorId()),
                (a, b) -> a));
  }

  @Test
  void theSqlTabShowsTheMetricsOfAScan() throws Exception {
    assertThat(firstColumn(reader(measuring().option("partitions", 3)).load())).hasSize(15);

    assertThat(shownMetrics())
        .containsEntry("bytes moved", "6.0 KiB")
        .containsEntry("number of output rows", "15");
  }

  @Test
  void theSqlTabShowsTheMetricsOfAWrite() throws Exception {
    writer(spark.range(0, 10, 1, 2), measuring()).save();

    assertThat(shownMetrics()).containsEntry("bytes moved", "4.0 KiB");
  }
}
