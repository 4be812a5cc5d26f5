package dev.nativesource.spark;

import static dev.nativesource.testlibrary.RawArrays.binaries;
import static dev.nativesource.testlibrary.RawArrays.doubles;
import static dev.nativesource.testlibrary.RawArrays.fixed;
import static dev.nativesource.testlibrary.RawArrays.ints;
import static dev.nativesource.testlibrary.RawArrays.list;
import static dev.nativesource.testlibrary.RawArrays.longs;
import static dev.nativesource.testlibrary.RawArrays.map;
import static dev.nativesource.testlibrary.RawArrays.strings;
import static dev.nativesource.testlibrary.RawArrays.stringsAs;
import static dev.nativesource.testlibrary.RawArrays.struct;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.spark.row.BatchBuilder;
import dev.nativesource.testlibrary.RawArray;
import dev.nativesource.testlibrary.RawArrays;
import dev.nativesource.testlibrary.Rows;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.testlibrary.TestLibrary;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ViewVarCharVector;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every type of the contract, in both directions. */
class TypesTest extends SparkTest {
  /** An array of two values, of which the first is made null, and the second as Spark writes it. */
  private record Sample(RawArray array, String sql) {}

  private static List<Sample> samples() {
    var huge = new BigInteger("-12345678901234567890123456789012345678");
    var interval = BigInteger.valueOf(-3_000).shiftLeft(64).add(BigInteger.valueOf((2L << 32) + 1));
    return List.of(
        new Sample(RawArrays.booleans(BitSet.valueOf(new long[] {2}), 2), "true"),
        new Sample(fixed("c", 1, 0, -128), "-128Y"),
        new Sample(fixed("s", 2, 0, -32768), "-32768S"),
        new Sample(ints(0, Integer.MAX_VALUE), "2147483647"),
        new Sample(longs(0, Long.MIN_VALUE), "-9223372036854775808L"),
        new Sample(fixed("f", 4, 0, Float.floatToIntBits(1.5f)), "1.5F"),
        new Sample(doubles(0, Double.NaN), "double('NaN')"),
        new Sample(fixed("d:5,2", 16, 0, -12345), "-123.45BD"),
        new Sample(fixed("d:20,2", 16, 0, -5), "CAST(-0.05 AS DECIMAL(20,2))"),
        new Sample(
            fixed("d:38,3", 16, List.of(BigInteger.ZERO, huge)),
            "-12345678901234567890123456789012345.678BD"),
        new Sample(strings("", "žluťoučký 🐎"), "'žluťoučký 🐎'"),
        new Sample(strings("", "Ab"), Sparks.since("4.0", "'Ab' COLLATE UTF8_LCASE", "'Ab'")),
        new Sample(binaries("z", List.of(new byte[0], new byte[] {0, -1})), "X'00FF'"),
        new Sample(fixed("tdD", 4, 0, -1), "DATE'1969-12-31'"),
        new Sample(fixed("tsu:UTC", 8, 0, -1), "TIMESTAMP'1969-12-31 23:59:59.999999Z'"),
        new Sample(fixed("tsu:", 8, 0, 1), "TIMESTAMP_NTZ'1970-01-01 00:00:00.000001'"),
        new Sample(fixed("tiM", 4, 0, 14), "INTERVAL '1-2' YEAR TO MONTH"),
        new Sample(fixed("tDu", 8, 0, 90_000_000), "INTERVAL '1:30' MINUTE TO SECOND"),
        new Sample(
            fixed("tin", 16, List.of(BigInteger.ZERO, interval)),
            "make_interval(0, 1, 0, 2, 0, 0, -0.000003)"),
        new Sample(list(ints(7, 0).nullsAt(1), 0, 0, 2), "array(7, NULL)"),
        new Sample(list(RawArrays.nulls(2), 0, 0, 2), "array(NULL, NULL)"),
        new Sample(
            map(strings("a", "b"), longs(1, 0).nullsAt(1), 0, 0, 2), "map('a', 1L, 'b', NULL)"),
        new Sample(
            struct(ints(0, 1).named("a"), list(strings("x"), 0, 0, 1).named("b")),
            "named_struct('a', 1, 'b', array('x'))"),
        new Sample(
            list(struct(list(ints(), 0, 0).named("a")), 0, 0, 1),
            "array(named_struct('a', CAST(array() AS ARRAY<INT>)))"));
  }

  /** Even ids give nulls, and odd ones the samples. The last column has the null type. */
  private static Dataset<Row> samplesFor(Dataset<?> ids) {
    List<Sample> samples = samples();
    return ids.selectExpr(
        Stream.concat(
                IntStream.range(0, samples.size())
                    .mapToObj(i -> "if(id % 2 = 1, " + samples.get(i).sql + ", NULL) AS c" + i),
                Stream.of("NULL AS nothing"))
            .toArray(String[]::new));
  }

  private Dataset<Row> streamOfIds(int end) {
    return spark.readStream().format("rust_range").option("end", end).load();
  }

  /** Spark refuses calendar intervals in a batch write, but not in a stream. */
  private void writeStream(Dataset<Row> rows, Script sink) throws Exception {
    rows.writeStream()
        .format(TestLibrary.NAME)
        .options(sink.options())
        .trigger(Trigger.AvailableNow())
        .option("checkpointLocation", directory.toString())
        .start()
        .awaitTermination();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void readsEveryType(boolean generatedCode) {
    spark.conf().set("spark.sql.codegen.wholeStage", generatedCode);
    List<RawArray> columns = new ArrayList<>();
    samples().forEach(sample -> columns.add(sample.array.nullsAt(0).named("c" + columns.size())));
    columns.add(RawArrays.nulls(2).named("nothing"));
    Dataset<Row> expected = samplesFor(spark.range(2));
    Script source =
        new Script()
            .declares(SparkTypes.fromSpark(expected.schema()).columns().toArray(Column[]::new))
            .sends(struct(columns.toArray(RawArray[]::new)));

    Dataset<Row> read = reader(source).load();

    assertThat(read.schema().sql()).isEqualTo(expected.schema().sql());
    assertThat(read.collectAsList()).isEqualTo(expected.collectAsList());
    assertClean(source);
  }

  @Test
  void writesEveryTypeInBatchesThatGrowAndAreRefilled() throws Exception {
    spark.conf().set("spark.sql.execution.arrow.maxRecordsPerBatch", 131);
    Dataset<Row> rows = samplesFor(spark.range(300));
    Script sink = capable();

    writeStream(samplesFor(streamOfIds(300)), sink);

    assertThat(received(sink, rows.schema()).collectAsList()).isEqualTo(rows.collectAsList());
    assertClean(sink);
  }

  @Test
  void writesTwoFieldsOfOneName() {
    Dataset<Row> rows = spark.range(1).coalesce(1).selectExpr("struct(id AS a, 'x' AS a) AS s");
    Script sink = capable();

    writer(rows, sink).save();

    try (var allocator = new RootAllocator();
        var source = replay(sink).open()) {
      var batches = source.scan(SparkTypes.fromSpark(rows.schema())).read(allocator);
      assertThat(Rows.firstColumn(batches)).containsExactly(List.of(0L, "x"));
    }
  }

  @Test
  void refusesToReadTwoFieldsOfOneName() {
    Column a = Column.optional("a", ColumnType.LONG);
    RawArray pair = struct(longs(1).named("a"), longs(2).named("a"));
    Script source =
        new Script()
            .declares(ID, Column.optional("s", new ColumnType.Struct(List.of(a, a))))
            .sends(struct(longs(7).named("id"), pair.named("s")));

    assertThatThrownBy(() -> reader(source).load().select("s.*").collect())
        .hasMessageContainingAll("COLUMN_ALREADY_EXISTS", "`a`");
    assertThat(firstColumn(reader(source).load().select("id"))).containsExactly(7L);
  }

  @Test
  void readsViewsAndDictionariesThatChangeWithEachBatch() {
    String[] first = {
      "twelve bytes", "thirteen byte", "", "another long value", "one more of them"
    };
    String[] second = {"in the second batch", "b", "c", "d", "e"};
    Script source = new Script().sends(encodings(first), encodings(second));
    String schema =
        "view STRING, large STRING, coded STRING, small STRING, codedView STRING, bytes BINARY,"
            + " nested ARRAY<STRING>";

    List<Row> rows =
        reader(source)
            .schema(schema)
            .load()
            .selectExpr(
                "view", "large", "coded", "small", "codedView", "string(bytes)", "nested[0]")
            .collectAsList();

    List<String> values = new ArrayList<>(List.of(first));
    values.addAll(List.of(second));
    values.set(4, null);
    values.set(9, null);
    for (int column = 0; column < 7; column++) {
      int index = column;
      assertThat(rows.stream().map(row -> row.getString(index)).toList())
          .as("column %d", column)
          .isEqualTo(values);
    }
    assertClean(source);
  }

  /** The last row is null: in a dictionary's indices, or in its values. */
  private static RawArray encodings(String... values) {
    String[] reversed = values.clone();
    Collections.reverse(Arrays.asList(reversed));
    return struct(
        stringsAs("vu", values).nullsAt(4).named("view"),
        stringsAs("U", values).nullsAt(4).named("large"),
        ints(4, 3, 2, 1, 0).dictionary(strings(reversed).nullsAt(0)).named("coded"),
        fixed("c", 1, 4, 3, 2, 1, 99).nullsAt(4).dictionary(strings(reversed)).named("small"),
        ints(0, 1, 2, 3, 4).nullsAt(4).dictionary(stringsAs("vu", values)).named("codedView"),
        stringsAs("vz", values).nullsAt(4).named("bytes"),
        list(ints(4, 3, 2, 1, -1).nullsAt(4).dictionary(strings(reversed)), 0, 1, 2, 3, 4, 5)
            .named("nested"));
  }

  @Test
  void readsSlicesAndDictionariesOfNumbers() {
    Script source =
        new Script()
            .sends(
                struct(
                        longs(0, 1, 2, 3, 4).nullsAt(3).named("a"),
                        ints(0, 0, 0, 1, 0).dictionary(longs(10, 20)).named("b"))
                    .slice(3, 2));

    assertThat(reader(source).schema("a BIGINT, b BIGINT").load().collectAsList())
        .containsExactly(RowFactory.create(null, 20L), RowFactory.create(4L, 10L));
  }

  @Test
  void readsViewsFromAnArrowFile() throws IOException {
    Path file = directory.resolve("views.arrows");
    try (var allocator = new RootAllocator();
        var views = new ViewVarCharVector("s", allocator);
        OutputStream out = Files.newOutputStream(file)) {
      // Arrow Java leaves old bytes in the view of a null.
      views.allocateNew();
      views.getDataBuffer().setOne(0L, views.getDataBuffer().capacity());
      views.setSafe(0, "short".getBytes(UTF_8));
      views.setSafe(2, "longer than a view".getBytes(UTF_8));
      views.setValueCount(3);
      try (var stream = new ArrowStreamWriter(VectorSchemaRoot.of(views), null, out)) {
        stream.writeBatch();
      }
    }

    assertThat(firstColumn(spark.read().format("native_arrow").load(file.toString())))
        .containsExactly("short", null, "longer than a view");
  }

  @Test
  void refusesAnIntervalThatTheOtherSideCannotHold() {
    var nanosecond = fixed("tin", 16, List.of(BigInteger.ONE.shiftLeft(64))).named("i");
    Script source =
        new Script()
            .declares(Column.optional("i", ColumnType.CALENDAR_INTERVAL))
            .sends(struct(nanosecond));
    Dataset<Row> centuries = streamOfIds(1).selectExpr("make_interval(0, 0, 0, 0, 3000000) AS i");

    assertCondition(ERROR, reader(source).load()::collect)
        .hasMessageContaining("one in column i has 1 nanoseconds");
    assertCondition(ERROR, () -> writeStream(centuries, capable()))
        .hasMessageContaining("in column i does not fit");
  }

  private static Script decimals(int precision, BigInteger unscaled) {
    var column = Column.optional("d", new ColumnType.Decimal(precision, 2));
    return capable()
        .declares(Column.optional("s", new ColumnType.Struct(List.of(column))))
        .sends(
            struct(
                struct(fixed("d:" + precision + ",2", 16, List.of(unscaled)).named("d"))
                    .named("s")));
  }

  @Test
  void readsNoDecimalBeyondItsPrecision() {
    for (int precision : new int[] {5, 18, 20}) {
      BigInteger bound = BigInteger.TEN.pow(precision);
      BigInteger largest = bound.subtract(BigInteger.ONE);
      assertThat(firstColumn(reader(decimals(precision, largest)).load().select("s.d")))
          .containsExactly(new BigDecimal(largest, 2));

      // The low 64 bits of the last are 5.
      for (BigInteger value :
          List.of(bound, bound.negate(), BigInteger.ONE.shiftLeft(70).add(BigInteger.valueOf(5)))) {
        assertCondition(ERROR, reader(decimals(precision, value)).load()::collect)
            .hasMessageContaining(new BigDecimal(value, 2) + " in column s.d does not fit");
      }
    }
  }

  @Test
  void writesNoDecimalBeyondItsPrecision() {
    var schema = SparkTypes.fromSpark(StructType.fromDDL("d DECIMAL(5,2)"));
    for (Decimal value :
        List.of(
            Decimal.createUnsafe(100_000, 5, 2),
            Decimal.apply("0.001"),
            Decimal.apply("18446744073709551616.05"))) {
      try (var allocator = new RootAllocator();
          var batch = new BatchBuilder(schema, allocator)) {
        assertCondition(ERROR, () -> batch.add(new GenericInternalRow(new Object[] {value})))
            .hasMessageContaining(value + " in column d does not fit decimal(5,2)");
      }
    }
  }

  @Test
  void checksEveryValueOnRequest() {
    String setting = "spark.sql.dataSource.native.fullChecks.enabled";
    Script source =
        capable()
            .declares(Column.optional("s", ColumnType.STRING))
            .sends(struct(RawArrays.binaries("u", List.of(new byte[] {-1})).named("s")));
    Dataset<Row> rows = reader(source).load();
    assertThat(firstColumn(rows.selectExpr("hex(s)"))).containsExactly("FF");

    spark.conf().set(setting, true);
    assertCondition(ERROR, rows.selectExpr("hex(s)")::collect).hasMessageContaining("UTF-8");
    spark.conf().set(setting, "yes");
    assertCondition(ERROR, rows.selectExpr("hex(s)")::collect).hasMessageContaining(setting);
  }

  @Test
  void refusesATypeThatTheContractLacks() {
    Script source = ids(2).declares(ID, Column.optional("v", ColumnType.UNSUPPORTED));

    assertCondition(ERROR, reader(source).load()::collect)
        .hasMessageContainingAll("column v", "Select only the other columns");
    assertThat(firstColumn(reader(source).load().select("id"))).containsExactly(0L, 1L);
    assertThat(firstColumn(reader(source).schema("id BIGINT").load())).containsExactly(0L, 1L);
  }

  @Test
  @SinceSpark(version = "4.0", feature = "variants")
  void refusesToWriteATypeThatTheContractLacks() {
    Script sink = capable();

    assertCondition(ERROR, writer(spark.sql("SELECT parse_json('1') AS v"), sink)::save)
        .hasMessageContaining("column v has an unsupported type");
    assertThat(opens(sink, "open_writer")).isEmpty();
  }
}
