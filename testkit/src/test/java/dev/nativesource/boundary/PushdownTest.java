package dev.nativesource.boundary;

import static dev.nativesource.error.ErrorCode.CONTRACT_VIOLATED;
import static dev.nativesource.error.ErrorCode.INVALID_ARGUMENT;
import static dev.nativesource.internal.wire.Messages.PredicateUse.PREDICATE_USE_COMPLETE;
import static dev.nativesource.internal.wire.Messages.PredicateUse.PREDICATE_USE_PARTIAL;
import static dev.nativesource.internal.wire.Messages.PredicateUse.PREDICATE_USE_UNUSED;
import static dev.nativesource.predicate.Predicates.column;
import static dev.nativesource.predicate.Predicates.not;
import static dev.nativesource.schema.Column.optional;
import static dev.nativesource.schema.Column.required;
import static dev.nativesource.schema.ColumnType.DATE;
import static dev.nativesource.schema.ColumnType.DOUBLE;
import static dev.nativesource.schema.ColumnType.LONG;
import static dev.nativesource.schema.ColumnType.STRING;
import static dev.nativesource.schema.ColumnType.TIMESTAMP;
import static dev.nativesource.schema.ColumnType.TIMESTAMP_NTZ;
import static dev.nativesource.testlibrary.Commands.reply;
import static dev.nativesource.testlibrary.Commands.replyLimitApplied;
import static dev.nativesource.testlibrary.Commands.replyUses;
import static dev.nativesource.testlibrary.RawArrays.doubles;
import static dev.nativesource.testlibrary.RawArrays.fixed;
import static dev.nativesource.testlibrary.RawArrays.longs;
import static dev.nativesource.testlibrary.RawArrays.range;
import static dev.nativesource.testlibrary.RawArrays.strings;
import static dev.nativesource.testlibrary.RawArrays.struct;
import static dev.nativesource.testlibrary.Rows.firstColumn;
import static dev.nativesource.testlibrary.Rows.listOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.internal.wire.Messages.CallReply;
import dev.nativesource.internal.wire.Messages.CallRequest;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.scan.Partition;
import dev.nativesource.scan.Reader;
import dev.nativesource.scan.Scan;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.testlibrary.RawArray;
import dev.nativesource.testlibrary.Script;
import java.io.IOException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.TimeZone;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A scan gives exactly what was asked for, whatever the library claims. */
class PushdownTest extends BoundaryTest {
  private static final Column NAME = optional("name", STRING);

  /** Returns a script of ids 0 to 4, in two batches, that ignores every predicate and limit. */
  private Script people() {
    return script()
        .declares(ID, NAME, optional("score", DOUBLE))
        .sends(
            struct(
                range(0, 3).named("id"),
                strings("ann", "bo", "").nullsAt(2).named("name"),
                doubles(1, Double.NaN, -0.0).named("score")),
            struct(
                range(3, 5).named("id"),
                strings("cy", "di").named("name"),
                doubles(7, 0).nullsAt(1).named("score")));
  }

  private List<Object> idsWhere(Predicate predicate) {
    Script claiming = people().on("push_predicates", replyUses(PREDICATE_USE_COMPLETE));
    return firsts(open(claiming).scan().where(predicate).select("id"));
  }

  private static CallRequest request(Script script, String step) {
    return script.ledger().request(step, CallRequest.parser());
  }

  @ParameterizedTest
  @CsvSource({"0, true", "0, false", "1, true", "1, false", "2, true", "2, false", "77, true"})
  void aClaimedFilterIsAppliedAnyway(int use, boolean prunes) {
    var answer = CallReply.newBuilder();
    answer.getPushPredicatesBuilder().addUsesValue(use);
    Script script = people().option("prune", prunes).on("push_predicates", reply(answer));
    Scan scan = open(script).scan().where(column("id").in(1, 2, 4)).select("name");
    assertThat(rows(scan)).containsExactly(listOf("bo"), listOf((Object) null), listOf("di"));
    try (Reader reader = scan.reader()) {
      assertThat(reader.pushdown().pushed()).hasSize(use == 0 ? 0 : 1);
      assertThat(reader.pushdown().remaining()).hasSize(1);
      assertThat(reader.pushdown().schema().columns()).containsExactly(NAME, ID);
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 1, 3, 4, 5, 7, 10, 11, 1L << 32})
  void aClaimedLimitIsAppliedAnyway(long limit) {
    Script script = people().option("partitions", 2).on("push_limit", replyLimitApplied());
    assertThat(firsts(open(script).scan().limit(limit)))
        .isEqualTo(listOf(0, 1, 2, 3, 4, 0, 1, 2, 3, 4).stream().limit(limit).toList());
    assertThat(script.ledger().requests("push_limit", CallRequest.parser()))
        .allMatch(request -> request.getPushLimit().getLimit() == limit);
  }

  @Test
  void aLimitStopsTheLibraryAtOnce() throws IOException {
    Script script = people().option("partitions", 5);
    try (ArrowReader reader = open(script).scan().limit(2).read(allocator)) {
      assertThat(reader.loadNextBatch()).isTrue();
      assertThat(reader.loadNextBatch()).isFalse();
      assertThat(script.ledger().count("batches_sent")).isOne();
      assertThat(script.ledger().count("live_streams")).isZero();
    }
  }

  @Test
  void aLimitCountsMatchingRowsAndIsNotPushedWithAFilter() {
    Script script = people();
    assertThat(firsts(open(script).scan().limit(2).where(column("id").greaterThan(1))))
        .isEqualTo(listOf(2, 3));
    assertThat(script.ledger().steps()).contains("push_predicates").doesNotContain("push_limit");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void columnsComeAsSelectedWhetherOrNotTheLibraryPrunes(boolean prunes) {
    Scan scan = open(people().option("prune", prunes)).scan();
    assertThat(rows(scan.select("name", "id", "name").limit(2)))
        .containsExactly(listOf("ann", 0, "ann"), listOf("bo", 1, "bo"));
    assertThat(rows(scan.select())).hasSize(5).containsOnly(List.of());
    assertThat(rows(scan.select().where(column("name").isNotNull()))).hasSize(4);
  }

  @Test
  void pruningThatIsClaimedAndNotDoneIsAnError() {
    var answer = CallReply.newBuilder();
    answer.getPruneColumnsBuilder().setPruned(true);
    Scan scan = open(people().on("prune_columns", reply(answer))).scan();
    assertFails(CONTRACT_VIOLATED, () -> rows(scan.select("name")), "expected", "found");
    assertFails(CONTRACT_VIOLATED, () -> rows(scan.select("score", "name", "id")), "score", "id");
  }

  @Test
  void theCallsComeInTheContractsOrder() {
    Script script = people();
    rows(open(script).scan().select("name").where(column("id").lessThan(3L)));
    assertThat(script.ledger().steps())
        .containsExactly(
            "open_source",
            "infer_schema",
            "open_reader",
            "push_predicates",
            "prune_columns",
            "plan_partitions",
            "serialize",
            "close",
            "open_partition",
            "read",
            "get_schema",
            "release_stream",
            "close");
    assertThat(request(script, "prune_columns").getPruneColumns().getColumnsList())
        .containsExactly("name", "id");
    assertThat(request(script, "push_predicates").getPushPredicates().getPredicatesJsonList())
        .containsExactly(
            """
            {"type":"function","name":"<","children":[{"type":"column","name":["id"]},\
            {"type":"literal","dataType":"bigint","value":3}]}\
            """);
  }

  @Test
  void answersGoByPositionAndAMissingOneIsUnused() {
    Script script =
        people().on("push_predicates", replyUses(PREDICATE_USE_UNUSED, PREDICATE_USE_PARTIAL));
    Predicate second = column("name").isNotNull();
    Scan scan = open(script).scan().where(column("id").greaterThan(0L).and(second));
    try (Reader reader = scan.where(column("id").lessThan(4L)).reader()) {
      assertThat(reader.pushdown().pushed()).containsExactly(second);
      assertThat(reader.pushdown().remaining()).hasSize(3);
    }
  }

  @Test
  void tooManyAnswersAreAnError() {
    Script script =
        people().on("push_predicates", replyUses(PREDICATE_USE_PARTIAL, PREDICATE_USE_PARTIAL));
    Scan scan = open(script).scan().where(column("name").isNull());
    assertFails(CONTRACT_VIOLATED, () -> rows(scan), "at most 1", "found 2");
  }

  @Test
  void aPredicateThatJsonCannotHoldIsAppliedButNotPushed() {
    Script script = people();
    Scan scan = open(script).scan().where(column("score").equalTo(Double.NaN)).limit(1);
    assertThat(firsts(scan)).isEqualTo(listOf(1));
    assertThat(script.ledger().steps()).doesNotContain("push_predicates", "push_limit");
    assertThat(firsts(Partition.fromBytes(scan.partitions().get(0).toBytes())))
        .isEqualTo(listOf(1));
  }

  private List<Object> firsts(Partition partition) {
    return firstColumn(partition.open(allocator));
  }

  @Test
  void nanIsAboveEverythingAndTheZerosAreEqual() {
    assertThat(idsWhere(column("score").greaterThan(5))).isEqualTo(listOf(1, 3));
    assertThat(idsWhere(column("score").lessThanOrEqualTo(5))).isEqualTo(listOf(0, 2));
    assertThat(idsWhere(column("score").equalTo(0))).isEqualTo(listOf(2));
    assertThat(idsWhere(column("score").in(0.0, 7.0))).isEqualTo(listOf(2, 3));
    assertThat(idsWhere(column("score").lessThan(0.0))).isEmpty();
  }

  @Test
  void onlyNullSafeEqualityKeepsANullUnderNot() {
    assertThat(idsWhere(not(column("score").nullSafeEqualTo(1)))).isEqualTo(listOf(1, 2, 3, 4));
    assertThat(idsWhere(not(column("score").equalTo(1)))).isEqualTo(listOf(1, 2, 3));
    assertThat(idsWhere(not(column("score").in(1.0, null)))).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTC", "America/Los_Angeles", "Pacific/Kiritimati"})
  void theJvmsZoneDoesNotMoveTimesBefore1970(String zone) {
    TimeZone original = TimeZone.getDefault();
    TimeZone.setDefault(TimeZone.getTimeZone(zone));
    try {
      assertCutsAtMinusOne(TIMESTAMP, "tsu:UTC", 8, Instant.parse("1969-12-31T23:59:59.999999Z"));
      assertCutsAtMinusOne(
          TIMESTAMP_NTZ, "tsu:", 8, LocalDateTime.parse("1969-12-31T23:59:59.999999"));
      assertCutsAtMinusOne(DATE, "tdD", 4, LocalDate.parse("1969-12-31"));
    } finally {
      TimeZone.setDefault(original);
    }
  }

  private void assertCutsAtMinusOne(ColumnType type, String format, int width, Object minusOne) {
    Script script = oneColumn(optional("t", type), fixed(format, width, -2, -1, 0));
    assertThat(firsts(open(script).scan().where(column("t").lessThanOrEqualTo(minusOne))))
        .isEqualTo(listOf(-2, -1));
    assertThat(request(script, "push_predicates").getPushPredicates().getPredicatesJson(0))
        .contains("\"value\":-1}");
  }

  @Test
  void aFilterOnAFieldSeesTheNullsOfItsStruct() {
    RawArray structs = struct(range(0, 3).named("a"), longs(5, 5, 6).named("b")).nullsAt(0);
    Column column = optional("s", structOf(required("a", LONG), required("b", LONG)));
    Scan scan = open(oneColumn(column, structs)).scan();
    assertThat(firsts(scan.where(column("s", "b").equalTo(5)))).containsExactly(listOf(1, 5));
    assertThat(firsts(scan.where(column("s", "b").isNull()))).containsExactly((Object) null);
  }

  @Test
  void aScanIsImmutableAndReadsAnyNumberOfTimes() {
    Scan all = open(people()).scan();
    Scan some = all.where(column("id").greaterThan(2)).select("id").limit(1);
    assertThat(firsts(some)).isEqualTo(firsts(some)).isEqualTo(listOf(3));
    assertThat(rows(all)).hasSize(5).allMatch(row -> row.size() == 3);
  }

  @Test
  void aStepThatMakesNoSenseIsRefused() {
    Scan scan = open(people()).scan();
    assertFails(INVALID_ARGUMENT, () -> scan.select("age"), "no column age", "id, name, score");
    assertFails(INVALID_ARGUMENT, () -> scan.where(column("Name").isNull()), "Did you mean name");
    assertFails(INVALID_ARGUMENT, () -> scan.where(column("id").startsWith("a")), "id");
    assertFails(INVALID_ARGUMENT, () -> scan.limit(-1), "limit", "-1");
    assertFails(INVALID_ARGUMENT, () -> scan.parallelism(0), "parallelism", "0");
  }
}
