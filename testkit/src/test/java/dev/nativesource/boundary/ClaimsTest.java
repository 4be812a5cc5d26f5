package dev.nativesource.boundary;

import static dev.nativesource.error.ErrorCode.CONTRACT_VIOLATED;
import static dev.nativesource.predicate.Predicates.column;
import static dev.nativesource.testlibrary.Commands.reply;
import static dev.nativesource.testlibrary.RawArrays.ints;
import static dev.nativesource.testlibrary.RawArrays.list;
import static dev.nativesource.testlibrary.RawArrays.longs;
import static dev.nativesource.testlibrary.RawArrays.runs;
import static dev.nativesource.testlibrary.RawArrays.strings;
import static dev.nativesource.testlibrary.RawArrays.struct;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.file.FileReaderFactory;
import dev.nativesource.internal.protobuf.ByteString;
import dev.nativesource.internal.wire.Extensions;
import dev.nativesource.internal.wire.Extensions.CallReplyCompanion;
import dev.nativesource.internal.wire.Extensions.CallRequestCompanion;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.internal.wire.Messages.CallReply;
import dev.nativesource.internal.wire.Pushdowns;
import dev.nativesource.predicate.Predicates;
import dev.nativesource.scan.Aggregate;
import dev.nativesource.scan.Partition;
import dev.nativesource.scan.PartitionAttributes;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.scan.Reader;
import dev.nativesource.scan.RuntimeFilter;
import dev.nativesource.scan.Scan;
import dev.nativesource.scan.ScanLayout;
import dev.nativesource.scan.Statistics;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.testlibrary.RawArray;
import dev.nativesource.testlibrary.RawArrays;
import dev.nativesource.testlibrary.Rows;
import dev.nativesource.testlibrary.Script;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What the host does with a library's answers about aggregates, fields, layouts and tables. */
class ClaimsTest extends BoundaryTest {
  /** The test library's step for any call that version 1 lacks. */
  private static final String CALL = "unknown_call";

  private static final String SEVEN = "{\"type\":\"literal\",\"dataType\":\"bigint\",\"value\":7}";
  private static final Pushdowns.PushReply APPLIED =
      Pushdowns.PushReply.newBuilder().setApplied(true).build();
  private static final Column POINT =
      Column.optional("c", ColumnType.parse("struct<x:bigint,name:string>"));

  private Scan counted(RawArray partialRows) {
    Script script =
        ids()
            .option("extensions", "1 12")
            .on(CALL, reply(CallReplyCompanion.newBuilder().setPushAggregates(APPLIED)));
    return open(script.sends(struct(partialRows))).scan().aggregate(Aggregate.count());
  }

  @Test
  void partialRowsAreCheckedAndMerged() {
    assertThat(firsts(counted(ints(2, 0, 5).named("aggregate_0")))).containsExactly(7L);
    assertFails(CONTRACT_VIOLATED, () -> rows(counted(longs(1).named("id"))), "aggregate_0", "id");
    assertFails(
        CONTRACT_VIOLATED, () -> rows(counted(strings("1").named("aggregate_0"))), "bigint");
    assertFails(
        CONTRACT_VIOLATED,
        () -> rows(counted(longs(3, -1).named("aggregate_0"))),
        "partial counts",
        "-1");
    assertFails(
        CONTRACT_VIOLATED,
        () -> rows(counted(RawArrays.nulls(1).named("aggregate_0"))),
        "no nulls");
  }

  private ScanLayout layout(Pushdowns.ScanLayout.Builder claim) {
    var one = Messages.PlanPartitionsReply.newBuilder().addPartitions(ByteString.copyFromUtf8("0"));
    Script script =
        ids()
            .option("extensions", "1 15")
            .on(
                "plan_partitions",
                reply(
                    CallReply.newBuilder().setPlanPartitions(one),
                    CallReplyCompanion.newBuilder().setLayout(claim)));
    try (Reader reader = open(script).scan().reader()) {
      return reader.layout();
    }
  }

  private static Pushdowns.ScanLayout.Builder keyed(String column, String... values) {
    return Pushdowns.ScanLayout.newBuilder()
        .addKeyColumns(column)
        .addPartitions(
            Pushdowns.PartitionAttributes.newBuilder()
                .setRows(-1)
                .addAllKeyValuesJson(List.of(values)));
  }

  @Test
  void aLayoutMustFitTheSchemaAndThePartitions() {
    assertThat(layout(keyed("id", SEVEN)).partitions())
        .containsExactly(
            new PartitionAttributes(
                Statistics.UNKNOWN, List.of(), List.of(Predicates.literal(7L))));
    assertFails(CONTRACT_VIOLATED, () -> layout(keyed("other", SEVEN)), "key column", "other");
    assertFails(
        CONTRACT_VIOLATED, () -> layout(keyed("id", SEVEN, SEVEN).addKeyColumns("id")), "distinct");
    assertFails(
        CONTRACT_VIOLATED, () -> layout(keyed("id")), "expected 1 key values for partition 0");
    assertFails(
        CONTRACT_VIOLATED,
        () -> layout(keyed("id", SEVEN).clearPartitions()),
        "attributes of 1 partitions");
    assertFails(CONTRACT_VIOLATED, () -> layout(keyed("id", "7")), "key value cannot be decoded");
    assertFails(
        CONTRACT_VIOLATED,
        () -> layout(keyed("id", SEVEN.replace("bigint", "int"))),
        "of type int");
    assertFails(CONTRACT_VIOLATED, () -> layout(keyed("id", "")), "id bigint not null");
    assertFails(
        CONTRACT_VIOLATED,
        () -> layout(keyed("id", SEVEN).addOrder(Pushdowns.SortKey.getDefaultInstance())),
        "no names");
  }

  @Test
  void aTablesOptionsHaveKeysInLowerCase() {
    var table = Extensions.FoundTable.newBuilder().setFound(true).putOptions("Path", "x");
    Script script =
        ids()
            .option("extensions", "10")
            .on(CALL, reply(CallReplyCompanion.newBuilder().setFindTable(table)));

    assertFails(
        CONTRACT_VIOLATED, () -> open(script).catalog().open(List.of(), "t"), "lower case", "Path");
  }

  @Test
  void aRangeOfAFileGetsTheRuntimeFiltersThatALibraryCanEvaluate() {
    var format = Extensions.OpenReplyCompanion.newBuilder().addAllExtensionsValue(List.of(6, 14));
    format.getFileFormatBuilder().setReadable(true);
    Script task = ids();
    var state = CallReplyCompanion.newBuilder().setPlanFileReads(FileFormatTest.stateOf(task));
    Script script = ids().on("open_source", reply(format)).on(CALL, reply(state));
    FileReaderFactory files =
        open(script).fileFormat().readerFactory(SourceSchema.of(ID), List.of());
    var filters =
        List.of(
            RuntimeFilter.keys(column("id"), new long[] {7, -1, 7}),
            RuntimeFilter.of(column("id").equalTo(7).and(column("id").lessThan(Double.NaN))));
    Partition range =
        FileReaderFactory.fromBytes(files.toBytes()).partition(Path.of("/rows"), 0, 1);
    Rows.drain(range.open(allocator, ReadOptions.defaults().withRuntimeFilters(filters)));

    var sent = task.ledger().request("task_filters", Pushdowns.RuntimeFilters.parser());
    assertThat(sent.getPredicatesJsonList()).singleElement().asString().contains(SEVEN);
    assertThat(sent.getKeySets(0).getIntegers().toByteArray()).isEqualTo(RawArrays.pack(8, -1, 7));
  }

  private static RawArray points() {
    return struct(longs(1, 2).named("x"), strings("a", "b").named("name"));
  }

  @Test
  void aLibraryThatTakesFieldsMustPruneThem() {
    Script script =
        oneColumn(POINT, points())
            .option("extensions", "1 11")
            .on(CALL, reply(CallReplyCompanion.newBuilder().setPruneFields(APPLIED)));

    assertFails(
        CONTRACT_VIOLATED,
        () -> rows(open(script).scan().selectFields(column("c", "x"))),
        "found column name");
  }

  @Test
  void theHostPrunesEveryEncoding() {
    for (RawArray encoded :
        List.of(runs(2, ints(1, 2), points()), ints(0, 1).dictionary(points()))) {
      assertThat(firsts(open(oneColumn(POINT, encoded)).scan().selectFields(column("c", "name"))))
          .containsExactly(List.of("a"), List.of("b"));
    }
  }

  @Test
  void recordsAskOnlyForTheirFields() {
    record Name(String name) {}
    record Route(List<Name> c) {}
    Script script =
        oneColumn(POINT.withType(arrayOf(POINT.type())), list(points(), 0, 2))
            .option("extensions", "1 11");

    assertThat(open(script).scan().records(Route.class))
        .containsExactly(new Route(List.of(new Name("a"), new Name("b"))));
    var asked =
        script.ledger().request(CALL, CallRequestCompanion.parser()).getPruneFields().getSchema();
    assertThat(
            asked
                .getFields(0)
                .getDataType()
                .getArray()
                .getElementType()
                .getStruct()
                .getFieldsList())
        .map(Messages.StructField::getName)
        .containsExactly("name");
  }
}
