package dev.nativesource.trino;

import static dev.nativesource.internal.wire.Extensions.Extension.EXTENSION_EXACT_FILTERS;
import static dev.nativesource.internal.wire.Extensions.Extension.EXTENSION_STATISTICS;
import static dev.nativesource.internal.wire.Messages.PredicateUse.PREDICATE_USE_COMPLETE;
import static dev.nativesource.testlibrary.Commands.reply;
import static dev.nativesource.testlibrary.Commands.replyExtensions;
import static dev.nativesource.testlibrary.Commands.replyUses;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.internal.wire.Extensions.OpenReplyCompanion;
import dev.nativesource.internal.wire.Messages.OpenReply;
import dev.nativesource.testlibrary.Script;
import io.trino.Session;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Statistics, metrics and exact filters, each beside a version 1 library. */
class ExtensionsTest {
  private static final String LARGE =
      Trino.table("rust_range", Map.of("end", "1000000000", "partitions", "4"), Optional.empty());

  private final Script script =
      new Script()
          .option("shape", "int64x16")
          .on("push_predicates", replyUses(PREDICATE_USE_COMPLETE));

  private static Object estimatedRows(String query) {
    return Trino.rows("SHOW STATS FOR (" + query + ")").getLast().get(4);
  }

  @Test
  void statisticsFollowThePushdown() {
    assertThat(estimatedRows("SELECT * FROM " + LARGE)).isEqualTo(1e9);
    assertThat(estimatedRows("SELECT * FROM " + LARGE + " WHERE id < 70")).isEqualTo(70.0);
    assertThat(estimatedRows("SELECT * FROM " + Trino.table(script))).isNull();
    assertThat(script.ledger().steps()).doesNotContain("open_reader");
    Trino.assertNothingLeft(script);
  }

  @Test
  void statisticsAndPartitionsComeFromOneNegotiation() {
    var reading = OpenReply.newBuilder().addAllCapabilitiesValue(List.of(1));
    var extension = OpenReplyCompanion.newBuilder().addExtensions(EXTENSION_STATISTICS);
    script
        .on("open_source", reply(reading, extension))
        .on("open_reader", replyExtensions(EXTENSION_STATISTICS));
    String table = Trino.table(script);
    Session estimating = Trino.session("collect_plan_statistics_for_all_queries", "true");
    assertThat(Trino.rows(estimating, "SELECT c0 FROM " + table + " WHERE c1 = 3")).hasSize(1);
    Trino.assertNothingLeft(script);
    // The test library logs EstimateStatistics as an unknown call.
    assertThat(script.ledger().steps())
        .containsOnlyOnce("open_reader", "push_predicates", "unknown_call", "plan_partitions");

    Trino.rows("SHOW STATS FOR " + table);
    Trino.assertNothingLeft(script);
  }

  @Test
  void aSmallTableIsBroadcastBecauseOfItsStatistics() {
    String join = "SELECT * FROM " + LARGE + " a JOIN (%s) b ON a.id = b.id";
    assertThat(
            Trino.explain(join.formatted("SELECT id * id AS id FROM " + LARGE + " WHERE id < 70")))
        .contains("REPLICATED");
    assertThat(Trino.explain(join.formatted("SELECT c0 AS id FROM " + Trino.table(script))))
        .doesNotContain("REPLICATED");
  }

  @Test
  void theMetricsShowThatALimitReachesTheLibraryWithAFilter() {
    String query = "SELECT id FROM " + LARGE + " WHERE id >= 500 LIMIT 3";
    assertThat(Trino.column(query)).containsExactlyInAnyOrder(500L, 501L, 502L);
    assertThat(Trino.explain("ANALYZE VERBOSE " + query))
        .contains("'rows_generated' = LongCount{total=3}");
  }

  @Test
  void anExactFilterNeedsNoColumn() {
    script.on("open_reader", replyExtensions(EXTENSION_EXACT_FILTERS));
    String query = "SELECT c0 FROM " + Trino.table(script) + " WHERE c1 > 0 LIMIT 2";
    assertThat(Trino.column(query)).containsExactly(0L, 1L);
    assertThat(script.ledger().texts("push_limit")).hasSize(1);
    assertThat(script.ledger().texts("prune_columns").getFirst()).doesNotContain("c1");
  }

  @Test
  void aVersion1LibraryIsCheckedWhateverItClaims() {
    String query = "SELECT c0 FROM " + Trino.table(script) + " WHERE c1 > 1000 LIMIT 2";
    assertThat(Trino.column(query)).containsExactly(1000L, 1001L);
    assertThat(script.ledger().steps()).doesNotContain("push_limit", "unknown_call");
    assertThat(script.ledger().texts("prune_columns").getFirst()).contains("c1");
  }
}
