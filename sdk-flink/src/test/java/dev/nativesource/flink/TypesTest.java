package dev.nativesource.flink;

import static dev.nativesource.flink.Cluster.BATCH;
import static dev.nativesource.flink.Cluster.query;
import static dev.nativesource.flink.Cluster.update;
import static dev.nativesource.flink.Samples.ddl;
import static dev.nativesource.flink.Samples.descriptor;
import static dev.nativesource.flink.Samples.jsonl;
import static dev.nativesource.flink.Samples.lines;
import static dev.nativesource.testlibrary.RawArrays.binaries;
import static dev.nativesource.testlibrary.RawArrays.struct;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.nativesource.flink.source.NativeFlinkSource;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.testlibrary.Lineitem;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.write.WriteMode;
import java.math.BigDecimal;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Period;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.DurationVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.IntervalYearVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowFileWriter;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TypesTest {
  private static final String EVERY_TYPE =
      """
      WITH filled AS (
        SELECT i, i % 2 = 0 AS b, (i - 128)::TINYINT AS t, (i - 32768)::SMALLINT AS sm, (i * -70000)::INT AS n,
          9223372036854775807 - i AS l, (i + 0.5)::FLOAT AS f, (i - 0.25)::DOUBLE AS d,
          (i - 12.34)::DECIMAL(10,2) AS narrow,
          (i - 12345678901234567890123456.0123456789)::DECIMAL(38,10) AS wide,
          repeat('é😀', i + 1) AS s, '\\xFF\\x00'::BLOB AS bin, DATE '1969-12-31' + i::INT AS dt,
          TIMESTAMP '1969-12-31 23:59:59.999999' + to_seconds(i) AS ts,
          TIMESTAMPTZ '2024-03-10 10:00:00.000001+00' AS tz,
          [[i::INT, NULL], [], NULL][1 : 3 - i % 4] AS arr, MAP {'k': i::INT, 'none': NULL} AS m,
          {'a': i::INT, 'b': CASE WHEN i % 3 = 0 THEN ['x', ''] END} AS st
        FROM range(200) r(i))
      SELECT r.i AS id, filled.* EXCLUDE (i)
      FROM range(200) r(i) LEFT JOIN filled ON r.i = filled.i AND r.i % 7 <> 1 ORDER BY id
      """;

  @TempDir Path directory;

  /** Parquet has no intervals, so they are added on the way into an Arrow file. */
  private NativeTable everyType() throws Exception {
    Path file = directory.resolve("types.arrow");
    Column months = Column.optional("months", new ColumnType.YearMonthInterval(0, 1));
    Column elapsed = Column.optional("elapsed", new ColumnType.DayTimeInterval(0, 3));
    try (var source = Samples.parquet(directory.resolve("types.parquet"), EVERY_TYPE).open();
        var allocator = new RootAllocator();
        ArrowReader batches = source.scan().read(allocator);
        var monthVector = (IntervalYearVector) months.toArrow().createVector(allocator);
        var elapsedVector = (DurationVector) elapsed.toArrow().createVector(allocator)) {
      assertThat(batches.loadNextBatch()).isTrue();
      monthVector.setSafe(0, -14);
      elapsedVector.setSafe(0, -1_500_000);
      monthVector.setValueCount(200);
      elapsedVector.setValueCount(200);
      List<FieldVector> vectors = new ArrayList<>(batches.getVectorSchemaRoot().getFieldVectors());
      vectors.addAll(List.of(monthVector, elapsedVector));
      try (var writer =
          new ArrowFileWriter(
              new VectorSchemaRoot(vectors), null, FileChannel.open(file, CREATE, WRITE))) {
        writer.writeBatch();
      }
    }
    return Samples.table("native_arrow", Map.of("path", file.toString()));
  }

  /** Copies a table into JSON with plain Java and with Flink, and compares the two. */
  private TableEnvironment assertSameRowsAsPlainJava(
      NativeTable table, int rows, Map<String, String> settings) throws Exception {
    try (var source = table.open();
        var sink = jsonl(directory.resolve("java")).open();
        var allocator = new RootAllocator();
        ArrowReader batches = source.scan().read(allocator)) {
      assertThat(sink.write(batches, WriteMode.APPEND)).isEqualTo(rows);
    }
    RowType columns = Samples.columns(table);
    TableEnvironment tables = Cluster.tables(settings);
    tables.createTemporaryTable("t", descriptor(table, columns).build());
    tables.createTemporaryTable(
        "json", descriptor(jsonl(directory.resolve("flink")), columns).build());
    update(tables, "INSERT INTO `json` SELECT * FROM t");
    assertThat(lines(directory.resolve("flink")).stream().sorted().toList())
        .isEqualTo(lines(directory.resolve("java")).stream().sorted().toList());
    return tables;
  }

  @Test
  void everyTypeGivesTheSameRowsAsPlainJava() throws Exception {
    TableEnvironment tables = assertSameRowsAsPlainJava(everyType(), 200, Map.of());

    List<Row> rows = query(tables, "SELECT * FROM t");
    Map<String, Integer> map = new HashMap<>(Map.of("k", 0));
    map.put("none", null);
    assertThat(rows.get(0))
        .isEqualTo(
            Row.of(
                0L,
                true,
                Byte.MIN_VALUE,
                Short.MIN_VALUE,
                0,
                Long.MAX_VALUE,
                0.5f,
                -0.25,
                new BigDecimal("-12.34"),
                new BigDecimal("-12345678901234567890123456.0123456789"),
                "é😀",
                new byte[] {-1, 0},
                LocalDate.of(1969, 12, 31),
                LocalDateTime.parse("1969-12-31T23:59:59.999999"),
                Instant.parse("2024-03-10T10:00:00.000001Z"),
                new Integer[][] {{0, null}, {}, null},
                map,
                Row.of(0, new String[] {"x", ""}),
                Period.ofMonths(-14),
                Duration.ofMillis(-1_500)));
    List<Object> nulls = new ArrayList<>(Collections.nCopies(20, null));
    nulls.set(0, 1L);
    assertThat(rows.get(1)).isEqualTo(Row.of(nulls.toArray()));
  }

  @Test
  void lineitemGivesTheSameRowsAsPlainJava() throws Exception {
    NativeTable lineitem =
        Samples.table("native_parquet", Lineitem.write(directory.resolve("lineitem")));
    TableEnvironment tables = assertSameRowsAsPlainJava(lineitem, Lineitem.ROWS, BATCH);
    assertThat(query(tables, Lineitem.query6("t")))
        .containsExactly(Row.of(Lineitem.REVENUE_OF_QUERY_6));
    assertThat(query(tables, "SELECT COUNT(*) FROM t"))
        .containsExactly(Row.of((long) Lineitem.ROWS));
  }

  @Test
  void soDoNestedValuesInManyBatches() throws Exception {
    String query =
        """
        SELECT i, [encode('a' || i), NULL, encode('bc')][1 : i % 4] AS blobs,
          MAP {'k' || i: encode('v' || i), 'other': encode('w')} AS named,
          CASE WHEN i % 5 > 0 THEN [{'n': i, 'tags': ['t' || i, NULL][1 : i % 3]}, NULL] END AS structs,
          [(i / 4)::DECIMAL(9,2), NULL] AS narrow, [NULL, (i / 8)::DECIMAL(30,3)] AS wide,
          [make_timestamp(i - 5), NULL] AS times, [i % 3 = 0, NULL, true] AS flags
        FROM range(20000) r(i)
        """;
    NativeTable table = Samples.parquet(directory.resolve("nested.parquet"), query);
    assertSameRowsAsPlainJava(table, 20_000, Map.of());
  }

  private static final List<RowData> KEPT = Collections.synchronizedList(new ArrayList<>());

  @Test
  void aRecordThatIsKeptStaysValidAfterItsJob() throws Exception {
    var environment = Cluster.environment(Map.of("pipeline.object-reuse", "true"));
    NativeFlinkSource source = NativeFlinkSource.of(Samples.range(20_000, 1));
    environment.fromSource(source, WatermarkStrategy.noWatermarks(), "range").map(TypesTest::keep);
    environment.execute();
    assertThat(KEPT.stream().mapToLong(row -> row.getLong(0)).toArray())
        .isEqualTo(LongStream.range(0, 20_000).toArray());
  }

  private static boolean keep(RowData row) {
    return KEPT.add(row);
  }

  @Test
  void fullChecksFindWhatTheDefaultOnesDoNotRead() throws Exception {
    Script script =
        new Script()
            .declares(Column.optional("word", ColumnType.STRING))
            .sends(struct(binaries("u", List.of(new byte[] {-1})).named("word")));
    TableEnvironment tables = Cluster.tables(BATCH);
    tables.executeSql(ddl("t", "word STRING", Samples.scripted(script)));
    assertThat(query(tables, "SELECT COUNT(word) FROM t")).containsExactly(Row.of(1L));
    String checked = "SELECT COUNT(word) FROM t /*+ OPTIONS('scan.full-checks' = 'true') */";
    assertThatThrownBy(() -> query(tables, checked))
        .rootCause()
        .hasMessageContainingAll("word", "UTF-8");
  }

  @Test
  void typesWithoutAMatchAreRefusedByColumn() {
    for (ColumnType type :
        List.of(
            ColumnType.NULL,
            ColumnType.CALENDAR_INTERVAL,
            new ColumnType.Text("UTF8_LCASE"),
            new ColumnType.Array(ColumnType.CALENDAR_INTERVAL, true))) {
      NativeTable table = Samples.scripted(new Script().declares(Column.optional("odd", type)));
      assertThatThrownBy(() -> NativeFlinkSource.of(table).rowType())
          .isInstanceOf(ValidationException.class)
          .hasMessageMatching("Column odd has the type .*, which Flink has no match for");
    }
    TableEnvironment tables = Cluster.tables(BATCH);
    tables.executeSql(ddl("t", "nested ROW<bag MULTISET<INT>>", jsonl(directory)));
    for (String sql : List.of("SELECT * FROM t", "INSERT INTO t SELECT ROW(COLLECT(1))")) {
      assertThatThrownBy(() -> tables.explainSql(sql))
          .hasStackTraceContaining(
              "Column nested.bag has the type MULTISET<INT>, which native sources do not have");
    }
  }

  @Test
  void aDeclarationThatTheDataDoesNotFitIsRefusedByColumn() throws Exception {
    NativeTable table =
        Samples.parquet(
            directory.resolve("t.parquet"),
            "SELECT NULL::INT AS gap, TIMESTAMP '2024-01-01 00:00:00.000001' AS fine, 'x' AS word,"
                + " 'é😀x' AS three, 'abc'::BLOB AS raw_bytes, ['ok', 'long'] AS tags");
    TableEnvironment tables = Cluster.tables(BATCH);
    Map.of(
            "gap INT NOT NULL", "gap",
            "fine TIMESTAMP(3)", "Column fine holds 1704067200000001 microseconds",
            "word INT", "word",
            "three VARCHAR(2)", "Column three holds a value of length 3",
            "raw_bytes BINARY(2)", "Column raw_bytes holds a value of length 3",
            "tags ARRAY<CHAR(2)>", "Column tags holds a value of length 4",
            "wrod STRING", "native_parquet has no column wrod")
        .forEach(
            (column, message) -> {
              tables.executeSql("DROP TABLE IF EXISTS t");
              tables.executeSql(ddl("t", column, table));
              Throwable failure = catchThrowable(() -> query(tables, "SELECT * FROM t"));
              assertThat(ExceptionUtils.getRootCause(failure)).hasMessageContaining(message);
            });
    tables.executeSql(ddl("fitting", "three VARCHAR(3)", table));
    assertThat(query(tables, "SELECT * FROM fitting")).containsExactly(Row.of("é😀x"));
    Script basic = new Script().option("capabilities", "3").on("write", "discard");
    tables.executeSql(ddl("nanos", "fine TIMESTAMP(9)", Samples.scripted(basic)));
    assertThatThrownBy(
            () ->
                update(
                    tables, "INSERT INTO nanos VALUES (TIMESTAMP '1970-01-01 00:00:00.000000001')"))
        .hasStackTraceContaining("Column fine holds 0 ms and 1 ns");
  }
}
