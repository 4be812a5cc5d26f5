package dev.nativesource.boundary;

import static dev.nativesource.error.ErrorCode.CLOSED;
import static dev.nativesource.error.ErrorCode.INVALID_ARGUMENT;
import static dev.nativesource.error.ErrorCode.UNSUPPORTED_TYPE;
import static dev.nativesource.schema.Column.optional;
import static dev.nativesource.testlibrary.RawArrays.binaries;
import static dev.nativesource.testlibrary.RawArrays.fixed;
import static dev.nativesource.testlibrary.RawArrays.fixedSizeList;
import static dev.nativesource.testlibrary.RawArrays.ints;
import static dev.nativesource.testlibrary.RawArrays.listAs;
import static dev.nativesource.testlibrary.RawArrays.runs;
import static dev.nativesource.testlibrary.RawArrays.strings;
import static dev.nativesource.testlibrary.RawArrays.stringsAs;
import static dev.nativesource.testlibrary.RawArrays.struct;
import static dev.nativesource.testlibrary.Rows.listOf;
import static dev.nativesource.write.WriteMode.APPEND;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.nativesource.NativeSource;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.testlibrary.ArrowImporter;
import dev.nativesource.testlibrary.Encoder;
import dev.nativesource.testlibrary.Encoder.Liberty;
import dev.nativesource.testlibrary.RandomValues;
import dev.nativesource.testlibrary.RawArray;
import dev.nativesource.testlibrary.RawArrays;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.write.TaskWriter;
import dev.nativesource.write.Writer;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.ExtensionTypeVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.extension.OpaqueType;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The library receives the caller's values in plain types, or the caller is told which column is
 * wrong.
 */
class WriteValuesTest extends SinkTest {
  private static final int SEEDS = Integer.getInteger("seeds", 60);

  private void writeAsSent(Script sink, Script source) throws Throwable {
    ArrowImporter.use(source, allocator, reader -> write(sink, reader));
  }

  private void writeVector(Script sink, FieldVector vector, Dictionary... dictionaries) {
    var provider = new DictionaryProvider.MapDictionaryProvider(dictionaries);
    try (var root = VectorSchemaRoot.of(vector);
        Writer writer =
            open(sink).writer(SourceSchema.fromArrow(root.getSchema(), provider), APPEND);
        TaskWriter task = writer.taskFactory().open(0)) {
      task.write(root, provider);
      writer.commit(List.of(task.commit()));
    }
  }

  static Stream<Arguments> convertible() {
    return Stream.of(
        arguments(stringsAs("U", "a", "é"), listOf("a", "é")),
        arguments(
            stringsAs("vu", "a", "longer than twelve bytes"),
            listOf("a", "longer than twelve bytes")),
        arguments(fixed("w:2", 2, 1, 2), listOf("0100", "0200")),
        arguments(ints(1, 0, 0).nullsAt(2).dictionary(strings("x", "y")), listOf("y", "x", null)),
        arguments(fixed("C", 1, 255), listOf(255)),
        arguments(fixed("I", 4, 4294967295L), listOf(4294967295L)),
        arguments(fixed("L", 8, -1), listOf(new BigDecimal("18446744073709551615"))),
        arguments(fixed("e", 2, 0x3e00), listOf(1.5f)),
        arguments(fixed("d:10,2,256", 32, -150), listOf(new BigDecimal("-1.50"))),
        arguments(fixed("d:3,-2", 16, 15), listOf(new BigDecimal("1500"))),
        arguments(fixed("tdm", 8, -86_400_000), listOf(-1)),
        arguments(fixed("tss:Asia/Tokyo", 8, 2), listOf(2_000_000)),
        arguments(fixed("tsn:", 8, -3000), listOf(-3)),
        arguments(fixed("tDm", 8, 2), listOf(2000)),
        arguments(fixed("tiD", 8, 2L << 32 | 1), List.of(listOf(0, 1, 2_000_000))),
        arguments(listAs("+L", ints(1, 2), 0, 2, 2), List.of(listOf(1, 2), listOf())),
        arguments(listAs("+l", ints(1, 2, 3), 1, 3), List.of(listOf(2, 3))),
        arguments(listAs("+L", ints(1, 2, 3), 1, 3), List.of(listOf(2, 3))),
        arguments(
            new RawArray("u", 1, null, RawArrays.pack(4, 1, 3), "abc".getBytes(UTF_8)),
            listOf("bc")),
        arguments(
            new RawArray("U", 1, null, RawArrays.pack(8, 1, 3), "abc".getBytes(UTF_8)),
            listOf("bc")),
        arguments(listAs("+l", ints(1, 2, 3).nullsAt(0).required(), 1, 3), List.of(listOf(2, 3))),
        arguments(fixedSizeList(2, 1, ints(1, 2)), List.of(listOf(1, 2))),
        arguments(runs(3, ints(2, 3), strings("a", "b")), listOf("a", "a", "b")));
  }

  @ParameterizedTest
  @MethodSource("convertible")
  void typesThatUsersHoldAreConverted(RawArray given, List<Object> expected) throws Throwable {
    Script sink = sink();
    writeAsSent(sink, script().sends(struct(given.named("c"))));
    assertThat(receivedFirsts(sink)).isEqualTo(expected);
  }

  static Stream<Arguments> refused() {
    RawArray notText = binaries("u", List.of(new byte[] {(byte) 0xff}));
    RawArray splitCharacter =
        binaries("u", List.of(new byte[] {(byte) 0xc3}, new byte[] {(byte) 0xa9}));
    return Stream.of(
        arguments(fixed("ttu", 8, 1), UNSUPPORTED_TYPE),
        arguments(fixed("d:50,2,256", 32, 1), UNSUPPORTED_TYPE),
        arguments(listAs("+l", fixed("tts", 4, 1), 0, 1), UNSUPPORTED_TYPE),
        arguments(fixed("tsn:", 8, 1), INVALID_ARGUMENT),
        arguments(fixed("tss:", 8, Long.MAX_VALUE), INVALID_ARGUMENT),
        arguments(fixed("d:2,0", 16, 100), INVALID_ARGUMENT),
        arguments(ints(2).dictionary(strings("x")), INVALID_ARGUMENT),
        arguments(ints(1).nullsAt(0).required(), INVALID_ARGUMENT),
        arguments(listAs("+l", ints(1, 2), 0, 2, 1), INVALID_ARGUMENT),
        arguments(notText, INVALID_ARGUMENT),
        arguments(splitCharacter, INVALID_ARGUMENT),
        arguments(
            listAs("+l", binaries("U", List.of(new byte[] {(byte) 0xff})), 0, 1),
            INVALID_ARGUMENT));
  }

  @ParameterizedTest
  @MethodSource("refused")
  void whatWouldChangeIsRefusedByName(RawArray given, ErrorCode code) {
    Script sink = sink();
    assertFails(
        code,
        () -> writeAsSent(sink, script().sends(struct(given.named("culprit")))),
        "column culprit");
    assertThat(sink.ledger().count("rows_received")).isZero();
    assertThat(endings(sink)).doesNotContain("commit", "commit_data_writer");
  }

  @Test
  void anExtensionTypeIsWrittenAsItsStorage() throws Throwable {
    var type = new OpaqueType(new ArrowType.Int(32, true), "id", "vendor");
    var vector = (ExtensionTypeVector<?>) Field.nullable("c", type).createVector(allocator);
    ((IntVector) vector.getUnderlyingVector()).setSafe(0, 42);
    vector.setValueCount(1);
    Script sink = sink();
    writeVector(sink, vector);
    assertThat(receivedFirsts(sink)).containsExactly(42L);
  }

  @Test
  void aMisalignedDecimalArrivesAligned() throws Throwable {
    var vector = new DecimalVector("c", allocator, 9, 0);
    try (ArrowBuf memory = allocator.buffer(64)) {
      long start = memory.memoryAddress() % 16 == 8 ? 0 : 8;
      memory.setZero(0, 64).setLong(start, 5);
      vector.loadFieldBuffers(
          new ArrowFieldNode(1, 0), List.of(allocator.getEmpty(), memory.slice(start, 16)));
    }
    assertThat(vector.getDataBufferAddress() % 16).isEqualTo(8);
    Script sink = sink();
    writeVector(sink, vector);
    assertThat(receivedFirsts(sink)).containsExactly(new BigDecimal(5));
    assertThat(sink.ledger().count("bad_arguments")).isZero();
  }

  @Test
  void anEmptyStringVectorHasItsOffset() throws Throwable {
    var lists =
        (ListVector) optional("c", arrayOf(ColumnType.STRING)).toArrow().createVector(allocator);
    lists.startNewValue(0);
    lists.endValue(0, 0);
    lists.setValueCount(1);
    lists.getDataVector().clear();
    Script sink = sink();
    writeVector(sink, lists);
    assertThat(receivedFirsts(sink)).containsExactly(List.of());
    assertThat(sink.ledger().texts("received").get(0))
        .contains("child 0 0 0 buffer 0 - buffer 0 x00000000 ");
  }

  @Test
  void aListThatPassesItsElementsIsRefused() {
    var lists =
        (ListVector) optional("c", arrayOf(ColumnType.LONG)).toArrow().createVector(allocator);
    lists.startNewValue(0);
    lists.endValue(0, 2);
    lists.setValueCount(1);
    lists.getDataVector().setValueCount(1);
    assertFails(
        INVALID_ARGUMENT, () -> writeVector(sink(), lists), "column c", "offsets from 0 to 1");
  }

  @Test
  void aBatchThatWouldPassTwoGibibytesIsCut() {
    var encoding = new DictionaryEncoding(0, false, new ArrowType.Int(32, true));
    var indices =
        new IntVector("c", new FieldType(true, encoding.getIndexType(), encoding), allocator);
    IntStream.range(0, 2049).forEach(row -> indices.setSafe(row, 0));
    indices.setValueCount(2049);
    Script sink = sink().on("write", "discard");
    try (var values = new VarBinaryVector("values", allocator)) {
      values.setSafe(0, new byte[1 << 20]);
      values.setValueCount(1);
      writeVector(sink, indices, new Dictionary(values, encoding));
    }
    assertThat(sink.ledger().count("rows_received")).isEqualTo(2049);
    assertThat(sink.ledger().count("batches_received")).isGreaterThan(1);
  }

  @Test
  void aNulInANameIsRefusedBeforeAnyCall() {
    Script sink = sink();
    NativeSource source = open(sink);
    assertThatThrownBy(
            () -> source.writer(SourceSchema.of(optional("a\0b", ColumnType.LONG)), APPEND))
        .hasMessageContaining("has a NUL");
    assertThat(sink.ledger().steps()).containsExactly("open_source");
  }

  @Test
  void aBatchOfOtherColumnsEndsTheAttempt() throws IOException {
    try (Writer writer =
            open(sink()).writer(SourceSchema.of(optional("key", ColumnType.LONG)), APPEND);
        TaskWriter task = writer.taskFactory().open(0);
        ArrowReader batches = refilling(1)) {
      assertFails(INVALID_ARGUMENT, () -> task.writeAll(batches), "column key", "column id");
      assertFails(CLOSED, task::commit, "has failed before");
    }
  }

  /** Seeds below {@link #SEEDS} have only basic types, and a sink that knows no others. */
  static IntStream seeds() {
    return IntStream.range(0, SEEDS + SEEDS / 2);
  }

  private Script sink(int seed) {
    return seed >= SEEDS ? sink().withArrowTypes() : sink();
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void randomNestedDataArrivesUnchanged(int seed) throws Throwable {
    var random = new Random(new Random(seed).nextLong());
    var values = new RandomValues(random, seed >= SEEDS);
    List<Column> columns = values.columns(1 + random.nextInt(4), 3);
    var encoder = new Encoder(seed, Liberty.values());
    List<List<Object>> rows =
        Stream.generate(() -> columns.stream().map(values::value).toList())
            .limit(1 + random.nextInt(90))
            .toList();
    int cut = random.nextInt(rows.size());
    Script source =
        script()
            .declares(columns.toArray(Column[]::new))
            .sends(
                encoder.batch(columns, rows.subList(0, cut)),
                encoder.batch(columns, rows.subList(cut, rows.size())));
    Script sink = sink(seed).on("write", seed % 2 == 0 ? "pull -1" : "pull -1 move_children");
    assertThat(write(sink, open(source).scan().read(allocator))).isEqualTo(rows.size());
    assertThat(received(sink)).isEqualTo(rows);
    assertThat(receivedSchema(sink).toArrow()).isEqualTo(new SourceSchema(columns).toArrow());

    // Our reader gives plain vectors. Arrow's keeps encodings, but has no narrow decimals.
    RawArray batch = new Encoder(seed, Liberty.ENCODINGS).batch(columns, rows);
    if (!batch.toString().matches(".*d:\\d+,\\d+,(32|64).*")) {
      Script encoded = sink(seed);
      writeAsSent(encoded, script().sends(batch));
      assertThat(received(encoded)).isEqualTo(rows);
    }
  }
}
