package dev.nativesource.boundary;

import static dev.nativesource.error.ErrorCode.CONTRACT_VIOLATED;
import static dev.nativesource.error.ErrorCode.INVALID_ARGUMENT;
import static dev.nativesource.error.ErrorCode.LIMIT_EXCEEDED;
import static dev.nativesource.error.ErrorCode.UNSUPPORTED_TYPE;
import static dev.nativesource.predicate.Predicates.column;
import static dev.nativesource.schema.Column.optional;
import static dev.nativesource.schema.ColumnType.parse;
import static dev.nativesource.testlibrary.RawArrays.fixed;
import static dev.nativesource.testlibrary.RawArrays.fixedSizeList;
import static dev.nativesource.testlibrary.RawArrays.ints;
import static dev.nativesource.testlibrary.RawArrays.list;
import static dev.nativesource.testlibrary.RawArrays.nulls;
import static dev.nativesource.testlibrary.RawArrays.range;
import static dev.nativesource.testlibrary.RawArrays.stringsAs;
import static dev.nativesource.testlibrary.RawArrays.struct;
import static dev.nativesource.testlibrary.Rows.listOf;
import static dev.nativesource.write.WriteMode.APPEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.nativesource.internal.wire.Extensions.ArrowField;
import dev.nativesource.internal.wire.Extensions.ArrowSchema;
import dev.nativesource.internal.wire.Extensions.OpenRequestCompanion;
import dev.nativesource.scan.Partition;
import dev.nativesource.scan.Scan;
import dev.nativesource.schema.ArrowFormats;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.testlibrary.RandomValues;
import dev.nativesource.testlibrary.RawArray;
import dev.nativesource.testlibrary.Rows;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.testlibrary.WireSchemas;
import dev.nativesource.write.TaskWriterFactory;
import dev.nativesource.write.Writer;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.arrow.vector.dictionary.DictionaryProvider.MapDictionaryProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Types beyond the basic ones keep their values, whether or not a source knows them. */
class ArrowTypesTest extends SinkTest {
  private static final Column NANOS = optional("c", parse("timestamp(9)"));

  @Test
  void randomTypesSurviveTheirNamesAndTheirFields() {
    var columns = new SourceSchema(new RandomValues(new Random(1), true).columns(500, 3));
    for (Column column : columns.columns()) {
      assertThat(parse(column.type().toString())).hasToString(column.type().toString());
    }
    assertThat(SourceSchema.fromArrow(columns.toArrow(), new MapDictionaryProvider()).toArrow())
        .isEqualTo(columns.toArrow());
  }

  @Test
  void eachTypeHasOneSpelling() {
    assertThat(parse(" TIMESTAMP ( 6 ) ")).isEqualTo(ColumnType.TIMESTAMP);
    assertThat(parse("decimal(38, 2)")).isEqualTo(new ColumnType.Decimal(38, 2));
    assertThat(parse("extension<'arrow.uuid', binary(16)>")).isEqualTo(ColumnType.UUID);
    ColumnType odd = structOf(optional("a:`b", ColumnType.JSON), optional("c, d", ColumnType.DATE));
    assertThat(parse(odd.toString())).isEqualTo(odd);
    assertThatThrownBy(() -> new ColumnType.Arrow("l", List.of()))
        .hasMessageContaining("neither basic nor an encoding");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "text", "time(2)", "decimal(77,0)", "array<int", "int x", "binary(0)"})
  void otherNamesAreRefused(String name) {
    assertThatThrownBy(() -> parse(name))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageStartingWith("expected ");
  }

  @ParameterizedTest
  @ValueSource(strings = {"ts", "tsn", "ts:", "ts::", "tsx:UTC", "tsnUTC", "ttn:"})
  void aMalformedFormatNamesNoType(String format) {
    assertThat(ArrowFormats.parse(format)).isEmpty();
  }

  static Stream<Arguments> exact() {
    return Stream.of(
        arguments("timestamp(9)", fixed("tss:Asia/Tokyo", 8, -2), listOf(-2_000_000_000L)),
        arguments("timestamp_ntz(0)", fixed("tsu:", 8, 3_000_000), listOf(3)),
        arguments("duration(3)", fixed("tDn", 8, -5_000_000), listOf(-5)),
        arguments("time(9)", fixed("tts", 4, 86_399), listOf(86_399_000_000_000L)),
        arguments("time(3)", fixed("ttu", 8, 7000), listOf(7)),
        arguments("float16", fixed("f", 4, Float.floatToIntBits(1.5f)), listOf(0x3e00)),
        arguments("decimal(50,2)", fixed("d:9,0", 16, -3), listOf(new BigDecimal("-3.00"))),
        arguments("decimal(50,0)", ints(-3), listOf(new BigDecimal("-3"))),
        arguments("binary(2)", stringsAs("z", "ab", "").nullsAt(1), listOf("6162", null)),
        arguments(
            "array<int>[2]", list(ints(1, 2), 0, 0, 2).nullsAt(0), listOf(null, listOf(1, 2))),
        arguments("array<bigint>[1]", fixedSizeList(1, 1, ints(4)), List.of(listOf(4))),
        arguments("array<binary(40)>[3]", nulls(2), listOf(null, null)));
  }

  @ParameterizedTest
  @MethodSource("exact")
  void theFormsOfOneTypeConvert(String declared, RawArray sent, List<Object> expected) {
    assertThat(read(parse(declared), sent)).isEqualTo(expected);
  }

  static Stream<Arguments> inexact() {
    return Stream.of(
        arguments("timestamp(9)", fixed("tsu:UTC", 8, Long.MAX_VALUE / 2), "exactly"),
        arguments("timestamp(9)", fixed("tsn:", 8, 1), "expected timestamp(9)"),
        arguments("time(6)", fixed("ttn", 8, 1), "exactly"),
        arguments("float16", fixed("f", 4, Float.floatToIntBits(0.1f)), "exactly"),
        arguments("uuid", stringsAs("z", "short"), "16 bytes"),
        arguments("binary(3)", fixed("w:2", 2, 1), "expected binary(3)"),
        arguments("array<int>[2]", list(ints(1, 2, 3), 0, 3), "2 elements"),
        arguments("array<int>[2]", fixedSizeList(1, 1, ints(1)), "expected array<int>[2]"));
  }

  @ParameterizedTest
  @MethodSource("inexact")
  void aValueThatWouldChangeIsRefused(String declared, RawArray sent, String words) {
    assertFails(CONTRACT_VIOLATED, () -> read(parse(declared), sent), "column c", words);
  }

  @Test
  void aForbiddenNullCountsOnlyInAListThatIsNotNull() {
    ColumnType pairs = ColumnType.fixedSizeList(ColumnType.INTEGER, false, 2);
    assertThat(read(pairs, fixedSizeList(2, 2, ints(1, 2, 3, 4).nullsAt(3)).nullsAt(1)))
        .isEqualTo(listOf(listOf(1, 2), null));
    assertFails(
        CONTRACT_VIOLATED,
        () -> read(pairs, fixedSizeList(2, 2, ints(1, 2, 3, 4).nullsAt(3)).nullsAt(0)),
        "column c.element");
  }

  private static OpenRequestCompanion companion(Script script, String step) {
    return script.ledger().request(step, OpenRequestCompanion.parser());
  }

  @Test
  void aSourceWithoutTheExtensionSeesOnlyBasicForms() {
    Script script = oneColumn(NANOS.basic(), fixed("tsu:UTC", 8, 1, 2));
    Scan scan = open(script).scan(SourceSchema.of(NANOS, optional("t", parse("time(6)"))));
    assertFails(UNSUPPORTED_TYPE, () -> rows(scan), "column t", "time(6)", "ARROW_TYPES");
    assertThat(
            firsts(scan.select("c").where(column("c").greaterThan(Instant.EPOCH.plusNanos(1001)))))
        .containsExactly(2000L);
    assertThat(companion(script, "open_reader").hasArrowSchema()).isFalse();
    assertThat(script.ledger().steps()).doesNotContain("push_predicates");
  }

  @Test
  void aFormatThatIsNotKnownFailsOnlyItsColumn() {
    ArrowSchema schema =
        WireSchemas.arrow(List.of(ID)).toBuilder()
            .addFields(ArrowField.newBuilder().setName("u").setFormat("+ud:0,1"))
            .build();
    Script script =
        script()
            .declares(WireSchemas.of(List.of(ID)), schema)
            .sends(struct(range(0, 2).named("id")));
    Scan scan = open(script).scan();
    assertFails(UNSUPPORTED_TYPE, () -> rows(scan), "column u");
    assertThat(firsts(scan.select("id"))).isEqualTo(idRange(0, 2));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 100_000})
  void aStoredPartitionKeepsItsTypes(int metadataBytes) {
    var column = new Column("c", NANOS.type(), true, Map.of("note", "x".repeat(metadataBytes)));
    Script script = oneColumn(column, fixed("tsn:UTC", 8, 1));
    byte[] bytes = open(script).scan().partitions().get(0).toBytes();
    assertThat(companion(script, "open_reader").getArrowSchema())
        .isEqualTo(WireSchemas.arrow(List.of(column)));
    assertThat(bytes[3]).as("the format version").isEqualTo((byte) 3);
    assertThat(Partition.fromBytes(bytes).schema().columns()).containsExactly(column);
    assertThat(Rows.firstColumn(Partition.fromBytes(bytes).open(allocator))).containsExactly(1L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aStoredFactoryWritesWhatItsSinkKnows(boolean arrowTypes) throws Throwable {
    Script sink = arrowTypes ? sink().withArrowTypes() : sink();
    try (Writer writer = open(sink).writer(SourceSchema.of(NANOS), APPEND);
        var batches = open(oneColumn(NANOS, fixed("tsn:UTC", 8, 5000))).scan().read(allocator)) {
      var factory = TaskWriterFactory.fromBytes(writer.taskFactory().toBytes());
      assertThat(factory.schema().columns()).containsExactly(NANOS);
      try (var task = factory.open(0)) {
        task.writeAll(batches);
        writer.commit(List.of(task.commit()));
      }
    }
    assertThat(companion(sink, "open_writer").hasArrowSchema()).isEqualTo(arrowTypes);
    assertThat(receivedFirsts(sink)).containsExactly(arrowTypes ? 5000L : 5L);
  }

  @Test
  void whatTheInterfaceCannotCarryIsRefused() {
    var source = open(sink().withArrowTypes());
    String large = "é".repeat(SourceSchema.MAX_METADATA_BYTES / 2);
    Column heavy = optional("c", arrayOf(new ColumnType.Extension("e", large, ColumnType.LONG)));
    assertFails(LIMIT_EXCEEDED, () -> source.writer(SourceSchema.of(heavy), APPEND), "metadata");
    Column zoned = optional("c", parse("timestamp(3, 'a\0b')"));
    assertFails(INVALID_ARGUMENT, () -> source.writer(SourceSchema.of(zoned), APPEND), "NUL");
  }
}
