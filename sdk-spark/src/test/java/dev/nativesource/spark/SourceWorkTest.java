package dev.nativesource.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.spark.version.SizedPartition;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.SupportsRuntimeV2Filtering;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The work that a source takes from Spark, and the work that Spark is spared. */
class SourceWorkTest extends ReferenceTest {
  private static final String BUCKETING = "spark.sql.sources.v2.bucketing.enabled";

  private Path file;

  @BeforeEach
  void writeTable() throws IOException {
    file = write("t", new Random(3), 2, 40);
  }

  /** Runs a query on the view t, and checks that it gives the rows that Spark finds by itself. */
  private Dataset<Row> run(String sql, String... options) {
    view("t", file, "off", NOTHING);
    List<String> expected = sorted(spark.sql(sql));
    view("t", file, options);
    Dataset<Row> query = spark.sql(sql);
    assertThat(sorted(query)).as(sql).isEqualTo(expected);
    return query;
  }

  @Test
  void onlyPartialRowsAndTheFirstRowsAreSent() {
    Dataset<Row> sums = run("SELECT k, count(*), sum(price) FROM t WHERE k > 0 GROUP BY k");
    Dataset<Row> first = run("SELECT id FROM t ORDER BY id DESC LIMIT 3");

    assertThat(plan(sums)).contains("PushedAggregates: [count(*), sum(price)], PushedGroupBy: [k]");
    assertThat(rowsSent(sums)).isEqualTo(4);
    assertThat(plan(first)).contains("PushedTopN: ORDER BY [id DESC NULLS LAST] LIMIT 3");
    assertThat(rowsSent(first)).isEqualTo(6);
  }

  @Test
  void aSumOverflowsBySparksRule() {
    spark.conf().set("spark.sql.ansi.enabled", false);
    Dataset<Row> sums = run("SELECT sum(big), try_sum(big), sum(price), sum(total) FROM t");
    assertThat(rowsSent(sums)).isEqualTo(2);

    spark.conf().set("spark.sql.ansi.enabled", true);
    assertThatThrownBy(spark.sql("SELECT sum(big) FROM t")::collect)
        .hasMessageContaining("ARITHMETIC_OVERFLOW");
  }

  @Test
  void whatWouldChangeAnAnswerStaysWithSpark() {
    for (String function :
        List.of("avg(big)", "avg(price)", "count(DISTINCT s)", "count(*) FILTER (WHERE k = 1)")) {
      assertThat(plan(run("SELECT " + function + " FROM t"))).doesNotContain("PushedAggregates");
    }
    assertThat(firstColumn(spark.sql("SELECT count(DISTINCT 1) FROM t"))).containsExactly(1L);
    assertThat(plan(run("SELECT count(*) FROM t WHERE k = 1", "off", "filters")))
        .doesNotContain("PushedAggregates");
  }

  @Test
  @SinceSpark(version = "4.0", feature = "collations")
  void soDoesACollatedColumn() {
    Dataset<Row> rows =
        spark
            .read()
            .format("reference")
            .schema("s STRING COLLATE UTF8_LCASE")
            .load(file.toString());

    assertThat(plan(rows.groupBy("s").count())).doesNotContain("PushedAggregates");
    assertThat(plan(rows.orderBy("s").limit(2))).doesNotContain("PushedTopN");
  }

  @Test
  void scansThatDifferAreNotReused() {
    run("SELECT (SELECT min(id) FROM t), (SELECT max(id) FROM t), (SELECT count(id) FROM t)");
    run(
        "(SELECT id FROM t ORDER BY id LIMIT 2) UNION ALL (SELECT id FROM t ORDER BY id DESC LIMIT 2)");
  }

  @Test
  void aRemainingFilterDoesNotMoveTheFieldsOfAStruct() {
    run("SELECT p.label FROM t WHERE p IS NOT NULL", "off", "filters");
    run("SELECT p.label FROM t WHERE p.x = 5", "off", "fields");
  }

  @Test
  void theKeysOfAJoinSkipPartitionsAndRows() {
    String join =
        "SELECT /*+ BROADCAST(r) */ t.id FROM t JOIN (SELECT int(id) AS k FROM range(3)"
            + " WHERE id * 2 = 2) r ON t.k = r.k";
    Dataset<Row> byKeys = run(join, "keys", "k", "off", "runtime_filters");
    Dataset<Row> byHints = run(join, "off", "attributes");

    long matches = byKeys.count();
    assertThat(matches).isBetween(1L, 40L);
    assertThat(List.of(rowsSent(byKeys), rowsSent(byHints))).containsOnly(matches);
  }

  @Test
  void aRuntimeFilterHoldsForOneNodeOfThoseThatShareAScan() {
    view("t", file, "keys", "k");
    var scan = (SupportsRuntimeV2Filtering) scans(spark.table("t")).get(0).scan();

    Expression[] operands = {Expressions.column("k"), Expressions.literal(1)};
    scan.filter(new Predicate[] {new Predicate("IN", operands)});

    assertThat(scan.toBatch().planInputPartitions()).hasSize(2);
    assertThat(scan.toBatch().planInputPartitions()).hasSize(8);
  }

  @Test
  void keysSpareAShuffleAndAnOrderASort() throws IOException {
    spark.conf().set(BUCKETING, true);
    spark.conf().set("spark.sql.autoBroadcastJoinThreshold", -1);
    String ranks = "SELECT id, row_number() OVER (PARTITION BY s ORDER BY id) FROM t";
    String join = "SELECT a.id, b.d FROM t a JOIN t b ON a.k = b.k";

    // Two partitions of one key are not in order when one task reads both.
    assertThat(plan(run(ranks, "keys", "s", "order", "id")))
        .doesNotContain("Exchange")
        .contains("Sort [");
    assertThat(plan(run(join, "keys", "k"))).doesNotContain("Exchange");

    file = write("one", new Random(4), 1, 40);
    assertThat(plan(run(ranks, "keys", "s", "order", "id")))
        .contains("PartitionKeys: [s], SortedBy: [s ASC NULLS FIRST, id ASC NULLS FIRST]")
        .doesNotContain("Exchange", "Sort [");
    assertThat(plan(run(ranks, "off", "attributes"))).contains("Exchange", "Sort [");
    assertThat(plan(run("SELECT d FROM t SORT BY d", "order", "d"))).doesNotContain("Sort [");
    assertThat(plan(run("SELECT id FROM t SORT BY id", "order", "d"))).contains("Sort [");
  }

  @Test
  void partitionsHaveTheirHostsAndSizes() {
    view("t", file, "hosts", "left,right");
    var scan = scans(spark.table("t")).get(0);

    assertThat(Sparks.list(scan.inputRDD().preferredLocations(scan.inputRDD().partitions()[0])))
        .containsExactly("left", "right");
    assertThat(((SizedPartition) scan.inputPartitions().head()).numRows()).hasValue(40);
    assertThat(spark.table("t").queryExecution().optimizedPlan().stats().sizeInBytes().toLong())
        .isBetween(80L, 1L << 20);
  }
}
