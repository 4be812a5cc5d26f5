package dev.nativesource.check;

import static dev.nativesource.check.Check.ABI_VERSION;
import static dev.nativesource.check.Check.APPEND;
import static dev.nativesource.check.Check.BATCHES;
import static dev.nativesource.check.Check.ERROR_TEXTS;
import static dev.nativesource.check.Check.EXTENSIONS;
import static dev.nativesource.check.Check.HANDLES;
import static dev.nativesource.check.Check.LIMITS;
import static dev.nativesource.check.Check.OPEN;
import static dev.nativesource.check.Check.OVERWRITE;
import static dev.nativesource.check.Check.PREDICATES;
import static dev.nativesource.check.Check.PROJECTIONS;
import static dev.nativesource.check.Check.SCHEMA;
import static dev.nativesource.check.Check.STREAM_REPLAY;
import static dev.nativesource.check.Check.SYMBOLS;
import static dev.nativesource.check.Check.UNKNOWN_FIELDS;
import static dev.nativesource.check.Check.VERSION_1_HOST;
import static dev.nativesource.testlibrary.Commands.batch;
import static dev.nativesource.testlibrary.Commands.fail;
import static dev.nativesource.testlibrary.Commands.reply;
import static dev.nativesource.testlibrary.Commands.replyExtensions;
import static dev.nativesource.testlibrary.Commands.replyLimitApplied;
import static dev.nativesource.testlibrary.Commands.replyUses;
import static dev.nativesource.testlibrary.RawArrays.binaries;
import static dev.nativesource.testlibrary.RawArrays.ints;
import static dev.nativesource.testlibrary.RawArrays.longs;
import static dev.nativesource.testlibrary.RawArrays.nulls;
import static dev.nativesource.testlibrary.RawArrays.pack;
import static dev.nativesource.testlibrary.RawArrays.runs;
import static dev.nativesource.testlibrary.RawArrays.strings;
import static dev.nativesource.testlibrary.RawArrays.stringsAs;
import static dev.nativesource.testlibrary.RawArrays.struct;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.internal.wire.Extensions.Extension;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.internal.wire.Messages.CallReply;
import dev.nativesource.internal.wire.Messages.PredicateUse;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.testlibrary.RawArray;
import dev.nativesource.testlibrary.Script;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Each scripted misbehaviour of the test library fails its check, and none that this builds on. */
class MisbehaviourTest {
  private static final Column ID = Column.required("id", ColumnType.LONG);
  private static final Column TEXT = Column.optional("text", ColumnType.STRING);

  private static RawArray ids() {
    return longs(1, 2, 3).named("id");
  }

  private static RawArray texts() {
    return strings("a", "b", "c").named("text");
  }

  private static Script sound() {
    return sending(ids(), texts());
  }

  private static Script sending(RawArray... columns) {
    return new Script().declares(ID, TEXT).sends(struct(columns));
  }

  private static DynamicTest fails(Check check, Script script, String detail, String... flags) {
    return DynamicTest.dynamicTest(
        check + ": " + detail,
        () ->
            assertThat(
                    Runs.onlyFailure(Runs.here(check, script.options(), null, flags), check)
                        .detail())
                .contains(detail));
  }

  @TestFactory
  Stream<DynamicTest> builds() {
    return Stream.of(
        fails(SYMBOLS, sound(), "does not export spark_ds_stream", "-DNO_STREAM"),
        fails(SYMBOLS, sound(), "the function-table interface", "-DONLY_INIT"),
        fails(ABI_VERSION, sound(), "expected ABI version 1 but found 2", "-DABI_VERSION=2"),
        fails(ERROR_TEXTS, sound(), "status 1 and no error text", "-DNO_LAST_ERROR"),
        fails(ERROR_TEXTS, sound(), "changed this thread's error text", "-DSHARED_ERROR"));
  }

  @TestFactory
  Stream<DynamicTest> calls() {
    var planReply =
        CallReply.newBuilder().setPlanPartitions(Messages.PlanPartitionsReply.getDefaultInstance());
    return Stream.of(
        fails(
            OPEN, sound().on("open_source", fail("no such host")), "open DataSource: no such host"),
        fails(OPEN, sound().on("open_source", "fail 7 -"), "status 7 and no error text"),
        fails(OPEN, sound().on("open_source", "fail 7 xff41"), "its error text is not UTF-8"),
        fails(OPEN, sound().on("open_source", "withhold"), "a NULL handle"),
        fails(OPEN, sound().on("open_source", "silence"), "it declares no capability"),
        fails(OPEN, sound().on("open_source", "reply x0801 reply x0801"), "it replied twice"),
        fails(
            OPEN,
            sound().on("open_source", "on_thread reply x0801"),
            "replied from another thread"),
        fails(SCHEMA, sound().on("infer_schema", "reply xff"), "its reply cannot be decoded"),
        fails(
            SCHEMA, sound().on("infer_schema", "reply_with_length -1 x00"), "the negative length"),
        fails(SCHEMA, sound().on("infer_schema", "reply_with_length 4 -"), "a NULL pointer"),
        fails(
            SCHEMA, sound().on("infer_schema", "reply_padding 300000000"), "the limit is 256 MiB"),
        fails(SCHEMA, sound().on("infer_schema", reply(planReply)), "found one to PLAN_PARTITIONS"),
        fails(BATCHES, sound().on("plan_partitions", fail("no plan")), "PlanPartitions: no plan"),
        fails(
            UNKNOWN_FIELDS,
            sound().on("unknown_call", "fail 1 -"),
            "an unknown call: it failed with status 1 and no"),
        fails(
            EXTENSIONS,
            sound().on("open_partition", replyExtensions(Extension.EXTENSION_ENCODINGS)),
            "encodings, which the host did not offer"),
        fails(
            STREAM_REPLAY,
            sound().option("capabilities", 2).on("latest_offset", "silence"),
            "LatestOffset: expected an offset that is JSON"));
  }

  @TestFactory
  Stream<DynamicTest> streams() {
    String good = batch(ids(), texts());
    return Stream.of(
        fails(BATCHES, sound().on("read", "withhold"), "returned no stream"),
        fails(BATCHES, sound().on("get_schema", "withhold"), "expected a schema"),
        fails(BATCHES, sound().option("missing_callback", "get_schema"), "has no get_schema"),
        fails(BATCHES, sound().option("missing_callback", "get_next"), "has no get_next"),
        fails(
            BATCHES, sound().option("missing_callback", "get_last_error"), "has no get_last_error"),
        fails(BATCHES, sound().stream(good, good, fail("disk is gone")), "get_next: disk is gone"),
        fails(HANDLES, sound().option("release", "poisons_batch"), "the values of a batch changed"),
        fails(
            HANDLES,
            sound().option("release", "leaves_callback"),
            "ArrowArrayStream did not set `release` to NULL"));
  }

  @TestFactory
  Stream<DynamicTest> batches() {
    RawArray notUtf8 =
        binaries("u", List.of(new byte[0], new byte[0], new byte[] {-1})).named("text");
    return Stream.of(
        fails(BATCHES, sending(ids()), "expected column text at position 1"),
        fails(BATCHES, sending(texts().named("id"), texts()), "in column id, expected"),
        fails(BATCHES, sending(ids().nullsAt(1), texts()), "in partition 0, in column id"),
        fails(BATCHES, sending(ids(), notUtf8), "expected UTF-8"),
        fails(BATCHES, sending(ids(), texts().buffer(1, pack(4, 0, 2, 1, 3))), "in column text"),
        fails(BATCHES, sending(ids(), texts().length(2)), "a length of at least 3"),
        fails(BATCHES, sending(ids(), texts().inArray("n_buffers 2")), "expected 3 buffers"),
        fails(BATCHES, sending(ids(), texts().inArray("released")), "one that is released"),
        fails(BATCHES, sending(ids(), texts().nullCount(1)), "a validity buffer"),
        fails(BATCHES, sound().sends(struct(ids(), texts()).nullsAt(0)), "no null rows"),
        fails(
            BATCHES,
            sound().sends(struct(ids(), texts()).inSchema("null_child")),
            "expected a schema but found NULL"),
        fails(
            BATCHES,
            sound().option("partitions", 40).stream(39, batch(ids(), notUtf8)),
            "in partition 39"));
  }

  @TestFactory
  Stream<DynamicTest> whatOnlyThisHostTakes() {
    return Stream.of(
        fails(
            VERSION_1_HOST,
            sending(longs(0, 1, 2, 3).named("id").slice(1, 3), texts()),
            "in column id, expected offset 0 but found a slice at offset 1"),
        fails(
            VERSION_1_HOST,
            sound().sends(struct(ids(), texts()).slice(1, 2)),
            "in the batch, expected offset 0"),
        fails(
            VERSION_1_HOST,
            sending(ids(), ints(2, 1, 0).named("text").dictionary(texts())),
            "expected Utf8 but found a dictionary"),
        fails(
            VERSION_1_HOST,
            sending(ids(), runs(3, ints(3), strings("a")).named("text")),
            "expected Utf8 but found RunEndEncoded"),
        fails(
            VERSION_1_HOST,
            sending(ints(1, 2, 3).named("id"), texts()),
            "expected Int(64, true) but found Int(32, true)"),
        fails(
            VERSION_1_HOST,
            sending(ids(), nulls(3).named("text")),
            "expected Utf8 but found Null"));
  }

  @TestFactory
  Stream<DynamicTest> claims() {
    var pruned =
        CallReply.newBuilder()
            .setPruneColumns(Messages.PruneColumnsReply.newBuilder().setPruned(true));
    PredicateUse complete = PredicateUse.PREDICATE_USE_COMPLETE;
    return Stream.of(
        fails(
            PREDICATES, sound().on("push_predicates", replyUses(complete)), "completely, but sent"),
        fails(
            PREDICATES,
            sound().on("push_predicates", replyUses(complete, complete)),
            "expected at most 1 answers but found 2"),
        fails(
            LIMITS,
            sound().on("push_limit", replyLimitApplied()),
            "it claims to apply the limit, but partition 0 sent at least 3 rows"),
        fails(
            PROJECTIONS,
            sound().on("prune_columns", reply(pruned)),
            "expected no more columns at position 0"),
        fails(
            PROJECTIONS,
            sound().option("prune", true).on("prune_columns", "silence"),
            "expected column id at position 0"));
  }

  @Test
  void aWriterThatLeavesBatchesFailsTheAppend(@TempDir Path directory) {
    Map<String, String> scratch = Runs.with(Runs.scratch(directory, "none"), "on.write", "pull 0");

    assertThat(Runs.onlyFailure(Runs.here(APPEND, Map.of(), scratch), APPEND).detail())
        .contains("before it had pulled every batch");
  }

  @Test
  void everyHostTakesLargeStringsAndViews() {
    for (String format : List.of("U", "vu")) {
      Script script =
          sending(ids(), stringsAs(format, "a", "b", "longer than twelve bytes").named("text"));

      Runs.assertPasses(Runs.here(VERSION_1_HOST, script.options(), null), VERSION_1_HOST);
    }
  }

  @Test
  void aSinkThatNobodyCanSeeIsNotCalledSoundNorOverwritten() {
    Script sink = new Script().option("capabilities", "3 5");

    Report report = Runs.here(OVERWRITE, sink.options(), sink.options());

    report.assertPassed();
    assertThat(Runs.resultOf(report, APPEND).detail())
        .isEqualTo("its calls succeeded, but the rows cannot be read back");
    assertThat(Runs.resultOf(report, OVERWRITE).detail()).endsWith("so it is not overwritten");
  }
}
