package dev.nativesource.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.HexFormat;
import java.util.List;
import org.apache.arrow.vector.Decimal256Vector;
import org.apache.arrow.vector.DurationVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.Float2Vector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.TimeNanoVector;
import org.apache.arrow.vector.TimeSecVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The types that are not basic, through every command that shows or copies them. */
class ArrowTypesTest {
  private static final String ID = "123e4567-e89b-12d3-a456-426614174000";
  private static final SourceSchema SCHEMA =
      schema(
          """
          id:int, at:timestamp(9, 'Europe/Paris'), local:timestamp_ntz(3), clock:time(0), fine:time(9),
          wait:duration(9), half:float16, wide:decimal(50,2), hash:binary(2), key:uuid, doc:json,
          v:array<float>[2], point:extension<'point', struct<x:int>>\
          """);
  private static final List<String> JSONL =
      List.of(
          """
          {"id":1,"at":"1969-12-31T23:59:59.999999999Z","local":"1970-01-01T00:00:00.250",\
          "clock":"08:30:00","fine":"00:00:00.000000001","wait":"PT5.000000001S","half":0.099975586,\
          "wide":"100000000000000000000000000000000000000000.01","hash":"/wA=",\
          "key":"123e4567-e89b-12d3-a456-426614174000","doc":"{\\"a\\": 1}","v":[1.0,2.0],"point":{"x":7}}\
          """,
          """
          {"id":2,"at":"2262-04-11T23:47:16.854775807Z","local":"+294247-01-10T04:00:54.775",\
          "clock":"23:59:59","fine":"23:59:59.999999999","wait":"PT-1H","half":-2.0,"wide":"-0.01",\
          "hash":"AAE=","key":"ffffffff-0000-0000-0000-000000000000","doc":"[]","v":[3.0,4.0],"point":{"x":8}}\
          """,
          """
          {"id":3,"at":null,"local":null,"clock":null,"fine":null,"wait":null,"half":null,"wide":null,\
          "hash":null,"key":null,"doc":null,"v":null,"point":null}\
          """);

  @TempDir static Path shared;
  private static Path table;

  @TempDir Path directory;

  @BeforeAll
  static void writeTable() throws IOException {
    table = ArrowFiles.write(shared.resolve("table.arrows"), SCHEMA, ArrowTypesTest::fill);
  }

  private static void fill(VectorSchemaRoot batch) {
    batch.allocateNew();
    var vectors = (FixedSizeListVector) batch.getVector("v");
    var points = (StructVector) batch.getVector("point");
    for (int row = 0; row < 2; row++) {
      boolean first = row == 0;
      ((TimeStampVector) batch.getVector("at")).set(row, first ? -1 : Long.MAX_VALUE);
      ((TimeStampVector) batch.getVector("local")).set(row, first ? 250 : Long.MAX_VALUE / 1000);
      ((TimeSecVector) batch.getVector("clock")).set(row, first ? 30_600 : 86_399);
      ((TimeNanoVector) batch.getVector("fine")).set(row, first ? 1 : 86_399_999_999_999L);
      ((DurationVector) batch.getVector("wait"))
          .set(row, first ? 5_000_000_001L : -3_600_000_000_000L);
      ((Float2Vector) batch.getVector("half")).setWithPossibleTruncate(row, first ? 0.1f : -2f);
      ((Decimal256Vector) batch.getVector("wide"))
          .set(row, new BigDecimal(first ? "1" + "0".repeat(41) + ".01" : "-0.01"));
      ((FixedSizeBinaryVector) batch.getVector("hash")).set(row, hex(first ? "ff00" : "0001"));
      ((FixedSizeBinaryVector) batch.getVector("key"))
          .set(row, hex(first ? ID.replace("-", "") : "f".repeat(8) + "0".repeat(24)));
      ((VarCharVector) batch.getVector("doc"))
          .set(row, (first ? "{\"a\": 1}" : "[]").getBytes(UTF_8));
      vectors.setNotNull(row);
      points.setIndexDefined(row);
      ((IntVector) points.getChild("x")).set(row, 7 + row);
    }
    for (int i = 0; i < 4; i++) {
      ((Float4Vector) vectors.getDataVector()).set(i, i + 1f);
      ((IntVector) batch.getVector("id")).set(i, i + 1);
    }
    batch.setRowCount(3);
  }

  @Test
  void everyFormatShowsEveryType() throws IOException {
    assertThat(jsonl("native_arrow", table)).isEqualTo(JSONL);
    assertThat(Run.of("read", "native_arrow", table).lines().get(2).strip().split(" {2,}"))
        .containsExactly(
            "1",
            "1969-12-31T23:59:59.999999999Z",
            "1970-01-01T00:00:00.250",
            "08:30:00",
            "00:00:00.000000001",
            "PT5.000000001S",
            "0.099975586",
            "1" + "0".repeat(41) + ".01",
            "/wA=",
            ID,
            "{\"a\": 1}",
            "[1.0,2.0]",
            "{\"x\":7}");

    Path stream = directory.resolve("again.arrows");
    try (OutputStream out = Files.newOutputStream(stream)) {
      assertThat(Main.run(out, System.err, "read", "native_arrow", "" + table, "--format=arrow"))
          .isZero();
    }
    assertHoldsTheTable("native_arrow", stream);
  }

  @Test
  void aCopyKeepsEveryType() throws IOException {
    assertHoldsTheTable("native_arrow", copy("native_arrow", table, "native_arrow"));
    assertThat(jsonl("native_parquet", copy("native_arrow", table, "native_parquet")))
        .isEqualTo(JSONL);
    assertThat(new JsonlDirectory(copy("native_arrow", table, "cpp_jsonl")).lines())
        .isEqualTo(JSONL);
  }

  @Test
  void secondsReachBeyondTheCalendarOfJava() throws IOException {
    Path file =
        ArrowFiles.write(
            directory.resolve("far.arrows"),
            schema("at:timestamp(0)"),
            batch -> {
              ((TimeStampVector) batch.getVector(0)).setSafe(0, Long.MAX_VALUE);
              ((TimeStampVector) batch.getVector(0)).setSafe(1, Long.MIN_VALUE);
              batch.setRowCount(2);
            });
    assertThat(Run.of("read", "native_arrow", file).lines())
        .endsWith("+292277026596-12-04T15:30:07Z", "-292277022657-01-27T08:29:52Z");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "->",
      quoteCharacter = '~',
      textBlock =
          """
          at = '1969-12-31 23:59:59.999999999'                       -> 1
          at = '1969-12-31 23:59:59.999999'                          -> ~~
          at = TIMESTAMP '1970-01-01 00:59:59.999999999 +01:00'      -> 1
          at < DATE '9999-12-31'                                     -> 1 2
          at >= '2262-04-11T23:47:16.854775808Z'                     -> ~~
          at < '+999999999-01-01 00:00:00'                           -> 1 2
          local = '+294247-01-10T04:00:54.775'                       -> 2
          local >= TIMESTAMP_NTZ '1970-01-01 00:00:00.250000001'     -> 2
          clock = TIME '08:30'                                       -> 1
          clock NOT IN ('08:30:00.5', time '23:59:59')               -> 1
          fine > clock                                               -> 2
          wait > 'PT5S'                                              -> 1
          half = '0.1'                                               -> 1
          half = '0.099975586' OR half = -2                          -> 1 2
          wide > 100000000000000000000000000000000000000000          -> 1
          wide = '-0.01'                                             -> 2
          hash = X'ff00'                                             -> 1
          key = UUID '123E4567-E89B-12D3-A456-426614174000'          -> 1
          key > '80000000-0000-0000-0000-000000000000'               -> 2
          doc LIKE '{%'                                              -> 1
          point.x = 8                                                -> 2
          v IS NULL                                                  -> 3
          """)
  void keepsTheRowsThatSqlWould(String sql, String ids) {
    assertThat(where(sql).lines().stream().skip(2).map(String::strip).collect(joining(" ")))
        .isEqualTo(ids);
  }

  @Test
  void refusesWhatIsNoTimeOrUuid() {
    assertThat(where("clock = TIME '25:00'").error())
        .endsWith("TIME '25:00' is not a valid literal");
    assertThat(where("key = UUID '1-2-3-4-5'").error()).endsWith("is not a valid literal");
    assertThat(where("key = '123e4567'").error())
        .contains("column key of type uuid", "Give a UUID");
  }

  @Test
  void duckDbsNanosecondsUuidsAndTimesSurviveACopy() throws Exception {
    Path file =
        ParquetFiles.write(
            directory.resolve("duckdb.parquet"),
            """
            SELECT n::TIMESTAMP_NS AS n, '%s'::UUID AS u, t::TIME AS t FROM (VALUES
              ('2026-03-01 08:00:00.000000001', '08:30:00.25'), ('1969-12-31 23:59:59.999999999', '24:00:00')
            ) rows(n, t)
            """
                .formatted(ID));
    Path copy = copy("native_parquet", file, "native_parquet");
    String row = "{\"n\":\"%s\",\"u\":\"" + ID + "\",\"t\":\"%s\"}";
    for (Path each : List.of(file, copy)) {
      assertThat(types("native_parquet", each))
          .containsExactly("timestamp_ntz(9)", "uuid", "time(6)");
      assertThat(jsonl("native_parquet", each))
          .containsExactly(
              row.formatted("2026-03-01T08:00:00.000000001", "08:30:00.250"),
              row.formatted("1969-12-31T23:59:59.999999999", "24:00:00"));
    }
    try (var duckdb = DriverManager.getConnection("jdbc:duckdb:");
        var statement = duckdb.createStatement();
        var same =
            statement.executeQuery(
                """
                SELECT count(*) FROM '%s' a JOIN '%s/*.parquet' b
                ON a = b AND typeof(a) = typeof(b)
                """
                    .formatted(file, copy))) {
      assertThat(same.next()).isTrue();
      assertThat(same.getInt(1)).isEqualTo(2);
    }
  }

  /** Parquet has neither type, so only the Arrow schema in the footer tells them. */
  @Test
  void durationsAndVectorsSurviveACopyOfParquet() throws IOException {
    Path file = copy("native_arrow", table, "native_parquet");
    Path copy = copy("native_parquet", file, "native_parquet");
    assertThat(types("native_parquet", copy)).contains("duration(9)", "array<float>[2]");
    assertThat(jsonl("native_parquet", copy)).isEqualTo(JSONL);
  }

  private static void assertHoldsTheTable(String source, Path path) {
    assertThat(types(source, path))
        .isEqualTo(SCHEMA.columns().stream().map(it -> it.type().toString()).toList());
    assertThat(jsonl(source, path)).isEqualTo(JSONL);
  }

  private Path copy(String source, Path from, String sink) throws IOException {
    Path to = Files.createTempDirectory(directory, sink);
    Run run = Run.of("copy", source, from, "--to", sink, "--to-option", "path=" + to);
    assertThat(run.status()).as(run.err()).isZero();
    return to;
  }

  private static Run where(String sql) {
    return Run.of("read", "native_arrow", table, "--select", "id", "--where", sql);
  }

  private static List<String> jsonl(String source, Path path) {
    return Run.of("read", source, path, "--format", "jsonl").lines();
  }

  private static List<String> types(String source, Path path) {
    return Run.of("schema", source, path).lines().stream()
        .skip(2)
        .map(line -> line.split(" {2,}", -1)[1])
        .toList();
  }

  private static SourceSchema schema(String columns) {
    return new SourceSchema(
        ((ColumnType.Struct) ColumnType.parse("struct<" + columns + ">")).fields());
  }

  private static byte[] hex(String digits) {
    return HexFormat.of().parseHex(digits);
  }
}
