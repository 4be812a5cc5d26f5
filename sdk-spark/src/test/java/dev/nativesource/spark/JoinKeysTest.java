package dev.nativesource.spark;

import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.lit;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.spark.scheduler.DAGScheduler;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.adaptive.AQEPropagateEmptyRelation$;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.util.Utils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The keys of broadcast joins as filters of file scans. */
class JoinKeysTest extends ReplacingTest {
  private static final String ENABLED = "spark.sql.dataSource.native.joinKeys.enabled";
  private static final String ADAPTIVE = "spark.sql.adaptive.enabled";
  private static final String OPEN_COST = "spark.sql.files.openCostInBytes";
  private static final String NODE = "JoinKeys";
  private static final String GIVEN = "rows given by the library";
  private static final int ROWS = 3000;
  private static final List<String> KEYS =
      List.of("tiny", "i", "l", "day", "stamp", "money", "text", "bytes", "nest.k", "huge", "real");
  private static final List<String> TYPES =
      List.of("", "", "", "LEFT SEMI", "LEFT", "RIGHT", "LEFT ANTI");
  private static final List<String> HINTS =
      List.of("BROADCAST(s)", "BROADCAST(s)", "SHUFFLE_HASH(p)", "REBALANCE");
  private static final String TABLES = Utils.createTempDir().toPath().toString();

  private static boolean written;

  @BeforeEach
  void offerTables() {
    if (!written) {
      write("big", ROWS);
      write("mid", 200);
      write("few", 12);
      written = true;
    }
    // Only hints decide which joins broadcast.
    spark.conf().set("spark.sql.autoBroadcastJoinThreshold", -1);
    views("parquet");
  }

  /** Each key has about a hundred values, of both signs, and nulls. */
  private void write(String table, int rows) {
    String k = "nullif(pmod(hash(id, '" + table + "', %d), 101) - 50, 7)";
    spark
        .range(0, rows, 1, 2)
        .selectExpr(
            "id",
            "CAST(%s AS tinyint) tiny".formatted(k.formatted(0)),
            k.formatted(1) + " i",
            "IF(id = 5, 4294967297, %s) l".formatted(k.formatted(2)),
            "date_from_unix_date(%s) day".formatted(k.formatted(3)),
            "timestamp_micros(%s) stamp".formatted(k.formatted(4)),
            "CAST(%s / 4 AS decimal(12, 2)) money".formatted(k.formatted(5)),
            "concat('é', %s) text".formatted(k.formatted(6)),
            "unhex(hex(%s)) bytes".formatted(k.formatted(7)),
            "IF(id % 9 = 0, NULL, named_struct('k', " + k.formatted(8) + ")) nest",
            "CAST(%s AS decimal(30, 2)) huge".formatted(k.formatted(9)),
            "CAST(%s AS double) real".formatted(k.formatted(10)))
        .write()
        .options(rowGroupsOf(500))
        .parquet(TABLES + "/" + table);
  }

  private void views(String format) {
    for (String table : List.of("big", "mid", "few")) {
      spark.read().format(format).load(TABLES + "/" + table).createOrReplaceTempView(table);
    }
  }

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 14));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void randomJoinsGiveSparksRows(int seed) {
    var random = new Random(seed * 7919L);
    spark.conf().set(ADAPTIVE, seed % 2 == 0);
    spark.conf().set("spark.sql.codegen.wholeStage", random.nextInt(4) > 0);
    spark.conf().set(OPEN_COST, 1000);
    spark.conf().set("spark.sql.adaptive.autoBroadcastJoinThreshold", random.nextInt(2) * 9999L);
    String query = randomQuery(random);
    List<String> expected = texts(spark.sql(query));
    if (random.nextBoolean()) {
      views(OURS);
    }
    for (boolean enabled : List.of(false, true)) {
      spark.conf().set(ENABLED, enabled);
      assertThat(replaced(() -> texts(spark.sql(query)))).as(query).isEqualTo(expected);
    }
    assertThat(takeRanges().leftToSpark()).isZero();
  }

  private static String randomQuery(Random random) {
    String key = pick(random, KEYS);
    String other = random.nextBoolean() ? key : pick(random, KEYS);
    String columns = "id, %s a, %s b".formatted(key, other);
    String probe = "SELECT %s FROM big".formatted(columns);
    for (int steps = 1 + random.nextInt(3); steps > 0; steps--) {
      String small =
          "SELECT %s FROM %s WHERE id %% 3 < %d"
              .formatted(columns, pick(random, List.of("few", "mid")), 1 + random.nextInt(3));
      String type = pick(random, TYPES);
      probe =
          switch (steps == 1 ? 0 : random.nextInt(7)) {
            case 0, 1, 2, 3 ->
                "SELECT /*+ %s */ hash(p.id, %s) id, p.a, %s.b FROM (%s) p %s JOIN (%s) s ON %s"
                    .formatted(
                        pick(random, HINTS),
                        type.contains(" ") ? "0" : "s.id",
                        type.contains(" ") || random.nextBoolean() ? "p" : "s",
                        probe,
                        type,
                        small,
                        pick(
                            random,
                            List.of(
                                "p.a = s.a",
                                "p.b = s.b",
                                "p.a = s.a AND p.b = s.b",
                                "p.a <=> s.a",
                                "p.a = s.a AND p.id > s.id")));
            case 4 -> "SELECT count(*) id, a, max(b) b FROM (%s) GROUP BY a".formatted(probe);
            case 5 -> "(%s) UNION ALL (%s)".formatted(probe, small);
            default ->
                "SELECT rank() OVER (PARTITION BY b ORDER BY id) id, a, b FROM (%s)"
                    .formatted(probe);
          };
    }
    return "SELECT count(*), sum(hash(*)) FROM (%s)".formatted(probe);
  }

  private static String pick(Random random, List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  @Test
  void everyTypeOfKeyDropsRows() {
    List<String> conditions =
        List.of(
            "b.tiny = f.tiny AND b.i = f.i",
            "b.i = f.l",
            "b.day = f.day",
            "b.stamp = f.stamp",
            "b.money = f.money",
            "b.text = f.text",
            "b.bytes = f.bytes",
            "b.nest.k = f.i");
    for (String condition : conditions) {
      assertDrops(
          "SELECT /*+ BROADCAST(f) */ b.id FROM big b JOIN few f ON " + condition, ROWS / 4);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void keysReachScansBehindShufflesAndOtherBroadcasts(boolean adaptive) {
    spark.conf().set(ADAPTIVE, adaptive);
    assertDrops(
        """
        SELECT /*+ BROADCAST(m, f) */ b.n FROM (SELECT i, count(*) n FROM big GROUP BY i) b
        JOIN mid m ON b.i = m.i JOIN few f ON m.l = f.l WHERE f.id < 6""",
        ROWS / 4);
    // The second scan is not below the broadcast join, but is joined to it by the same key.
    assertDrops(
        """
        SELECT /*+ BROADCAST(f) */ m.id, b.n FROM mid m JOIN few f ON m.i = f.i
        JOIN (SELECT i, avg(id) n FROM big GROUP BY i) b ON b.i = f.i WHERE f.id < 6""",
        ROWS / 4);
  }

  @Test
  void aJoinThatBecomesABroadcastAtRunTimeFiltersAScanThatHasNotStarted() {
    spark.conf().set("spark.sql.adaptive.autoBroadcastJoinThreshold", "10m");
    spark.conf().set("spark.sql.adaptive.nonEmptyPartitionRatioForBroadcastJoin", 0);
    // The scan of big waits for a broadcast, which is made of the same shuffle as the last table.
    String query =
        """
        SELECT b.id FROM (
          SELECT /*+ BROADCAST(m) */ big.* FROM big
          LEFT ANTI JOIN (SELECT x.i FROM few x JOIN few y ON x.i = y.i) m ON big.id = m.i) b
        JOIN few f ON b.i = f.i""";
    assertThat(replaced(() -> plan(spark.sql(query)))).doesNotContain(NODE);
    assertDrops(query, ROWS / 4);
  }

  @Test
  void aLargeScanWaitsForTheKeysOfAFilteredShuffle() {
    String query =
        """
        SELECT f.id FROM (SELECT * FROM few WHERE id < 6) f
        LEFT SEMI JOIN big x ON f.i = x.i LEFT ANTI JOIN big y ON f.i = y.l AND y.id < f.id""";
    assertThat(replaced(() -> plan(spark.sql(query)))).doesNotContain(NODE);
    spark.conf().set(OPEN_COST, 1000);
    assertThat(assertDrops(query, ROWS / 4)).doesNotContain("BroadcastHashJoin");
  }

  /** On a busy cluster, the job that collects them may wait behind a long stage. */
  @Test
  void theKeysOfAShuffleHaveNoTimeLimit() {
    spark.conf().set(OPEN_COST, 1000);
    spark.conf().set("spark.sql.broadcastTimeout", 0);
    assertDrops("SELECT b.id FROM few f JOIN big b ON f.i = b.i WHERE f.id < 6", ROWS / 4);
  }

  @Test
  void longKeysOfAShuffleAreNotCollected() {
    spark.conf().set(OPEN_COST, 1000);
    spark
        .conf()
        .set(
            "spark.sql.adaptive.optimizer.excludedRules",
            AQEPropagateEmptyRelation$.MODULE$.ruleName());
    assertThat(jobsWithKeysOf(6_000_000)).isEqualTo(jobsWithKeysOf(1) - 1);
  }

  private int jobsWithKeysOf(int letters) {
    String query =
        """
        SELECT b.id FROM (SELECT repeat(CAST(id AS string), %d) text FROM few WHERE id < 6) f
        JOIN big b ON f.text = b.text"""
            .formatted(letters);
    DAGScheduler scheduler = spark.sparkContext().dagScheduler();
    int before = scheduler.numTotalJobs();
    assertThat(replaced(() -> texts(spark.sql(query)))).isEmpty();
    return scheduler.numTotalJobs() - before;
  }

  @Test
  void theFileFormatTakesKeysUnlessTheSettingIsOff() {
    views(OURS);
    String query = "SELECT /*+ BROADCAST(f) */ b.id FROM big b JOIN few f ON b.i = f.i";
    assertThat(plan(spark.sql(query))).contains(NODE + " i IN i#");
    List<String> rows = texts(spark.sql(query));
    assertThat(takeMetric(GIVEN)).isBetween(1L, ROWS / 4L);

    spark.conf().set(ENABLED, false);
    assertThat(plan(spark.sql(query))).doesNotContain(NODE);
    assertThat(texts(spark.sql(query))).isEqualTo(rows);
    assertThat(takeMetric(GIVEN)).isGreaterThan(ROWS * 9L / 10);
  }

  @Test
  void anEmptyBuildSideKeepsNoRows() {
    spark.conf().set(ADAPTIVE, false);
    String query =
        """
        SELECT /*+ BROADCAST(f) */ n FROM (SELECT i, count(*) n FROM big GROUP BY i) b
        JOIN few f ON b.i = f.i WHERE f.id < 0""";
    assertThat(replaced(() -> texts(spark.sql(query)))).isEmpty();
    assertThat(takeMetric(GIVEN)).isZero();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "big b LEFT JOIN f ON b.i = f.i",
        "big b LEFT ANTI JOIN f ON b.i = f.i",
        "big b WHERE b.i NOT IN (SELECT i FROM f)",
        "big b JOIN f ON b.i <=> f.i",
        "big b JOIN f ON CAST(b.l AS int) = f.i",
        "big b JOIN f ON b.real = f.real",
        "big b JOIN f ON b.huge = f.huge",
        "(SELECT * FROM big LIMIT 9) b JOIN f ON b.i = f.i",
        "(SELECT * FROM big TABLESAMPLE (50 PERCENT)) b JOIN f ON b.i = f.i",
        "(SELECT i, rand(1) id FROM big) b JOIN f ON b.i = f.i",
        "(SELECT i, rank() OVER (ORDER BY id) id FROM big) b JOIN f ON b.i = f.i",
        "(SELECT max(i) i, id FROM big GROUP BY id) b JOIN f ON b.i = f.i",
        "(SELECT i, 1 / sum(l) id FROM big GROUP BY i) b JOIN f ON b.i = f.i",
        "(SELECT nvl(x.i, y.i) i, y.id FROM big x FULL JOIN mid y USING (id)) b JOIN f USING (i)",
        "observed b JOIN f ON b.i = f.i"
      })
  void keysStopWhereTheyCouldChangeAResult(String from) {
    spark.table("big").observe("seen", count(lit(1))).createOrReplaceTempView("observed");
    spark.table("few").where("id < 6").hint("broadcast").createOrReplaceTempView("f");
    assertThat(replaced(() -> plan(spark.sql("SELECT b.id FROM " + from))))
        .contains("BroadcastHashJoin")
        .doesNotContain(NODE);
  }

  @Test
  @SinceSpark(version = "4.0", feature = "collations")
  void collatedKeysAreNotPassedOn() {
    String query =
        """
        SELECT /*+ BROADCAST(f) */ b.id FROM big b
        JOIN few f ON b.text COLLATE UTF8_LCASE = upper(f.text)""";
    assertThat(assertNative(() -> spark.sql(query))).doesNotContain(NODE);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void whatOthersReuseKeepsItsRows(boolean adaptive) {
    spark.conf().set(ADAPTIVE, adaptive);
    String twice =
        """
        WITH b AS (SELECT i, count(*) n FROM big WHERE i > -99 GROUP BY i)
        SELECT /*+ BROADCAST(f) */ n FROM b JOIN few f ON b.i = f.i WHERE f.id < 6
        UNION ALL SELECT n FROM b""";
    assertThat(assertNative(() -> spark.sql(twice)))
        .contains("ReusedExchange")
        .doesNotContain(NODE);

    views(OURS);
    Dataset<Row> cached = spark.sql("SELECT id, i FROM big").cache();
    try {
      assertThat(cached.join(spark.table("few").hint("broadcast"), "i").count()).isPositive();
      assertThat(cached.count()).isEqualTo(ROWS);
    } finally {
      cached.unpersist(true);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void partitionsAreStillPruned(boolean adaptive) {
    spark.conf().set(ADAPTIVE, adaptive);
    spark.sql("SELECT id, i, id % 4 p FROM big").write().partitionBy("p").parquet(path("parts"));
    spark.read().parquet(path("parts")).createOrReplaceTempView("parts");
    String query =
        """
        SELECT /*+ BROADCAST(m, f) */ b.id FROM parts b JOIN mid m ON b.p = m.id
        JOIN few f ON b.i = f.i WHERE m.id < 2""";
    assertThat(assertDrops(query, ROWS / 4))
        .contains("dynamicpruning#")
        .doesNotContain("dynamicpruningexpression(true)");
  }

  @Test
  void aStreamCountsAllItsRows() throws Exception {
    views(OURS);
    Dataset<Row> few = spark.table("few").select("i").hint("broadcast");
    StreamingQuery stream =
        spark
            .readStream()
            .format(OURS)
            .schema("i int")
            .load(TABLES + "/mid")
            .join(spark.table("big").select("i").join(few, "i"), "i")
            .writeStream()
            .format("noop")
            .option("checkpointLocation", path("checkpoint"))
            .trigger(Trigger.AvailableNow())
            .start();
    stream.awaitTermination();
    assertThat(stream.lastProgress().numInputRows()).isGreaterThan(190);
  }

  /** Checks that a query gives Spark's rows from at most so many, and returns its plan. */
  private String assertDrops(String query, long most) {
    String plan = assertNative(() -> spark.sql(query));
    assertThat(plan).contains(NODE);
    assertThat(takeMetric(GIVEN)).as(plan).isBetween(1L, most);
    return plan;
  }
}
