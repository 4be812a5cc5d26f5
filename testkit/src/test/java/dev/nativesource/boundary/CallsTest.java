package dev.nativesource.boundary;

import static dev.nativesource.error.ErrorCode.CONTRACT_VIOLATED;
import static dev.nativesource.error.ErrorCode.INVALID_ARGUMENT;
import static dev.nativesource.error.ErrorCode.SOURCE_FAILED;
import static dev.nativesource.error.ErrorCode.UNSUPPORTED_OPERATION;
import static dev.nativesource.predicate.Predicates.column;
import static dev.nativesource.testlibrary.Commands.fail;
import static dev.nativesource.testlibrary.Commands.reply;
import static dev.nativesource.testlibrary.Commands.replyLimitApplied;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.nativesource.Capability;
import dev.nativesource.NativeSource;
import dev.nativesource.error.SourceException;
import dev.nativesource.internal.wire.Extensions.Extension;
import dev.nativesource.internal.wire.Extensions.OpenRequestCompanion;
import dev.nativesource.internal.wire.Messages.OpenReply;
import dev.nativesource.internal.wire.Messages.OpenRequest;
import dev.nativesource.scan.Reader;
import dev.nativesource.scan.Scan;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.testlibrary.Logs;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.testlibrary.TestLibrary;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.assertj.core.util.Throwables;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The rules of the six functions: replies, statuses, error texts and handles. */
class CallsTest extends BoundaryTest {
  private static final List<String> OPENS = List.of("open_source", "open_reader", "open_partition");
  private static final List<String> CALLS =
      List.of("infer_schema", "push_limit", "prune_columns", "plan_partitions", "serialize");

  /** Goes through every step but {@code push_predicates}, which excludes the limit. */
  private List<List<Object>> scanThroughEachStep(Script script) {
    return rows(open(script).scan().select().limit(9));
  }

  static Stream<String> stepsWithAReply() {
    return Stream.concat(OPENS.stream(), CALLS.stream());
  }

  static Stream<String> stepsThatCanFail() {
    return Stream.concat(stepsWithAReply(), Stream.of("read", "get_schema"));
  }

  static Stream<Arguments> badReplies() {
    return stepsWithAReply()
        .flatMap(
            step ->
                Stream.of(
                    arguments(step, "reply x reply x", "twice"),
                    arguments(step, "reply xffffff", "cannot be decoded"),
                    arguments(step, "reply_with_length -1 x00", "negative length -1"),
                    arguments(step, "reply_with_length 3 -", "NULL")));
  }

  /** The check after each test shows that a handle which came with the reply was closed. */
  @ParameterizedTest
  @MethodSource("badReplies")
  void aBadReplyIsAnError(String step, String commands, String words) {
    assertFails(CONTRACT_VIOLATED, () -> scanThroughEachStep(ids().on(step, commands)), words);
  }

  @Test
  void aReplyToAnotherRequestIsAnError() {
    Script script = ids().on("plan_partitions", replyLimitApplied());
    assertFails(CONTRACT_VIOLATED, () -> rows(script), "PLAN_PARTITIONS", "PUSH_LIMIT");
  }

  @ParameterizedTest
  @ValueSource(strings = {"silence", "reply x", "reply -", "reply_padding 100"})
  void silenceAnEmptyReplyAndUnknownFieldsAllMeanTheDefaults(String command) {
    Script script = ids().stream(idBatch(0, 2));
    for (String step : List.of("open_reader", "push_limit", "prune_columns", "open_partition")) {
      script.on(step, command);
    }
    assertThat(scanThroughEachStep(script)).hasSize(2);
    assertThat(rows(script.on("plan_partitions", command))).isEmpty();
    assertThat(open(script.on("infer_schema", command)).inferSchema()).isEmpty();
    assertThat(open(script.on("open_source", command)).capabilities()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"open_source", "open_reader", "open_partition"})
  void aNullHandleIsAnError(String step) {
    assertFails(CONTRACT_VIOLATED, () -> rows(ids().on(step, "withhold")), "NULL handle");
  }

  @Test
  void successWithoutAStreamOrASchemaIsAnError() {
    assertFails(CONTRACT_VIOLATED, () -> rows(ids().on("read", "withhold")), "no stream");
    assertFails(CONTRACT_VIOLATED, () -> rows(ids().on("get_schema", "withhold")), "schema");
  }

  @ParameterizedTest
  @ValueSource(strings = {"get_schema", "get_next"})
  void aStreamWithoutACallbackIsAnError(String callback) {
    assertFails(
        CONTRACT_VIOLATED, () -> rows(ids().option("missing_callback", callback)), callback);
  }

  @ParameterizedTest
  @MethodSource("stepsThatCanFail")
  void aFailureCarriesTheLibrarysText(String step) {
    Script script = ids().on(step, fail("le disque est plein: 100 % {} 語"));
    assertFails(SOURCE_FAILED, () -> scanThroughEachStep(script))
        .hasMessageStartingWith("test_library could not ")
        .hasMessageEndingWith(": le disque est plein: 100 % {} 語");
  }

  @ParameterizedTest
  @MethodSource("stepsThatCanFail")
  void aFailureWithoutATextCarriesItsStatus(String step) {
    assertFails(SOURCE_FAILED, () -> scanThroughEachStep(ids().on(step, "fail -7 -")), "status -7");
    assertFails(SOURCE_FAILED, () -> scanThroughEachStep(ids().on(step, "fail 22 x")), "status 22");
  }

  @Test
  void aFailureNamesItsSourceAndAction() {
    Scan scan = open(ids().on("push_predicates", fail("no"))).scan().where(column("id").isNull());
    assertThatThrownBy(() -> rows(scan))
        .hasMessage("test_library could not plan a scan: no")
        .isInstanceOfSatisfying(
            SourceException.class,
            failure ->
                assertThat(List.of(failure.source(), failure.action()))
                    .containsExactly("test_library", "plan a scan"));
  }

  @Test
  void aFailureOutweighsTheReplyBeforeIt() {
    Script script = ids().on("plan_partitions", "reply x reply x", fail("the real cause"));
    assertFails(SOURCE_FAILED, () -> rows(script), "the real cause");
  }

  @Test
  void aLibraryMayLackItsErrorFunctions() {
    Script calls = ids().in(TestLibrary.discovery("-DNO_LAST_ERROR")).on("read", fail("unseen"));
    assertFails(SOURCE_FAILED, () -> rows(calls), "status 5");
    Script stream = ids().option("missing_callback", "get_last_error").stream(fail("unseen"));
    assertFails(SOURCE_FAILED, () -> rows(stream), "status 5");
  }

  @Test
  void anErrorTextEndsAtItsNulAndNeedNotBeUtf8() {
    assertFails(SOURCE_FAILED, () -> rows(ids().stream(fail("before\0after"))))
        .hasMessageEndingWith(": before");
    assertFails(SOURCE_FAILED, () -> rows(ids().stream("fail 5 x61ff62")))
        .hasMessageEndingWith(": a\ufffdb");
  }

  @Test
  void anErrorInTheThirdBatchNeverLooksLikeTheEnd() throws IOException {
    Script script = ids().stream(idBatch(0, 1), idBatch(1, 2), fail("torn page"), idBatch(2, 3));
    try (ArrowReader reader = open(script).scan().read(allocator)) {
      assertThat(reader.loadNextBatch()).isTrue();
      assertThat(reader.loadNextBatch()).isTrue();
      assertFails(SOURCE_FAILED, reader::loadNextBatch, "torn page");
      assertFails(SOURCE_FAILED, reader::loadNextBatch, "torn page");
      assertThat(reader.getVectorSchemaRoot().getRowCount()).isZero();
    }
    assertThat(script.ledger().count("batches_sent")).isEqualTo(2);
  }

  @Test
  void anErrorInALaterPartitionFailsTheScan() {
    Script script = ids().option("partitions", 3).stream(idBatch(0, 1)).stream(2, fail("gone"));
    assertFails(SOURCE_FAILED, () -> rows(script), "gone");
  }

  @Test
  void theOpenRequestHasTheVersionLowerCaseKeysAndOurExtension() {
    Script script = ids().option("MiXed_İ_I", "Value");
    open(script);
    OpenRequest request = script.ledger().request("open_source", OpenRequest.parser());
    assertThat(request.getProtocolVersion()).isEqualTo(1);
    assertThat(request.getSparkVersion()).isEmpty();
    assertThat(request.getDataSource().getName()).isEqualTo("test_library");
    assertThat(request.getDataSource().getOptionsMap()).containsEntry("mixed_i\u0307_i", "Value");
    assertThat(
            script
                .ledger()
                .request("open_source", OpenRequestCompanion.parser())
                .getExtensionsList())
        .contains(Extension.EXTENSION_ENCODINGS);
  }

  @Test
  void keysThatDifferOnlyInCaseMustAgree() {
    Script script = ids().option("token", "first secret").option("TOKEN", "second secret");
    assertFails(INVALID_ARGUMENT, script::open, "twice").hasMessageNotContaining("secret");
  }

  @Test
  void anUndeclaredOperationIsRefusedWithoutACall() {
    int unknown = 99;
    var writesOnly = OpenReply.newBuilder().addAllCapabilitiesValue(List.of(3, 5, unknown));
    Script script = ids().on("open_source", reply(writesOnly));
    NativeSource source = open(script);
    assertThat(source.capabilities()).containsExactly(Capability.BATCH_WRITE, Capability.TRUNCATE);
    assertFails(UNSUPPORTED_OPERATION, source::scan, "BATCH_READ");
    assertFails(UNSUPPORTED_OPERATION, () -> source.scan(SourceSchema.of(ID)), "BATCH_READ");
    assertThat(script.ledger().steps()).containsExactly("open_source");
  }

  @Test
  void optionValuesAppearInNoMessageLogOrDescription() {
    Logs.clear();
    List<Object> texts = new ArrayList<>();
    for (String step : stepsWithAReply().toList()) {
      for (String commands : List.of("reply xffffff", "fail 1 -")) {
        Script script = ids().option("password", "hunter2").on(step, commands);
        assertThatThrownBy(() -> scanThroughEachStep(script))
            .hasMessageContaining("test_library")
            .satisfies(
                failure -> assertThat(Throwables.getStackTrace(failure)).doesNotContain("hunter2"));
      }
    }
    NativeSource source = open(ids().option("password", "hunter2"));
    try (Reader reader = source.scan().reader()) {
      texts.addAll(List.of(source, source.scan(), reader, reader.pushdown()));
      texts.addAll(reader.planPartitions());
    }
    texts.addAll(Logs.lines());
    assertThat(texts.toString()).contains("test_library").doesNotContain("hunter2");
  }
}
