package dev.nativesource.flink;

import static dev.nativesource.flink.Cluster.BATCH;
import static dev.nativesource.flink.Cluster.query;
import static dev.nativesource.flink.Cluster.update;
import static dev.nativesource.flink.Samples.ddl;
import static dev.nativesource.predicate.Predicates.column;
import static dev.nativesource.schema.Column.optional;
import static dev.nativesource.testlibrary.RawArrays.fixed;
import static dev.nativesource.testlibrary.RawArrays.longs;
import static dev.nativesource.testlibrary.RawArrays.struct;
import static dev.nativesource.testlibrary.Rows.listOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.flink.source.NativeFlinkSource;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.testlibrary.Rows;
import dev.nativesource.testlibrary.Script;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.arrow.memory.RootAllocator;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.ExternalTypeInfo;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The types beyond the basic ones. */
class ArrowTypesTest {
  @TempDir Path directory;

  private static List<RowData> collect(NativeFlinkSource source) throws Exception {
    return Cluster.environment(Map.of())
        .fromSource(source, WatermarkStrategy.noWatermarks(), "source")
        .executeAndCollect(100);
  }

  @ParameterizedTest
  @ValueSource(strings = {"native_parquet", "native_arrow"})
  void randomValuesAreWrittenAndReadWhole(String source) throws Exception {
    var random = new Random(source.length());
    List<Long> counts = new ArrayList<>(List.of(Long.MIN_VALUE, Long.MAX_VALUE, -1L, 0L));
    random.longs(30).forEach(counts::add);
    List<Row> rows = new ArrayList<>(List.of(Row.of(null, null, null, null)));
    List<List<Object>> inJava = new ArrayList<>(List.of(listOf(null, null, null, null)));
    for (long count : counts) {
      Instant instant = Instant.EPOCH.plusNanos(count);
      LocalDateTime local = LocalDateTime.ofInstant(instant, ZoneOffset.UTC);
      long milliseconds = Math.floorMod(count, 86_400_000);
      LocalTime time = LocalTime.ofNanoOfDay(milliseconds * 1_000_000);
      rows.add(Row.of(local, instant, time, new LocalDateTime[] {null, local}));
      inJava.add(listOf(count, count, milliseconds, listOf(null, count)));
    }
    NativeTable table = Samples.table(source, Map.of("path", directory.resolve("t").toString()));
    var environment = Cluster.environment(Map.of("parallelism.default", "1"));
    var tables = StreamTableEnvironment.create(environment);
    String columns = "a TIMESTAMP(9), b TIMESTAMP_LTZ(9), c TIME(3), d ARRAY<TIMESTAMP(9)>";
    tables.executeSql(ddl("t", columns, table));
    var type = tables.from("t").getResolvedSchema().toPhysicalRowDataType();

    tables
        .fromDataStream(environment.fromData(rows, ExternalTypeInfo.<Row>of(type)))
        .executeInsert("t")
        .await();

    try (var written = table.open();
        var allocator = new RootAllocator()) {
      assertThat(Rows.drain(written.scan().read(allocator))).isEqualTo(inJava);
    }
    assertThat(query(tables, "SELECT * FROM t")).isEqualTo(rows);
    NativeFlinkSource inferred = NativeFlinkSource.of(table);
    assertThat(inferred.rowType()).isEqualTo(type.getLogicalType().copy(false));
    Instant last = Instant.EPOCH.plusNanos(Long.MAX_VALUE);
    assertThat(collect(inferred.where(column("b").greaterThan(last.minusNanos(1)))))
        .extracting(row -> row.getTimestamp(1, 9).toInstant())
        .containsExactly(last);
  }

  @Test
  void aValueIsReadWholeOrNotAtAll() throws Exception {
    NativeTable table =
        Samples.parquet(
            directory.resolve("t.parquet"),
            """
            SELECT '1970-01-01 00:00:00.000000001'::TIMESTAMP_NS AS fine, TIME '08:30:00.25' AS clock,
              TIME '08:30:00.000001' AS exact, TIME '24:00:00' AS late,
              [{'far': TIMESTAMP '9999-12-31 00:00:00'}] AS ends,
              '123e4567-e89b-12d3-a456-426614174000'::UUID AS tag
            """);
    TableEnvironment tables = Cluster.tables(BATCH);
    tables.executeSql(
        ddl(
            "t",
            "fine TIMESTAMP(6), clock TIME(3), exact TIME(6), ends ARRAY<ROW<far TIMESTAMP(9)>>, tag BYTES",
            table));
    assertThat(query(tables, "SELECT clock, ends[1].far, tag FROM t"))
        .containsExactly(
            Row.of(
                LocalTime.parse("08:30:00.25"),
                LocalDateTime.parse("9999-12-31T00:00"),
                HexFormat.of().parseHex("123e4567e89b12d3a456426614174000")));
    tables.executeSql(ddl("u", "fine TIMESTAMP(8), clock TIME, late TIME", table));
    Map.of(
            "fine FROM t", "fine",
            "exact FROM t", "exact",
            "fine FROM u", "Column fine holds 1 nanoseconds",
            "clock FROM u", "Column clock holds 30600250 milliseconds",
            "late FROM u", "late")
        .forEach(
            (selection, message) ->
                assertThatThrownBy(() -> query(tables, "SELECT " + selection))
                    .rootCause()
                    .hasMessageContaining(message));
  }

  @Test
  void aTimestampBeyondNanosecondsIsNotWritten() {
    TableEnvironment tables = Cluster.tables(BATCH);
    Map<String, String> options = Map.of("path", directory.resolve("t").toString());
    tables.executeSql(ddl("t", "fine TIMESTAMP(9)", Samples.table("native_parquet", options)));
    assertThatThrownBy(
            () ->
                update(tables, "INSERT INTO t VALUES (TIMESTAMP '2262-04-11 23:47:16.854775808')"))
        .hasStackTraceContaining("Column fine holds 2262-04-11T23:47:16.854775808");
  }

  @Test
  void aColumnFailsOnlyTheJobsThatUseIt() throws Exception {
    Script script =
        new Script()
            .declares(
                optional("id", ColumnType.LONG),
                optional("fine", ColumnType.parse("timestamp_ntz(9)")),
                optional("vast", ColumnType.parse("decimal(50,2)")))
            .sends(
                struct(
                    longs(7).named("id"),
                    fixed("tsn:", 8, 1).named("fine"),
                    fixed("d:50,2,256", 32, 1).named("vast")));
    String refusal = "Column vast has the type decimal(50,2), which Flink has no match for";
    NativeFlinkSource source = NativeFlinkSource.of(Samples.scripted(script));
    assertThat(collect(source.select(List.of("id"))))
        .extracting(row -> row.getLong(0))
        .containsExactly(7L);
    assertThatThrownBy(() -> collect(source)).hasStackTraceContaining(refusal);
    assertThatThrownBy(() -> source.select(List.of("vast"))).hasMessage(refusal);
    assertThatThrownBy(() -> source.where(column("vast").isNull())).hasMessage(refusal);

    TableEnvironment tables = Cluster.tables(BATCH);
    tables.executeSql(
        ddl("t", "id BIGINT, fine TIMESTAMP(6), vast DECIMAL(38, 2)", Samples.scripted(script)));
    assertThat(query(tables, "SELECT id FROM t")).containsExactly(Row.of(7L));
    assertThatThrownBy(() -> query(tables, "SELECT vast FROM t")).rootCause().hasMessage(refusal);
  }
}
