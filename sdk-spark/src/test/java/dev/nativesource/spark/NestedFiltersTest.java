package dev.nativesource.spark;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Filters on the fields of structs reach a library without any setting. */
class NestedFiltersTest extends FileTest {
  private static final String SETTING =
      "spark.sql.optimizer.nestedPredicatePushdown.supportedFileSources";

  @BeforeEach
  void writeFourFiles() {
    spark.conf().set("spark.sql.adaptive.enabled", false);
    spark
        .range(0, 400, 1, 4)
        .selectExpr("id", "named_struct('n', id) AS s")
        .write()
        .parquet(path("t"));
  }

  private static long rowsScanned(Dataset<Row> rows) {
    assertThat(rows.collectAsList()).extracting(row -> row.get(0)).containsExactly(5L);
    var scan = rows.queryExecution().executedPlan().collectLeaves().head();
    return scan.metrics().apply("numOutputRows").value();
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2})
  void theLibrarySkipsWhatTheFilterRulesOut(String route) {
    assertThat(rowsScanned(route(route).load(path("t")).where("s.n = 5"))).isLessThanOrEqualTo(100);
  }

  @Test
  void aStreamGetsThemToo() throws Exception {
    var query =
        spark
            .readStream()
            .format(OURS)
            .schema("id BIGINT, s STRUCT<n: BIGINT>")
            .load(path("t"))
            .where("s.n = 5")
            .writeStream()
            .format("noop")
            .option("checkpointLocation", path("checkpoint"))
            .start();

    query.processAllAvailable();

    assertThat(query.recentProgress()[0].numInputRows()).isBetween(1L, 100L);
  }

  @Test
  void otherFormatsGetWhatTheyGotBefore() {
    String json = path("json");
    spark.read().parquet(path("t")).write().json(json);

    assertThat(plan(ours().load(path("t")).where("s.n = 5"))).contains("EqualTo(s.n,5)");
    assertThat(plan(spark.read().parquet(path("t")).where("s.n = 5"))).contains("EqualTo(s.n,5)");
    assertThat(plan(spark.read().json(json).where("s.n = 5"))).doesNotContain("EqualTo");
  }

  @Test
  void aUserCanTurnThemOff() {
    spark.conf().set(SETTING, "");

    assertThat(rowsScanned(ours().load(path("t")).where("s.n = 5"))).isEqualTo(400);
    assertThat(spark.conf().get(SETTING)).isEmpty();
  }
}
