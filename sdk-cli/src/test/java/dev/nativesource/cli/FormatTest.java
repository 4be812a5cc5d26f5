package dev.nativesource.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DurationVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.IntervalMonthDayNanoVector;
import org.apache.arrow.vector.IntervalYearVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FormatTest {
  @TempDir Path directory;

  @Test
  void jsonKeepsNumbersExactAndNullsPresent() throws Exception {
    Path file =
        parquet(
            """
            SELECT true b, (-128)::TINYINT y, 9223372036854775807 l, 0.1::FLOAT f, 1e300 d,
              'NaN'::DOUBLE nan, '-inf'::FLOAT low, 0.00000001::DECIMAL(38, 10) exact,
              'é😀"' s, '\\xFF\\x00'::BLOB bytes, NULL::INT nothing
            """);
    assertThat(Run.of("read", "native_parquet", file, "--format", "jsonl").lines())
        .containsExactly(
            """
            {"b":true,"y":-128,"l":9223372036854775807,"f":0.1,"d":1.0E300,"nan":"NaN",\
            "low":"-Infinity","exact":"0.0000000100","s":"é😀\\"","bytes":"/wA=","nothing":null}\
            """);
  }

  @Test
  void nestedValuesAreJsonInBothFormats() throws Exception {
    Path file =
        parquet(
            """
            SELECT [[1, NULL], [], NULL] l, {'on': DATE '2024-02-29', 'no': NULL::INT} s,
              MAP {1: 'a', 2: NULL} m, MAP {'k': [1.5]} named
            """);
    String list = "[[1,null],[],null]";
    String struct = "{\"on\":\"2024-02-29\",\"no\":null}";
    String map = "[{\"key\":1,\"value\":\"a\"},{\"key\":2,\"value\":null}]";
    String named = "[{\"key\":\"k\",\"value\":[\"1.5\"]}]";
    assertThat(Run.of("read", "native_parquet", file, "--format", "jsonl").lines())
        .containsExactly(
            "{\"l\":%s,\"s\":%s,\"m\":%s,\"named\":%s}".formatted(list, struct, map, named));
    assertThat(Run.of("read", "native_parquet", file).lines())
        .endsWith(String.join("  ", list, struct, map, named));
  }

  @Test
  void timesAreIsoToTheEndsOfTheirRanges() throws Exception {
    Path file =
        arrow(
            SourceSchema.of(
                Column.optional("date", ColumnType.DATE),
                Column.optional("at", ColumnType.TIMESTAMP),
                Column.optional("local", ColumnType.TIMESTAMP_NTZ),
                Column.optional("months", new ColumnType.YearMonthInterval(0, 1)),
                Column.optional("time", new ColumnType.DayTimeInterval(0, 3)),
                Column.optional("span", ColumnType.CALENDAR_INTERVAL),
                Column.optional("void", ColumnType.NULL)),
            batch -> {
              int[] days = {-141_428, Integer.MAX_VALUE, Integer.MIN_VALUE};
              long[] micros = {-1, Long.MAX_VALUE, Long.MIN_VALUE};
              for (int row = 0; row < 3; row++) {
                ((DateDayVector) batch.getVector(0)).setSafe(row, days[row]);
                ((TimeStampVector) batch.getVector(1)).setSafe(row, micros[row]);
              }
              ((TimeStampVector) batch.getVector(2)).setSafe(0, 0);
              ((IntervalYearVector) batch.getVector(3)).setSafe(0, -14);
              ((DurationVector) batch.getVector(4)).setSafe(0, -90_500_000L);
              ((IntervalMonthDayNanoVector) batch.getVector(5)).setSafe(0, 1, -2, 3_000_000_000L);
              batch.setRowCount(3);
            });
    String nulls = "\"local\":null,\"months\":null,\"time\":null,\"span\":null,\"void\":null}";
    assertThat(Run.of("read", "native_arrow", file, "--format", "JSONL").lines())
        .containsExactly(
            """
            {"date":"1582-10-14","at":"1969-12-31T23:59:59.999999Z","local":"1970-01-01T00:00:00",\
            "months":"P-1Y-2M","time":"PT-1M-30.5S","span":"P1M-2DT3S","void":null}\
            """,
            "{\"date\":\"+5881580-07-11\",\"at\":\"+294247-01-10T04:00:54.775807Z\"," + nulls,
            "{\"date\":\"-5877641-06-23\",\"at\":\"-290308-12-21T19:59:05.224192Z\"," + nulls);
  }

  @Test
  void aTableAlignsItsColumns() throws Exception {
    Path file = parquet("FROM (VALUES ('東京', 5, 'a'), (NULL, 1234, 'bc')) t(place, n, s)");
    assertThat(Run.of("read", "native_parquet", file).lines())
        .containsExactly("place     n  s", "-----  ----  --", "東京      5  a", "NULL   1234  bc");
    assertThat(Run.of("read", "native_parquet", file, "--limit", 0).lines())
        .containsExactly("place  n  s", "-----  -  -");
  }

  @Test
  void controlCharactersNeverReachTheTerminal() throws Exception {
    Path file =
        parquet("SELECT 'a' || chr(10) || chr(127) || chr(155) || chr(8238) AS \"\033[2J\"");
    String value = "a\\n\\u007f\\u009b\\u202e";
    String name = "\\u001b[2J";
    assertThat(Run.of("read", "native_parquet", file).lines())
        .endsWith(value)
        .first()
        .isEqualTo(name);
    assertThat(Run.of("read", "native_parquet", file, "--format", "jsonl").out())
        .isEqualToIgnoringCase("{\"" + name + "\":\"" + value + "\"}\n");
    assertThat(Run.of("schema", "native_parquet", file).out()).contains(name);
    assertThat(Run.of("read", "native_parquet", file, "--select", "a\rb").error())
        .contains("no column a\\rb", name);
  }

  @Test
  void everyFormatGivesEveryBatchInOrder() throws Exception {
    Path file = parquet("SELECT range AS n FROM range(20000)");
    List<Long> expected = LongStream.range(0, 20_000).boxed().toList();
    assertThat(Run.of("read", "native_parquet", file).lines().stream().skip(2))
        .map(line -> Long.valueOf(line.strip()))
        .isEqualTo(expected);
    assertThat(Run.of("read", "native_parquet", file, "--format", "jsonl").lines())
        .isEqualTo(expected.stream().map(n -> "{\"n\":" + n + "}").toList());
    assertThat(readAsArrow(file, "n >= 0")).isEqualTo(expected);
    assertThat(readAsArrow(file, "n < 0")).isEmpty();
  }

  @Test
  void caseDecidesOnlyBetweenNamesThatDifferInNothingElse() throws Exception {
    Path file =
        arrow(
            SourceSchema.of(
                Column.optional("id", ColumnType.INTEGER),
                Column.optional("ID", ColumnType.INTEGER),
                Column.optional("a, b", ColumnType.INTEGER)),
            batch -> {
              for (int i = 0; i < 3; i++) {
                ((IntVector) batch.getVector(i)).setSafe(0, i);
              }
              batch.setRowCount(1);
            });
    assertThat(
            Run.of("read", "native_arrow", file, "--select", "`A, B`, ID", "--format", "jsonl")
                .lines())
        .containsExactly("{\"a, b\":2,\"ID\":1}");
    assertThat(Run.of("read", "native_arrow", file, "--where", "Id = 1").error())
        .endsWith("column Id is ambiguous: it matches id, ID");
  }

  private static List<Long> readAsArrow(Path file, String where) throws IOException {
    var out = new ByteArrayOutputStream();
    String[] arguments = {
      "read", "native_parquet", file.toString(), "--where", where, "--format", "arrow"
    };
    assertThat(Main.run(out, System.err, arguments)).isZero();
    List<Long> values = new ArrayList<>();
    try (var allocator = new RootAllocator();
        var stream =
            new ArrowStreamReader(new ByteArrayInputStream(out.toByteArray()), allocator)) {
      var column = (BigIntVector) stream.getVectorSchemaRoot().getVector("n");
      assertThat(column).isNotNull();
      while (stream.loadNextBatch()) {
        for (int row = 0; row < column.getValueCount(); row++) {
          values.add(column.get(row));
        }
      }
    }
    return values;
  }

  private Path parquet(String query) throws Exception {
    return ParquetFiles.write(directory.resolve("rows.parquet"), query);
  }

  private Path arrow(SourceSchema schema, Consumer<VectorSchemaRoot> fill) throws IOException {
    return ArrowFiles.write(directory.resolve("rows.arrows"), schema, fill);
  }
}
