package dev.nativesource.boundary;

import static dev.nativesource.error.ErrorCode.CONTRACT_VIOLATED;
import static dev.nativesource.error.ErrorCode.LIMIT_EXCEEDED;
import static dev.nativesource.predicate.Predicates.column;
import static dev.nativesource.schema.Column.optional;
import static dev.nativesource.schema.Column.required;
import static dev.nativesource.schema.ColumnType.BINARY;
import static dev.nativesource.schema.ColumnType.DATE;
import static dev.nativesource.schema.ColumnType.FLOAT;
import static dev.nativesource.schema.ColumnType.LONG;
import static dev.nativesource.schema.ColumnType.STRING;
import static dev.nativesource.schema.ColumnType.TIMESTAMP;
import static dev.nativesource.schema.ColumnType.TIMESTAMP_NTZ;
import static dev.nativesource.testlibrary.RawArrays.binaries;
import static dev.nativesource.testlibrary.RawArrays.doubles;
import static dev.nativesource.testlibrary.RawArrays.fixed;
import static dev.nativesource.testlibrary.RawArrays.fixedSizeList;
import static dev.nativesource.testlibrary.RawArrays.ints;
import static dev.nativesource.testlibrary.RawArrays.list;
import static dev.nativesource.testlibrary.RawArrays.listAs;
import static dev.nativesource.testlibrary.RawArrays.listView;
import static dev.nativesource.testlibrary.RawArrays.longs;
import static dev.nativesource.testlibrary.RawArrays.map;
import static dev.nativesource.testlibrary.RawArrays.nulls;
import static dev.nativesource.testlibrary.RawArrays.pack;
import static dev.nativesource.testlibrary.RawArrays.range;
import static dev.nativesource.testlibrary.RawArrays.runs;
import static dev.nativesource.testlibrary.RawArrays.strings;
import static dev.nativesource.testlibrary.RawArrays.stringsAs;
import static dev.nativesource.testlibrary.RawArrays.struct;
import static dev.nativesource.testlibrary.Rows.listOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import dev.nativesource.scan.ReadOptions;
import dev.nativesource.scan.Scan;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.testlibrary.RawArray;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.testlibrary.TestLibrary;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Corrupts one field of an array at a time. Each error names the column and both sides. */
class MalformedBatchTest extends BoundaryTest {
  private static final ColumnType PAIR = structOf(optional("x", LONG), optional("y", LONG));
  private static final ReadOptions FULL_CHECKS = ReadOptions.defaults().withFullChecks();

  private static RawArray pair(RawArray x, RawArray y) {
    return struct(x.named("x"), y.named("y"));
  }

  private static Arguments fault(String name, ColumnType type, RawArray array, String... words) {
    return argumentSet(name, type, array, words);
  }

  static Stream<Arguments> structuralFaults() {
    long[] one = {1};
    return Stream.of(
        fault("short field", PAIR, pair(range(0, 5), range(0, 3)), "c.y", "5", "3"),
        fault("field short of a slice", PAIR, pair(range(0, 5), range(0, 4)).slice(3, 2), "c.y"),
        fault("short list child", arrayOf(LONG), list(range(0, 3), 0, 7), "7", "3"),
        fault("short large list child", arrayOf(LONG), listAs("+L", range(0, 3), 0, 7), "7", "3"),
        fault("short fixed-size child", arrayOf(LONG), fixedSizeList(4, 2, range(0, 7)), "8", "7"),
        fault("short view child", arrayOf(LONG), listView("+vl", range(0, 1), one, one)),
        fault("short map values", mapOf(LONG, LONG), map(range(0, 5), range(0, 3), 0, 5), "5", "3"),
        fault("runs that end early", LONG, runs(9, ints(2, 4), range(0, 2))),
        fault("fewer values than runs", LONG, runs(4, ints(2, 4), range(0, 1))),
        fault("run ends out of order", LONG, runs(4, ints(3, 2, 4), range(0, 3))),
        fault("missing buffer", LONG, longs(1).inArray("n_buffers 1"), "buffers", "2", "1"),
        fault("extra buffer", LONG, longs(1).buffer(2, new byte[8]), "buffers", "2", "3"),
        fault("negative buffers", STRING, strings("a").inArray("n_buffers -1"), "buffers", "-1"),
        fault("view without sizes", STRING, stringsAs("vu", "a").inArray("n_buffers 2"), "buffers"),
        fault("NULL buffer list", LONG, new RawArray("l", 1).inArray("n_buffers 2"), "NULL"),
        fault("NULL values", LONG, longs(1).buffer(1, null), "NULL"),
        fault("NULL offsets", STRING, strings("a").buffer(1, null), "NULL"),
        fault("NULL bytes", STRING, strings("a").buffer(2, null), "NULL"),
        fault("nulls without a bitmap", LONG, longs(1, 2).nullCount(1), "NULL"),
        fault("missing child", PAIR, pair(longs(1), longs(1)).inArray("n_children 1"), "children"),
        fault("child of a number", LONG, longs(1).inArray("null_child"), "children", "0", "1"),
        fault(
            "NULL child",
            arrayOf(LONG),
            new RawArray("+l", 1, null, pack(4, 0, 0))
                .inSchema("child " + longs().schemaScript())
                .inArray("null_child"),
            "NULL"),
        fault(
            "NULL child list",
            arrayOf(LONG),
            new RawArray("+l", 1, null, pack(4, 0, 0))
                .inSchema("child " + longs().schemaScript())
                .inArray("n_children 1"),
            "NULL"),
        fault("released child", PAIR, pair(longs(1), longs(1).inArray("released")), "released"),
        fault("missing dictionary", LONG, ints(0).inSchema("dictionary " + longs().schemaScript())),
        fault("stray dictionary", LONG, longs(0).inArray("dictionary " + longs(7).arrayScript())),
        fault("index past the dictionary", LONG, ints(7).dictionary(range(0, 3)), "7"),
        fault("negative index", STRING, ints(-1).dictionary(strings("a")), "-1"),
        fault("negative length", PAIR, pair(longs(1), longs(1).length(-4)), "c.y", "-4"),
        fault("negative offset", LONG, longs(1).offset(-1), "offset", "-1"),
        fault("offset that overflows", LONG, longs(1).offset(Long.MAX_VALUE)),
        fault("null count below -1", LONG, longs(1).nullsAt().nullCount(-2), "-2"),
        fault("null count unlike the bitmap", LONG, longs(1).nullsAt(0).nullCount(0), "null count"),
        fault("more nulls than rows", LONG, longs(1).nullsAt(0).nullCount(9), "9"),
        fault("negative first offset", STRING, strings("a").buffer(1, pack(4, -3, 1)), "-3"),
        fault("last offset before the first", arrayOf(LONG), list(range(0, 9), 5, 2), "5", "2"),
        fault("view past its buffer", STRING, view(13, 0, 1)),
        fault("view of no buffer", STRING, view(13, 1, 0)),
        fault("view of negative size", STRING, view(-13, 0, 0)),
        fault("string for a number", LONG, strings("1"), "bigint", "Utf8"),
        fault("double for an integer", LONG, doubles(1), "bigint"),
        fault("double for a float", FLOAT, doubles(0.1), "float"),
        fault("integer for a date", DATE, ints(1), "date"),
        fault("local time for an instant", TIMESTAMP, fixed("tsu:", 8, 1), "timestamp"),
        fault("instant for a local time", TIMESTAMP_NTZ, fixed("tsu:UTC", 8, 1), "timestamp_ntz"),
        fault("wrong element", arrayOf(LONG), list(strings("a"), 0, 1), "c.element", "bigint"),
        fault("wrong dictionary", LONG, ints(0).dictionary(strings("a")), "bigint"),
        fault("missing field", PAIR, struct(longs(1).named("x"))),
        fault("swapped fields", PAIR, struct(longs(1).named("y"), longs(2).named("x")), "x", "y"),
        fault("unknown format", LONG, longs(1).format("?"), "?"),
        fault("malformed format", BINARY, longs(1).format("w:eight"), "w:eight"),
        fault("negative width", BINARY, longs(1).format("w:-8"), "w:-8"),
        fault("NULL format", LONG, longs(1).format(null), "NULL"),
        fault("list without a child", arrayOf(LONG), new RawArray("+l", 1, null, pack(4, 0, 0))),
        fault("map of numbers", mapOf(LONG, LONG), listAs("+m", longs(1), 0, 1)),
        fault("string indices", LONG, strings("a").dictionary(longs(1))),
        fault("string run ends", LONG, runs(1, strings("a"), longs(1))),
        fault(
            "null in a required field",
            structOf(required("x", LONG)),
            struct(longs(1).nullsAt(0).named("x")),
            "c.x",
            "null"),
        fault(
            "null in a required element",
            new ColumnType.Array(LONG, false),
            list(range(0, 2).nullsAt(1).nullCount(-1), 0, 2),
            "c.element",
            "null"),
        fault("null key", mapOf(LONG, LONG), map(longs(1).nullsAt(0), longs(1), 0, 1), "key"),
        fault(
            "null entry",
            mapOf(LONG, LONG),
            listAs("+m", pair(longs(1), longs(1)).nullsAt(0), 0, 1),
            "null"));
  }

  /** Returns one view into a data buffer of 13 bytes. */
  private static RawArray view(int size, int buffer, int offset) {
    return stringsAs("vu", "a".repeat(13)).buffer(1, pack(4, size, 0x61616161, buffer, offset));
  }

  @ParameterizedTest
  @MethodSource("structuralFaults")
  void aStructuralFaultIsFoundByDefault(ColumnType type, RawArray array, String[] words) {
    Scan scan = open(oneColumn(optional("c", type), array)).scan();
    assertFails(CONTRACT_VIOLATED, () -> rows(scan), "column c", "expected", "found")
        .hasMessageContainingAll(
            Stream.concat(Stream.of("test_library"), Arrays.stream(words)).toArray(String[]::new));
  }

  static Stream<Arguments> faultsInValues() {
    byte[] split = "é".getBytes(UTF_8);
    return Stream.of(
        fault(
            "string offsets that go back",
            STRING,
            strings("a", "b", "c").buffer(1, pack(4, 0, 2, 1, 3)),
            "offset"),
        fault(
            "string offset past the last",
            STRING,
            strings("a", "b").buffer(1, pack(4, 0, 1 << 30, 2)),
            "offset"),
        fault("list offsets that go back", arrayOf(LONG), list(range(0, 3), 0, 2, 1, 3), "offset"),
        fault("negative list offset", arrayOf(LONG), list(range(0, 3), 0, -9, 3), "offset"),
        fault("too many digits", new ColumnType.Decimal(2, 1), fixed("d:2,1", 16, 100), "10.0"),
        fault("stray byte", STRING, binaries("u", List.of(new byte[] {-1})), "UTF-8"),
        fault("overlong NUL", STRING, binaries("U", List.of(pack(1, 0xc0, 0x80))), "UTF-8"),
        fault("surrogate", STRING, binaries("vu", List.of(pack(1, 0xed, 0xa0, 0x80))), "UTF-8"),
        fault(
            "character across rows",
            STRING,
            new RawArray("u", 2, null, pack(4, 0, 1, 2), split),
            "UTF-8"),
        fault(
            "nested stray byte",
            arrayOf(STRING),
            list(binaries("u", List.of(new byte[] {-1})), 0, 1),
            "UTF-8"),
        fault(
            "stray byte in a dictionary",
            STRING,
            ints(0).dictionary(binaries("u", List.of(new byte[] {-1}))),
            "UTF-8"));
  }

  @ParameterizedTest
  @MethodSource("faultsInValues")
  void aFaultInTheValuesIsFoundByFullChecks(ColumnType type, RawArray array, String[] words) {
    Scan scan = open(oneColumn(optional("c", type), array)).scan().withOptions(FULL_CHECKS);
    assertFails(CONTRACT_VIOLATED, () -> rows(scan), words).hasMessageContaining("column c");
  }

  /** The SDK's own code follows these offsets, so it must check them whatever the options say. */
  @Test
  void wildOffsetsAreRefusedBeforeTheSdkFollowsThem() {
    RawArray wild = strings("a", "b").buffer(1, pack(4, 0, 1 << 30, 2));
    assertFails(CONTRACT_VIOLATED, () -> read(STRING, ints(0, 1).dictionary(wild)), "column c");
    Scan filtered =
        open(oneColumn(optional("c", STRING), wild)).scan().where(column("c").contains("z"));
    assertFails(CONTRACT_VIOLATED, () -> rows(filtered), "column c", "offset");
    Script beside =
        script().declares(ID, optional("c", STRING)).sends(struct(range(0, 2).named("id"), wild));
    Scan compacted = open(beside).scan().where(column("id").equalTo(0));
    assertFails(CONTRACT_VIOLATED, () -> rows(compacted), "column c", "offset");
  }

  static Stream<RawArray> nullsInAnyEncoding() {
    return Stream.of(
        nulls(2),
        range(0, 2).nullsAt(1),
        range(0, 2).nullsAt(1).nullCount(-1),
        ints(0, 0).nullsAt(1).dictionary(longs(1)),
        ints(0, 1).dictionary(range(0, 2).nullsAt(1)),
        runs(2, ints(1, 2), range(0, 2).nullsAt(1)));
  }

  @ParameterizedTest
  @MethodSource("nullsInAnyEncoding")
  void aRequiredColumnHoldsNoNull(RawArray array) {
    assertFails(CONTRACT_VIOLATED, () -> read(ID, array), "column id", "expected", "null");
  }

  @Test
  void aNullThatItsParentHidesSuitsARequiredField() {
    RawArray hidden = range(0, 2).nullsAt(0);
    assertThat(read(structOf(required("x", LONG)), struct(hidden.named("x")).nullsAt(0)))
        .containsExactly(null, listOf(1));
    assertThat(read(new ColumnType.Array(LONG, false), list(hidden, 0, 1, 2).nullsAt(0)))
        .containsExactly(null, listOf(1));
    assertThat(read(new ColumnType.Array(LONG, false), fixedSizeList(1, 2, hidden).nullsAt(0)))
        .containsExactly(null, listOf(1));
  }

  static Stream<Arguments> faultsOfTheBatch() {
    Supplier<RawArray> id = () -> range(0, 3).named("id");
    return Stream.of(
        argumentSet("null row", struct(id.get()).nullsAt(1), "null"),
        argumentSet("uncounted null row", struct(id.get()).nullsAt(1).nullCount(-1), "null"),
        argumentSet("negative length", struct(id.get()).length(-1), "-1"),
        argumentSet("short column", struct(id.get()).length(4), "column id"),
        argumentSet("another column", struct(id.get().named("key")), "key"),
        argumentSet("an extra column", struct(id.get(), id.get().named("more")), "column more"),
        argumentSet("no column", struct().length(3), "0"),
        argumentSet("fewer children", struct(id.get()).inArray("n_children 0"), "children"),
        argumentSet("no struct", id.get(), "struct"),
        argumentSet("NULL in the schema", struct().inSchema("null_child"), "NULL"),
        argumentSet("negative children", struct(id.get()).inSchema("n_children -1"), "-1"));
  }

  @ParameterizedTest
  @MethodSource("faultsOfTheBatch")
  void theBatchItselfIsChecked(RawArray batch, String word) {
    Script script = script().declares(ID).sends(batch);
    assertFails(CONTRACT_VIOLATED, () -> rows(script), "expected", "found", word);
  }

  @Test
  void everyBatchIsChecked() {
    assertFails(
        CONTRACT_VIOLATED,
        () -> read(ID, range(0, 2), range(2, 4), range(4, 6).buffer(1, null)),
        "column id");
  }

  @Test
  void aBatchPastTheRangeOfArrowJavaIsRefused() {
    Scan scan = open(script().sends(struct().length(1L << 31))).scan(SourceSchema.of());
    assertFails(LIMIT_EXCEEDED, () -> rows(scan), "2147483648");
    RawArray expanding = fixed("c", 1, new long[1 << 16]).dictionary(strings("a".repeat(1 << 15)));
    assertFails(LIMIT_EXCEEDED, () -> read(STRING, expanding), "column c");
  }

  /** The buffer only claims its size, so a worker would crash as it copies it. */
  @Test
  @Tag(TestLibrary.IN_PROCESS)
  void aStringPastTheRangeOfArrowJavaIsRefused() {
    RawArray bytes = stringsAs("U", "a").buffer(1, pack(8, 0, 1L << 32));
    assertFails(LIMIT_EXCEEDED, () -> read(STRING, bytes), "column c");
  }
}
