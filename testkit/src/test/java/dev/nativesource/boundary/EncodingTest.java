package dev.nativesource.boundary;

import static dev.nativesource.schema.Column.optional;
import static dev.nativesource.schema.ColumnType.BINARY;
import static dev.nativesource.schema.ColumnType.INTEGER;
import static dev.nativesource.schema.ColumnType.LONG;
import static dev.nativesource.schema.ColumnType.STRING;
import static dev.nativesource.schema.ColumnType.TIMESTAMP;
import static dev.nativesource.testlibrary.Commands.send;
import static dev.nativesource.testlibrary.RawArrays.binaries;
import static dev.nativesource.testlibrary.RawArrays.fixed;
import static dev.nativesource.testlibrary.RawArrays.fixedSizeList;
import static dev.nativesource.testlibrary.RawArrays.ints;
import static dev.nativesource.testlibrary.RawArrays.list;
import static dev.nativesource.testlibrary.RawArrays.listAs;
import static dev.nativesource.testlibrary.RawArrays.listView;
import static dev.nativesource.testlibrary.RawArrays.longs;
import static dev.nativesource.testlibrary.RawArrays.nulls;
import static dev.nativesource.testlibrary.RawArrays.pack;
import static dev.nativesource.testlibrary.RawArrays.range;
import static dev.nativesource.testlibrary.RawArrays.runs;
import static dev.nativesource.testlibrary.RawArrays.strings;
import static dev.nativesource.testlibrary.RawArrays.stringsAs;
import static dev.nativesource.testlibrary.RawArrays.struct;
import static dev.nativesource.testlibrary.Rows.listOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.schema.ColumnType;
import dev.nativesource.testlibrary.RawArray;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.testlibrary.TestLibrary;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;
import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Layouts other than the declared type's own, which readers convert. */
class EncodingTest extends BoundaryTest {
  private static final String[] AROUND_THE_INLINE_LIMIT = {
    "",
    "twelve bytes",
    "thirteen byte",
    "the second data buffer",
    "the third data buffer",
    "語",
    "the first data buffer again"
  };

  @ParameterizedTest
  @ValueSource(strings = {"u", "U", "vu"})
  void everyLayoutOfStrings(String format) {
    assertThat(read(STRING, stringsAs(format, AROUND_THE_INLINE_LIMIT)))
        .containsExactly((Object[]) AROUND_THE_INLINE_LIMIT);
    assertThat(read(STRING, stringsAs(format, AROUND_THE_INLINE_LIMIT).nullsAt(3).slice(2, 3)))
        .containsExactly("thirteen byte", null, "the third data buffer");
  }

  @ParameterizedTest
  @CsvSource({"z, 13", "Z, 13", "vz, 12", "vz, 13", "w:13, 13", "w:1, 1", "w:0, 0"})
  void everyLayoutOfBinaries(String format, int size) {
    List<String> hex = List.of("ff".repeat(size), "00".repeat(size), "80".repeat(size));
    RawArray array = binaries(format, hex.stream().map(HexFormat.of()::parseHex).toList());
    assertThat(read(BINARY, array.nullsAt(1).slice(1, 2))).containsExactly(null, hex.get(2));
  }

  @Test
  void theViewOfANullIsNeverFollowed() {
    byte[] views = pack(4, 1_000_000, 0, 77, 1_000_000, 1, 'a', 0, 0);
    assertThat(read(STRING, new RawArray("vu", 2, null, views, null).nullsAt(0)))
        .containsExactly(null, "a");
  }

  @Test
  void fixedSizeLists() {
    RawArray lists = fixedSizeList(2, 4, range(0, 9).nullsAt(7).slice(1, 8));
    assertThat(read(arrayOf(LONG), lists.nullsAt(2).slice(1, 3)))
        .containsExactly(listOf(3, 4), null, listOf(null, 8));
    assertThat(read(arrayOf(LONG), fixedSizeList(0, 2, longs())))
        .containsExactly(listOf(), listOf());
  }

  @ParameterizedTest
  @ValueSource(strings = {"+vl", "+vL"})
  void listViewsMayOverlapAndComeInAnyOrder(String format) {
    RawArray lists =
        listView(
            format, strings("a", "b", "c"), new long[] {0, 1, 0, 3, 0}, new long[] {1, 2, 3, 0, 1});
    assertThat(read(arrayOf(STRING), lists.nullsAt(4).slice(1, 4)))
        .containsExactly(listOf("b", "c"), listOf("a", "b", "c"), listOf(), null);
  }

  @Test
  void twoDictionariesThatChangeInEachBatch() {
    Script script =
        script()
            .declares(optional("s", STRING), optional("n", LONG))
            .sends(
                struct(
                    ints(1, 0).dictionary(strings("a", "b")).named("s"),
                    ints(0, 0).dictionary(longs(7)).named("n")),
                struct(
                    ints(0, 2).dictionary(strings("x", "y", "z")).named("s"),
                    ints(1, 0).dictionary(longs(8, 9)).named("n")));
    assertThat(rows(script))
        .containsExactly(listOf("b", 7), listOf("a", 7), listOf("x", 9), listOf("z", 8));
  }

  @ParameterizedTest
  @CsvSource({
    "c, 1, 127",
    "C, 1, 255",
    "s, 2, 300",
    "S, 2, 40000",
    "i, 4, 300",
    "I, 4, 300",
    "l, 8, 300",
    "L, 8, 300"
  })
  void everyTypeOfIndex(String format, int width, int highest) {
    RawArray indices = fixed(format, width, highest, 0).dictionary(range(0, highest + 1));
    assertThat(read(LONG, indices)).isEqualTo(listOf(highest, 0));
  }

  @Test
  void aNullComesFromTheIndexOrFromTheDictionary() {
    RawArray dictionary = strings("spare", "a", "null").nullsAt(2).slice(1, 2);
    assertThat(read(STRING, ints(0, 1, -99).nullsAt(2).dictionary(dictionary)))
        .containsExactly("a", null, null);
    assertThat(read(STRING, ints(0, 0).nullsAt(0, 1).dictionary(strings())))
        .containsExactly(null, null);
  }

  @Test
  void anUnusedNullInTheDictionarySuitsARequiredColumn() {
    assertThat(read(ID, ints(1, 1).dictionary(range(0, 2).nullsAt(0)))).isEqualTo(listOf(1, 1));
  }

  @Test
  void dictionariesInsideAndAroundNestedTypes() {
    RawArray words = ints(1, 1, 0).dictionary(strings("a", "b"));
    assertThat(read(arrayOf(STRING), ints(1, 0, 1).dictionary(list(words, 0, 2, 3))))
        .containsExactly(listOf("a"), listOf("b", "b"), listOf("a"));
  }

  @ParameterizedTest
  @CsvSource({"s, 2", "i, 4", "l, 8"})
  void aSliceOfRuns(String format, int width) {
    RawArray runs = runs(7, fixed(format, width, 2, 5, 7), strings("a", "", "c").nullsAt(1));
    assertThat(read(STRING, runs.slice(1, 5))).containsExactly("a", null, null, null, "c");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTC", "+05:30", "America/Los_Angeles", "Etc/UTC"})
  void aZoneLabelDoesNotMoveTheInstants(String zone) {
    assertThat(read(TIMESTAMP, fixed("tsu:" + zone, 8, -1, 1_700_000_000_000_000L)))
        .isEqualTo(listOf(-1, 1_700_000_000_000_000L));
  }

  @ParameterizedTest
  @MethodSource("dev.nativesource.boundary.SliceTest#everyType")
  void theNullTypeStandsForNullsOfAnyType(ColumnType type) {
    assertThat(read(type, nulls(9).slice(3, 2))).containsExactly(null, null);
    assertThat(read(arrayOf(type), list(nulls(3), 1, 3))).containsExactly(listOf(null, null));
  }

  @Test
  void theChildrenOfMapsAndListsMayHaveAnyName() {
    RawArray entries = struct(strings("k").named("keys"), longs(1).named("values"));
    assertThat(read(mapOf(STRING, LONG), listAs("+m", entries, 0, 1)))
        .containsExactly(listOf(listOf("k", 1)));
    RawArray unnamed = list(longs(1), 0, 1);
    unnamed.child(0).named(null);
    assertThat(read(arrayOf(LONG), unnamed)).containsExactly(listOf(1));
  }

  @Test
  void aStructKeepsTwoFieldsOfOneName() {
    ColumnType twice = structOf(optional("a", LONG), optional("a", STRING));
    RawArray structs = struct(longs(1).named("a"), strings("x").named("a"));
    assertThat(read(twice, structs)).containsExactly(listOf(1, "x"));
    assertThat(read(arrayOf(twice), list(structs, 0, 1))).containsExactly(listOf(listOf(1, "x")));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 4, 8})
  void buffersNeedNoAlignment(int bytes) {
    assertThat(read(new ColumnType.Decimal(20, 2), fixed("d:20,2", 16, -150, 7).misaligned(bytes)))
        .containsExactly(new BigDecimal("-1.50"), new BigDecimal("0.07"));
    assertThat(read(STRING, strings("a", "bc").slice(1, 1).misaligned(bytes)))
        .containsExactly("bc");
  }

  @Test
  void metadataInTheStreamsSchemaChangesNothing() {
    String oneEntry = "x01000000" + "010000006b" + "0100000076";
    assertThat(read(ID, range(0, 2).inSchema("metadata " + oneEntry))).isEqualTo(idRange(0, 2));
  }

  @Test
  void partitionsMayDifferInTheirEncodings() {
    RawArray views = struct(stringsAs("vu", "b").named("c"));
    Script script =
        oneColumn(optional("c", STRING), ints(0).dictionary(strings("a")))
            .option("partitions", 2)
            .option("arrow_schema.1", views.schemaScript())
            .stream(1, send(views));
    assertThat(rows(script)).containsExactly(listOf("a"), listOf("b"));
  }

  @Test
  @Tag(TestLibrary.IN_PROCESS)
  void plainArraysAreNotCopied() throws IOException {
    Script script =
        script()
            .declares(optional("n", LONG), optional("s", STRING), optional("l", arrayOf(INTEGER)))
            .sends(
                struct(
                    range(0, 2).nullsAt(1).recordingAddresses().named("n"),
                    strings("a", "bc").recordingAddresses().named("s"),
                    list(ints(1, 2, 3).recordingAddresses(), 0, 1, 3)
                        .recordingAddresses()
                        .named("l")));
    try (ArrowReader reader = open(script).scan().read(allocator)) {
      assertThat(reader.loadNextBatch()).isTrue();
      List<FieldVector> vectors = reader.getVectorSchemaRoot().getFieldVectors();
      assertThat(script.ledger().details("address"))
          .map(bytes -> ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder()).getLong())
          .containsExactly(
              vectors.get(0).getValidityBufferAddress(),
              vectors.get(0).getDataBufferAddress(),
              vectors.get(1).getOffsetBufferAddress(),
              vectors.get(1).getDataBufferAddress(),
              vectors.get(2).getOffsetBufferAddress(),
              vectors.get(2).getChildrenFromFields().get(0).getDataBufferAddress());
    }
  }
}
