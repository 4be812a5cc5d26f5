package dev.nativesource.boundary;

import static dev.nativesource.error.ErrorCode.CONTRACT_VIOLATED;
import static dev.nativesource.error.ErrorCode.INVALID_ARGUMENT;
import static dev.nativesource.error.ErrorCode.SOURCE_FAILED;
import static dev.nativesource.error.ErrorCode.UNSUPPORTED_OPERATION;
import static dev.nativesource.internal.wire.Extensions.Extension.EXTENSION_ADMISSION_CONTROL;
import static dev.nativesource.internal.wire.Extensions.Extension.EXTENSION_EXACT_FILTERS;
import static dev.nativesource.internal.wire.Extensions.Extension.EXTENSION_FILE_FORMAT;
import static dev.nativesource.internal.wire.Extensions.Extension.EXTENSION_METRICS;
import static dev.nativesource.internal.wire.Extensions.Extension.EXTENSION_STATISTICS;
import static dev.nativesource.internal.wire.Messages.PredicateUse.PREDICATE_USE_COMPLETE;
import static dev.nativesource.internal.wire.Messages.PredicateUse.PREDICATE_USE_PARTIAL;
import static dev.nativesource.predicate.Predicates.column;
import static dev.nativesource.schema.Column.required;
import static dev.nativesource.schema.ColumnType.LONG;
import static dev.nativesource.testlibrary.Commands.fail;
import static dev.nativesource.testlibrary.Commands.reply;
import static dev.nativesource.testlibrary.Commands.replyExtensions;
import static dev.nativesource.testlibrary.Commands.replyLimitApplied;
import static dev.nativesource.testlibrary.Commands.replyUses;
import static dev.nativesource.testlibrary.RawArrays.range;
import static dev.nativesource.testlibrary.RawArrays.struct;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.Capability;
import dev.nativesource.NativeSource;
import dev.nativesource.internal.protobuf.BytesValue;
import dev.nativesource.internal.wire.Extensions;
import dev.nativesource.internal.wire.Extensions.CallReplyCompanion;
import dev.nativesource.internal.wire.Extensions.CallRequestCompanion;
import dev.nativesource.internal.wire.Extensions.MetricValues;
import dev.nativesource.internal.wire.Extensions.OpenReplyCompanion;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.metric.Metric;
import dev.nativesource.metric.Metrics;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.scan.Reader;
import dev.nativesource.scan.Scan;
import dev.nativesource.scan.Statistics;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.stream.MicroBatchStream;
import dev.nativesource.stream.Offset;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.write.TaskWriter;
import dev.nativesource.write.WriteMode;
import dev.nativesource.write.Writer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An extension changes what the host does only for a handle that lists it. */
class ExtensionsTest extends BoundaryTest {
  /** The test library's step for any call that version 1 lacks. */
  private static final String CALL = "unknown_call";

  private static final Offset START = new Offset("0");
  private static final Offset END = new Offset("9");

  private static OpenReplyCompanion.Builder having(Extensions.Extension extension) {
    return OpenReplyCompanion.newBuilder().addExtensions(extension);
  }

  private Script declaring(OpenReplyCompanion.Builder companion) {
    var all = Messages.OpenReply.newBuilder().addAllCapabilitiesValue(List.of(1, 2, 3));
    return ids().on("open_source", reply(all, companion));
  }

  private static MetricValues.Builder pages(long count) {
    return MetricValues.newBuilder().putValues("pages", count);
  }

  @Test
  void aVersion1LibraryGetsNoNewCall() {
    Script script = ids().option("capabilities", "1 2").stream(idBatch(0, 3));
    NativeSource source = open(script);
    var metrics = new Metrics();

    assertThat(firsts(source.scan().withOptions(ReadOptions.defaults().withMetrics(metrics))))
        .isEqualTo(idRange(0, 3));
    assertThat(metrics.totals()).isEmpty();
    assertThat(source.metrics()).isEmpty();
    assertThat(source.scan().statistics()).isEqualTo(Statistics.UNKNOWN);
    assertFails(UNSUPPORTED_OPERATION, source::fileFormat, "FILE_READ");
    try (MicroBatchStream stream = source.stream()) {
      assertFails(UNSUPPORTED_OPERATION, () -> stream.limit(START, END, 1), "ADMISSION_CONTROL");
    }
    assertThat(script.ledger().steps()).doesNotContain(CALL);
  }

  @Test
  void whatALibraryDescribesCountsOnlyWithItsExtension() {
    var companion = OpenReplyCompanion.newBuilder().addExtensionsValue(99);
    companion.addMetricsBuilder().setName("pages");
    companion.getFileFormatBuilder().setReadable(true);
    NativeSource source = open(declaring(companion));

    assertThat(source.metrics()).isEmpty();
    assertThat(source.capabilities())
        .containsExactly(
            Capability.BATCH_READ, Capability.MICRO_BATCH_READ, Capability.BATCH_WRITE);
  }

  @Test
  void statisticsComeAfterThePushdownAndPlanNothing() {
    var answer = CallReplyCompanion.newBuilder();
    answer.getEstimateStatisticsBuilder().setRows(0).setBytes(-1);
    Script script =
        declaring(having(EXTENSION_STATISTICS))
            .on("open_reader", replyExtensions(EXTENSION_STATISTICS))
            .on(CALL, reply(answer));

    assertThat(open(script).scan().where(column("id").greaterThan(1)).statistics())
        .isEqualTo(new Statistics(OptionalLong.of(0), OptionalLong.empty()));
    assertThat(script.ledger().steps()).containsSequence("push_predicates", CALL, "close");
  }

  @ParameterizedTest
  @CsvSource({"1, 1, ''", "1, 4, 4", "2, 5, 2 2", "3, 4, ''", "3, 2, ''"})
  void partitionsShareTheThreadsThatOutnumberThem(int partitions, int threads, String shares) {
    Script script = ids().option("partitions", partitions).stream(idBatch(0, 3));

    assertThat(firsts(open(script).scan().parallelism(threads))).hasSize(3 * partitions);
    assertThat(String.join(" ", script.ledger().texts("task_threads"))).isEqualTo(shares);
  }

  @Test
  void aReplyToAnotherCallIsRefused() {
    Script script =
        declaring(having(EXTENSION_STATISTICS))
            .on("open_reader", replyExtensions(EXTENSION_STATISTICS))
            .on(CALL, reply(CallReplyCompanion.newBuilder().setReportMetrics(pages(1))));

    assertFails(
        CONTRACT_VIOLATED,
        open(script).scan()::statistics,
        "ESTIMATE_STATISTICS",
        "REPORT_METRICS");
  }

  /** It sends the ids 0 to 4 whatever it is asked, which shows what the host checks. */
  private Script exact(Messages.PredicateUse... uses) {
    return script()
        .declares(ID, required("other", LONG))
        .sends(struct(range(0, 5).named("id"), range(10, 15).named("other")))
        .option("prune", true)
        .on("open_reader", replyExtensions(EXTENSION_EXACT_FILTERS))
        .on("push_predicates", replyUses(uses))
        .on("push_limit", replyLimitApplied());
  }

  @Test
  void anExactFilterIsTrustedTakesALimitAndLosesItsColumns() {
    Script script = exact(PREDICATE_USE_COMPLETE);
    Scan scan = open(script).scan().where(column("other").greaterThan(12)).select("id").limit(2);

    assertThat(firsts(scan)).isEqualTo(idRange(0, 2));
    assertThat(
            script
                .ledger()
                .request("prune_columns", Messages.CallRequest.parser())
                .getPruneColumns()
                .getColumnsList())
        .containsExactly("id");
    try (Reader reader = scan.reader()) {
      assertThat(reader.pushdown().remaining()).isEmpty();
      assertThat(reader.pushdown().limitPushed()).isTrue();
      assertThat(reader.pushdown().schema().names()).containsExactly("id");
    }
  }

  @Test
  void whatIsNotCompleteIsStillCheckedAndKeepsTheLimitBack() {
    Script script = exact(PREDICATE_USE_COMPLETE, PREDICATE_USE_PARTIAL);
    Scan scan =
        open(script)
            .scan()
            .where(column("id").lessThan(Double.NaN))
            .where(column("id").lessThan(0))
            .where(column("other").greaterThan(11))
            .where(column("other").lessThan(14))
            .select("id")
            .limit(9);

    assertThat(firsts(scan)).isEqualTo(idRange(2, 4));
    assertThat(script.ledger().steps()).doesNotContain("push_limit");
  }

  private Script measuring() {
    OpenReplyCompanion.Builder source = having(EXTENSION_METRICS);
    source.addMetricsBuilder().setName("pages").setUnitValue(77);
    return declaring(source)
        .on("open_partition", replyExtensions(EXTENSION_METRICS))
        .on("open_data_writer", replyExtensions(EXTENSION_METRICS))
        .on(CALL, reply(CallReplyCompanion.newBuilder().setReportMetrics(pages(7))));
  }

  @Test
  void theTotalsOfPartitionsAddUpHoweverOftenTheyAreFetched() {
    NativeSource source =
        open(measuring().option("partitions", 3).stream(idBatch(0, 2), idBatch(2, 4)));
    var metrics = new Metrics();

    assertThat(
            firsts(
                source
                    .scan()
                    .parallelism(2)
                    .withOptions(ReadOptions.defaults().withMetrics(metrics))))
        .hasSize(12);
    assertThat(source.metrics()).containsExactly(new Metric("pages", "pages", Metric.Unit.COUNT));
    assertThat(metrics.totals()).isEqualTo(Map.of("pages", 21L));
  }

  @Test
  void metricsAreFetchedOnlyForSomeoneWhoWantsThem() {
    Script script = measuring().stream(idBatch(0, 2)).on(CALL, fail("not wanted"));

    assertThat(firsts(open(script).scan())).isEqualTo(idRange(0, 2));
  }

  @Test
  void aReadThatStopsEarlyFetchesItsLastMetrics() {
    Script script = measuring().stream(idBatch(0, 2), idBatch(2, 4));
    var options = ReadOptions.defaults().withMetrics(new Metrics());

    assertThat(firsts(open(script).scan().limit(1).withOptions(options))).hasSize(1);
    assertThat(script.ledger().details(CALL)).hasSize(2);
  }

  @Test
  void aReadThatFailsFetchesItsLastMetrics() {
    var metrics = new Metrics();
    var options = ReadOptions.defaults().withMetrics(metrics);
    Scan scan = open(measuring().stream(fail("no batch"))).scan().withOptions(options);

    assertFails(SOURCE_FAILED, () -> firsts(scan), "no batch");
    assertThat(metrics.totals()).isEqualTo(Map.of("pages", 7L));
  }

  @Test
  void aTaskWriterHasItsFinalMetricsAfterItsCommit() {
    Script script =
        measuring()
            .on(
                "commit_data_writer",
                reply(CallReplyCompanion.newBuilder().setFinalMetrics(pages(9))));

    try (Writer writer = open(script).writer(new SourceSchema(List.of(ID)), WriteMode.APPEND);
        TaskWriter task = writer.taskFactory().open(0)) {
      task.commit();
      assertThat(task.metrics()).isEqualTo(Map.of("pages", 9L));
    }
  }

  private Script admitting(String offset) {
    var answer = CallReplyCompanion.newBuilder();
    answer.getLimitRangeBuilder().setOffsetJson(offset);
    return declaring(having(EXTENSION_ADMISSION_CONTROL))
        .on("open_stream_reader", replyExtensions(EXTENSION_ADMISSION_CONTROL))
        .on(CALL, reply(answer));
  }

  @Test
  void aRangeIsLimitedByTheLibraryUnlessItIsEmpty() {
    Script script = admitting("4");
    try (MicroBatchStream stream = open(script).stream()) {
      assertThat(stream.limit(START, END, 4)).isEqualTo(new Offset("4"));
      assertThat(stream.limit(END, END, 4)).isEqualTo(END);
      assertFails(INVALID_ARGUMENT, () -> stream.limit(START, END, 0), "1 or more rows");
    }
    assertThat(script.ledger().request(CALL, CallRequestCompanion.parser()).getLimitRange())
        .returns("0", Extensions.LimitRange::getStartJson)
        .returns("9", Extensions.LimitRange::getEndJson)
        .returns(4L, Extensions.LimitRange::getMaxRows);
  }

  @Test
  void aLimitThatDoesNotAdvanceCannotPassForTheEnd() {
    try (MicroBatchStream stream = open(admitting("0")).stream()) {
      assertFails(CONTRACT_VIOLATED, () -> stream.limit(START, END, 4), "after the start");
    }
  }

  /** The test library touches no file, so this starts one in its place. */
  private TaskWriter start(Script task, Path file) throws IOException {
    var taskSource = Messages.DataSource.newBuilder().putAllOptions(task.options()).build();
    var plan = CallReplyCompanion.newBuilder();
    plan.getPlanFileWritesBuilder()
        .setState(BytesValue.of(taskSource.toByteString()).toByteString());
    OpenReplyCompanion.Builder format = having(EXTENSION_FILE_FORMAT);
    format.getFileFormatBuilder().setWritable(true);
    NativeSource source = open(declaring(format).on(CALL, reply(plan)));
    TaskWriter writer = source.fileFormat().writerFactory(SourceSchema.of(ID)).open(file);
    Files.writeString(file, "rows");
    return writer;
  }

  @Test
  void aCommittedFileStays(@TempDir Path directory) throws IOException {
    Path file = directory.resolve("part");
    try (TaskWriter writer = start(script(), file)) {
      writer.commit();
    }

    assertThat(file).hasContent("rows");
  }

  @Test
  void aFileThatTheLibraryCannotAbortIsRemovedOnce(@TempDir Path directory) throws IOException {
    Path file = directory.resolve("part");
    var wrongReply = CallReplyCompanion.newBuilder().setReportMetrics(pages(1));
    TaskWriter writer = start(script().on("commit_data_writer", reply(wrongReply)), file);

    assertFails(CONTRACT_VIOLATED, writer::commit, "COMMIT_DATA_WRITER");
    writer.close();
    assertThat(file).doesNotExist();

    Files.writeString(file, "the next attempt");
    writer.close();
    assertThat(file).exists();
  }
}
