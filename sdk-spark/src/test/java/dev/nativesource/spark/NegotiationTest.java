package dev.nativesource.spark;

import static dev.nativesource.internal.wire.Extensions.Extension.EXTENSION_EXACT_FILTERS_VALUE;
import static dev.nativesource.internal.wire.Extensions.Extension.EXTENSION_STATISTICS_VALUE;
import static dev.nativesource.internal.wire.Messages.PredicateUse.PREDICATE_USE_COMPLETE;
import static dev.nativesource.testlibrary.RawArrays.range;
import static dev.nativesource.testlibrary.RawArrays.struct;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.internal.wire.Extensions;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.testlibrary.Commands;
import dev.nativesource.testlibrary.Script;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A scan takes one source and one reader, and leaves neither open. */
class NegotiationTest extends SparkTest {
  private static final String ESTIMATE = "unknown_call";

  /** Returns a source with statistics, which claims to apply two predicates completely. */
  private static Script exact() {
    var estimate = Extensions.CallReplyCompanion.newBuilder();
    estimate.getEstimateStatisticsBuilder().setRows(3).setBytes(24);
    return new Script()
        .option("extensions", EXTENSION_EXACT_FILTERS_VALUE + " " + EXTENSION_STATISTICS_VALUE)
        .option("prune", true)
        .declares(ID, Column.optional("other", ColumnType.LONG))
        .on("push_predicates", Commands.replyUses(PREDICATE_USE_COMPLETE, PREDICATE_USE_COMPLETE))
        .on("push_limit", Commands.replyLimitApplied())
        .on(ESTIMATE, Commands.reply(estimate))
        .sends(struct(range(0, 3).named("id"), range(10, 13).named("other")));
  }

  /** Has Spark ask all that it can about a query, and returns what the library saw of that. */
  private static List<String> stepsOfPlanning(Script source, Dataset<Row> query) {
    int before = source.ledger().steps().size();
    assertThat(query.queryExecution().optimizedPlan().stats().sizeInBytes().toLong())
        .isLessThan(100);
    assertThat(query.queryExecution().simpleString()).contains("PushedFilters");
    assertThat(query.queryExecution().toRdd().getNumPartitions()).isOne();
    List<String> steps = source.ledger().steps();
    return steps.subList(before, steps.size());
  }

  @Test
  void exactFiltersStatisticsAndPartitionsComeFromOneReader() {
    Script source = exact();
    Dataset<Row> query = reader(source).load().where("other > 0").select("id").limit(2);

    assertThat(stepsOfPlanning(source, query))
        .containsExactly(
            "open_source",
            "open_reader",
            "push_predicates",
            "push_limit",
            "prune_columns",
            ESTIMATE,
            "plan_partitions",
            "serialize",
            "close",
            "close");
    assertThat(firstColumn(query)).containsExactly(0L, 1L);
    assertThat(source.ledger().steps()).containsOnlyOnce("open_reader");
    assertClean(source);
  }

  @Test
  void soDoThoseOfAScanWithoutAFilter() {
    Script source = exact();

    assertThat(stepsOfPlanning(source, reader(source).load()))
        .containsExactly(
            "open_source",
            "open_reader",
            ESTIMATE,
            "plan_partitions",
            "serialize",
            "close",
            "close");
  }

  @Test
  void aPlanThatIsOnlyOptimizedLeavesNothingOpen() {
    Script source = exact();
    Dataset<Row> query = reader(source).load().where("other > 0");

    assertThat(query.queryExecution().optimizedPlan().exists(Filter.class::isInstance)).isFalse();
    source.ledger().assertClean();
  }

  @ParameterizedTest
  @ValueSource(strings = {"open_reader", "push_predicates", ESTIMATE, "plan_partitions"})
  void aScanThatFailsLeavesNothingOpenOfTheScansAroundIt(String step) {
    Script sound = exact();
    Script broken = exact().on(step, Commands.fail("no luck"));
    Dataset<Row> other = reader(sound).load().where("other > 0");
    Dataset<Row> query = other.union(reader(broken).load().where("other > 0")).union(other);

    assertCondition(ERROR, query::collect).hasMessageContaining("no luck");
    sound.ledger().assertClean();
    broken.ledger().assertClean();
  }
}
