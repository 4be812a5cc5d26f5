package dev.nativesource.boundary;

import static dev.nativesource.schema.Column.optional;
import static dev.nativesource.schema.ColumnType.BINARY;
import static dev.nativesource.schema.ColumnType.BOOLEAN;
import static dev.nativesource.schema.ColumnType.INTEGER;
import static dev.nativesource.schema.ColumnType.LONG;
import static dev.nativesource.schema.ColumnType.STRING;
import static dev.nativesource.testlibrary.RawArrays.ints;
import static dev.nativesource.testlibrary.RawArrays.list;
import static dev.nativesource.testlibrary.RawArrays.listAs;
import static dev.nativesource.testlibrary.RawArrays.longs;
import static dev.nativesource.testlibrary.RawArrays.map;
import static dev.nativesource.testlibrary.RawArrays.pack;
import static dev.nativesource.testlibrary.RawArrays.range;
import static dev.nativesource.testlibrary.RawArrays.runs;
import static dev.nativesource.testlibrary.RawArrays.strings;
import static dev.nativesource.testlibrary.RawArrays.struct;
import static dev.nativesource.testlibrary.Rows.listOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.testlibrary.Encoder;
import dev.nativesource.testlibrary.RandomValues;
import dev.nativesource.testlibrary.RawArray;
import dev.nativesource.testlibrary.Rows;
import dev.nativesource.testlibrary.Script;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Offsets, null counts, and arrays or batches with nothing in them. */
class SliceTest extends BoundaryTest {
  @Test
  void anOffsetSelectsTheLaterValues() {
    assertThat(read(LONG, range(0, 10).slice(8, 2))).isEqualTo(listOf(8, 9));
  }

  static Stream<ColumnType> everyType() {
    return Stream.concat(
        Stream.concat(RandomValues.LEAVES.stream(), RandomValues.ARROW_LEAVES.stream()),
        Stream.of(
            arrayOf(STRING),
            arrayOf(arrayOf(BOOLEAN)),
            mapOf(STRING, INTEGER),
            structOf(optional("a", BOOLEAN), optional("b", structOf(optional("c", STRING))))));
  }

  /** The lengths end inside a byte, on one, and past a word of the bitmap. */
  @ParameterizedTest
  @MethodSource("everyType")
  void anOffsetOnTheColumnOrOnTheBatchSlicesValuesAndNulls(ColumnType type) {
    Column column = optional("c", type);
    List<List<Object>> all =
        new RandomValues(new Random(1)).values(column, 160).stream().map(Rows::listOf).toList();
    List<RawArray> batches = new ArrayList<>();
    List<List<Object>> expected = new ArrayList<>();
    for (int offset : new int[] {0, 1, 7, 8, 13, 64, 67}) {
      for (int length : new int[] {0, 1, 8, 11, 64, 90}) {
        batches.add(new Encoder(1).batch(List.of(column), all).slice(offset, length));
        RawArray array = new Encoder(1).batch(List.of(column), all).child(0);
        batches.add(struct(array.slice(offset, length)));
        expected.addAll(all.subList(offset, offset + length));
        expected.addAll(all.subList(offset, offset + length));
      }
    }
    assertThat(rows(script().declares(column).sends(batches.toArray(RawArray[]::new))))
        .isEqualTo(expected);
  }

  @Test
  void offsetsAtEachLevelAddUp() {
    RawArray leaf = range(0, 20).nullsAt(7).slice(1, 19);
    RawArray inner = struct(leaf.named("x")).slice(2, 17);
    RawArray batch = struct(inner.named("c")).slice(3, 3);
    Column column = optional("c", structOf(optional("x", LONG)));
    assertThat(rows(script().declares(column).sends(batch)))
        .containsExactly(listOf(listOf(6)), listOf(listOf((Object) null)), listOf(listOf(8)));
  }

  @Test
  void aColumnMayBeLongerThanItsBatch() {
    RawArray batch = struct(range(0, 10).nullsAt(9).named("id")).length(3);
    assertThat(firsts(open(script().declares(ID).sends(batch)).scan())).isEqualTo(idRange(0, 3));
  }

  @ParameterizedTest
  @CsvSource({"u, 4", "U, 8"})
  void stringsMayStartPastTheirFirstByte(String format, int width) {
    var array = new RawArray(format, 2, null, pack(width, 3, 5, 6), "...abc...".getBytes(UTF_8));
    assertThat(read(STRING, array)).containsExactly("ab", "c");
  }

  @ParameterizedTest
  @ValueSource(strings = {"+l", "+L"})
  void listsMayStartPastTheirFirstElement(String format) {
    RawArray elements = range(0, 20).nullsAt(6).slice(2, 18);
    assertThat(read(arrayOf(LONG), listAs(format, elements, 3, 5, 5, 6)))
        .containsExactly(listOf(5, null), listOf(), listOf(7));
  }

  @Test
  void mapsMayStartPastTheirFirstEntry() {
    assertThat(read(mapOf(STRING, LONG), map(strings("a", "b", "c"), range(0, 3), 1, 2)))
        .containsExactly(listOf(listOf("b", 1)));
  }

  @Test
  void anUnknownNullCountComesFromTheBitmap() throws IOException {
    Script script = oneColumn(optional("c", LONG), range(0, 4).nullsAt(1, 2).nullCount(-1));
    try (ArrowReader reader = open(script).scan().read(allocator)) {
      assertThat(reader.loadNextBatch()).isTrue();
      FieldVector vector = reader.getVectorSchemaRoot().getVector(0);
      assertThat(vector.getNullCount()).isEqualTo(2);
      assertThat(Rows.of(vector)).isEqualTo(listOf(0, null, null, 3));
    }
  }

  @Test
  void anUnknownNullCountWithoutNullsSuitsARequiredColumn() {
    assertThat(read(ID, range(0, 3).nullCount(-1), range(3, 6).nullsAt().nullCount(-1)))
        .isEqualTo(idRange(0, 6));
  }

  @Test
  void bitsPastTheLastRowAreNotNulls() {
    assertThat(read(ID, range(0, 3).buffer(0, new byte[] {0b10111}).nullCount(-1)))
        .isEqualTo(idRange(0, 3));
  }

  static Stream<Arguments> emptyArraysWithNullBuffers() {
    return Stream.of(
        arguments(LONG, new RawArray("l", 0, null, null)),
        arguments(LONG, new RawArray("I", 0, null, null)),
        arguments(BOOLEAN, new RawArray("b", 0, null, null)),
        arguments(STRING, new RawArray("u", 0, null, null, null)),
        arguments(STRING, new RawArray("U", 0, null, null, null)),
        arguments(STRING, new RawArray("vu", 0, null, null, null)),
        arguments(BINARY, new RawArray("w:4", 0, null, null)),
        arguments(LONG, new RawArray("i", 0, null, null).dictionary(longs().buffer(1, null))),
        arguments(LONG, runs(0, ints().buffer(1, null), longs().buffer(1, null))),
        arguments(arrayOf(LONG), list(longs().buffer(1, null), 0).buffer(1, null)),
        arguments(arrayOf(LONG), new RawArray("+vl", 0, null, null, null).children(longs())),
        arguments(mapOf(LONG, LONG), map(longs(), longs(), 0).buffer(1, null)));
  }

  @ParameterizedTest
  @MethodSource("emptyArraysWithNullBuffers")
  void anEmptyArrayNeedsNoBuffers(ColumnType type, RawArray empty) {
    assertThat(read(type, empty)).isEmpty();
    assertThat(read(arrayOf(type), list(empty, 0, 0))).containsExactly(List.of());
  }

  @Test
  void emptyStringsNeedNoDataBuffer() {
    assertThat(read(STRING, strings("", "").buffer(2, null))).containsExactly("", "");
  }

  @Test
  void emptyBatchesDoNotEndTheStream() {
    assertThat(read(ID, longs(), range(0, 2), longs(), longs(), range(2, 3), longs()))
        .isEqualTo(idRange(0, 3));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 3})
  void aSourceWithoutBatchesHasASchemaAndNoRows(int partitions) throws IOException {
    try (ArrowReader reader = open(ids().option("partitions", partitions)).scan().read(allocator)) {
      assertThat(reader.getVectorSchemaRoot().getSchema().getFields())
          .containsExactly(ID.toArrow());
      assertThat(reader.loadNextBatch()).isFalse();
      assertThat(reader.loadNextBatch()).isFalse();
    }
  }

  @Test
  void aBatchWithoutColumnsCarriesItsRowCount() {
    Script script = script().sends(struct().length(5), struct().slice(3, 2));
    assertThat(rows(open(script).scan(SourceSchema.of()))).hasSize(7).containsOnly(List.of());
  }
}
