package dev.nativesource.boundary;

import static dev.nativesource.error.ErrorCode.INVALID_ARGUMENT;
import static dev.nativesource.internal.wire.Messages.PredicateUse.PREDICATE_USE_PARTIAL;
import static dev.nativesource.predicate.Predicates.column;
import static dev.nativesource.schema.Column.required;
import static dev.nativesource.schema.ColumnType.LONG;
import static dev.nativesource.testlibrary.Commands.replyUses;
import static dev.nativesource.testlibrary.RawArrays.range;
import static dev.nativesource.testlibrary.RawArrays.struct;
import static dev.nativesource.testlibrary.Rows.firstColumn;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.predicate.Predicate;
import dev.nativesource.scan.Partition;
import dev.nativesource.scan.Reader;
import dev.nativesource.testlibrary.Script;
import java.util.List;
import org.junit.jupiter.api.Test;

/** An engine asks one reader all of its questions. */
class ReaderTest extends BoundaryTest {
  private static final Predicate LATER = column("a").greaterThan(1L);

  private Script source() {
    return script()
        .declares(required("a", LONG), required("b", LONG), required("c", LONG))
        .sends(struct(range(0, 5).named("a"), range(10, 15).named("b"), range(0, 5).named("c")))
        .option("prune", true)
        .on("push_predicates", replyUses(PREDICATE_USE_PARTIAL));
  }

  @Test
  void theColumnsAndTheLimitMayFollowTheAnswerAboutTheFilter() {
    Script script = source();
    try (Reader reader = open(script).scan().where(LATER).reader()) {
      assertThat(reader.remaining()).containsExactly(LATER);
      assertThat(script.ledger().steps()).endsWith("push_predicates");

      reader.select(List.of("b"));
      reader.limit(2);

      assertThat(reader.pushdown().schema().names()).containsExactly("b", "a");
      Partition unfiltered = reader.planPartitions().get(0);
      Partition exact = reader.planExactPartitions().get(0);
      assertThat(firstColumn(unfiltered.open(allocator))).containsExactly(10L, 11L, 12L, 13L, 14L);
      assertThat(firstColumn(exact.open(allocator))).containsExactly(12L, 13L);
      assertThat(exact.schema().names()).containsExactly("b");
    }
    assertThat(script.ledger().steps())
        .containsOnlyOnce("open_reader", "push_predicates", "prune_columns", "plan_partitions");
  }

  @Test
  void theyAreSettledByTheFirstLaterQuestion() {
    try (Reader reader = open(source()).scan().reader()) {
      reader.statistics();

      assertFails(INVALID_ARGUMENT, () -> reader.select(List.of("b")), "before you ask");
      assertFails(INVALID_ARGUMENT, () -> reader.limit(1), "before you ask");
      assertThat(reader.pushdown().schema().names()).containsExactly("a", "b", "c");
    }
  }
}
