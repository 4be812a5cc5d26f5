package dev.nativesource.flink;

import static dev.nativesource.flink.Cluster.BATCH;
import static dev.nativesource.flink.Cluster.query;
import static dev.nativesource.flink.Samples.PUSHDOWN;
import static dev.nativesource.flink.Samples.ddl;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.testlibrary.ReferenceSource;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowFileWriter;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Aggregates and nested fields give the rows that Flink gives without them. */
class FurtherPushdownTest {
  private static final String AGGREGATES = "'scan.aggregate-pushdown' = 'true'";
  private static final String COLUMNS =
      "k INT, b TINYINT, i INT, l BIGINT, d DOUBLE, t STRING, s ROW<x INT, u STRING, n ROW<y BIGINT, z INT>>, s_x INT";

  public record Inner(Long y, Integer z) {}

  public record Outer(Integer x, String u, Inner n) {}

  public record Sample(
      Integer k, Byte b, Integer i, Long l, Double d, String t, Outer s, Integer s_x) {}

  private final TableEnvironment tables = Cluster.tables(BATCH);
  private final Random random = new Random(16);

  @TempDir Path directory;
  private NativeTable samples;

  @SafeVarargs
  private <T> T any(T... values) {
    return values[random.nextInt(values.length)];
  }

  /** In the group 3, all else is null. */
  private Sample sample() {
    Integer k = any(null, 0, 1, 2, 3);
    if (k != null && k == 3) {
      return new Sample(k, null, null, null, null, null, null, null);
    }
    var inner = new Inner(any(null, 5L, Long.MIN_VALUE), any(null, 1, 2));
    return new Sample(
        k,
        any(null, (byte) 127, (byte) -3),
        any(null, 1, Integer.MAX_VALUE),
        any(null, -7L, Long.MAX_VALUE),
        k == null ? any(Double.NaN, 1.0) : any(null, 0.0, -0.0, 2.5),
        any(null, "", "a", "a ", "\uFFFD", "😀"),
        any(null, new Outer(any(null, 1, 2), any(null, "p", "q"), any(null, inner))),
        any(7, 8));
  }

  @BeforeEach
  void declare() throws IOException {
    Path file = directory.resolve("samples.arrow");
    ReferenceSource.write(
        file,
        Sample.class,
        Stream.generate(() -> Stream.generate(this::sample).limit(100).toList()).limit(3).toList());
    samples =
        Samples.table(ReferenceSource.NAME, Map.of("path", file.toString(), "hosts", "localhost"));
    declare("", COLUMNS, samples);
  }

  private void declare(String suffix, String columns, NativeTable table) {
    tables.executeSql(ddl("pushed" + suffix, columns, table, PUSHDOWN, AGGREGATES));
    tables.executeSql(ddl("plain" + suffix, columns, table, "'scan.nested-pushdown' = 'false'"));
  }

  /** Compares the rows as text, which tells -0.0 from 0.0, and returns the plan with pushdown. */
  private String compare(String sql) throws Exception {
    String pushed = sql.replace("$", "pushed");
    assertThat(query(tables, pushed).stream().map(Row::toString))
        .as(sql)
        .containsExactlyInAnyOrderElementsOf(
            query(tables, sql.replace("$", "plain")).stream().map(Row::toString).toList());
    return tables.explainSql(pushed);
  }

  @Test
  void randomAggregates() throws Exception {
    for (String key : List.of("", "k", "t", "k, a.s.n.z")) {
      String calls =
          Stream.generate(
                  () ->
                      any("COUNT", "MIN", "MAX", "SUM", "AVG")
                          + any("(b)", "(i)", "(l)", "(a.s.x)", "(a.s.n.y)"))
              .limit(6)
              .collect(
                  joining(", ", "SUM(b), SUM(l), AVG(d), COUNT(*), " + any("MAX(t), ", ""), ""));
      String sql =
          key.isEmpty()
              ? "SELECT %s FROM $ a".formatted(calls)
              : "SELECT %s, %s FROM $ a GROUP BY %s".formatted(key, calls, key);
      assertThat(compare(sql)).contains("aggregates=[");
    }
  }

  @Test
  void aggregatesOfNoRows() throws Exception {
    assertThat(compare("SELECT COUNT(*), SUM(i), AVG(l), MIN(t) FROM $ WHERE k > 9"))
        .contains("aggregates=[");
  }

  @Test
  void decimalsAndTimes() throws Exception {
    Path file = directory.resolve("typed.arrow");
    NativeTable typed =
        Samples.parquet(
            file.resolveSibling("typed.parquet"),
            "SELECT (i * 1.25)::DECIMAL(9, 2) AS m, 9e37::DECIMAL(38, 0) AS w, TIMESTAMP '2020-01-01' + to_microseconds(i) AS ts FROM range(5) r(i)");
    try (var source = typed.open();
        var allocator = new RootAllocator();
        var batches = source.scan().read(allocator);
        var writer =
            new ArrowFileWriter(
                batches.getVectorSchemaRoot(),
                null,
                Channels.newChannel(Files.newOutputStream(file)))) {
      while (batches.loadNextBatch()) {
        writer.writeBatch();
      }
    }
    declare(
        "2",
        "m DECIMAL(9, 2), w DECIMAL(38, 0), ts TIMESTAMP(6)",
        samples.withOptions(Map.of("path", file.toString())));
    assertThat(compare("SELECT SUM(m), MIN(m), MAX(w), MAX(ts) FROM $2")).contains("aggregates=[");
    assertThatThrownBy(() -> tables.explainSql("SELECT AVG(m) FROM pushed2"))
        .hasStackTraceContaining("DecimalAvgAggFunction");
    assertThat(tables.explainSql("SELECT SUM(w) FROM pushed2")).doesNotContain("aggregates=[");
  }

  @Test
  void aCountSendsOneRowOfEachPartition() throws Exception {
    TableResult result = tables.executeSql("SELECT COUNT(*) FROM pushed");
    List<Row> rows = new ArrayList<>();
    result.collect().forEachRemaining(rows::add);
    assertThat(rows).containsExactly(Row.of(300L));
    assertThat(Reporter.total(result.getJobClient().orElseThrow().getJobID(), "rows_sent"))
        .isEqualTo(3);
  }

  @Test
  void flinkKeepsWhatALibraryWouldAnswerOtherwise() {
    tables.executeSql(ddl("absent", COLUMNS, Samples.table("absent", Map.of()), AGGREGATES));
    for (String sql :
        List.of(
            "SELECT MAX(d) FROM pushed",
            "SELECT SUM(d) FROM pushed",
            "SELECT d, SUM(i) FROM pushed GROUP BY d",
            "SELECT COUNT(NULLIF(k, 1)) FROM pushed",
            "SELECT MOD(k, 2) AS k, COUNT(*) FROM pushed GROUP BY MOD(k, 2)",
            "SELECT MOD(k, 2), SUM(i) FROM pushed GROUP BY MOD(k, 2)",
            "SELECT SUM(i) FROM pushed /*+ OPTIONS('off' = 'aggregates') */",
            "SELECT SUM(i) FROM absent")) {
      assertThat(tables.explainSql(sql)).as(sql).doesNotContain("aggregates=[");
    }
  }

  /** This and the average of a decimal are why a table must ask for aggregates. */
  @Test
  void thePlannerFailsOnCountsOfExpressionsIfASourceTakesAggregates() {
    String sql = "SELECT COUNT(NULLIF(k, 1)), COUNT(NULLIF(k, 2)) FROM ";
    assertThat(tables.explainSql(sql + "plain")).contains("COUNT");
    assertThatThrownBy(() -> tables.explainSql(sql + "pushed"))
        .hasStackTraceContaining("IndexOutOfBounds");
  }

  @Test
  void nestedFields() throws Exception {
    assertThat(compare("SELECT a.s.n.z, k, a.s.u, a.s.n.y FROM $ a")).contains("s_n_z");
    assertThat(compare("SELECT a.s.x, s_x, a.s.n FROM $ a WHERE s_x = 7")).contains("s_n");
    compare("SELECT a.s.x, a.s.n.z FROM $ a WHERE a.s.x > 1");
    compare(
        "SELECT a.s.n.z, CAST(NULL AS STRING) FROM $ a UNION ALL SELECT k, CAST(s AS STRING) FROM $");
  }

  @Test
  void aJobThatCanHaveSavepointsKeepsItsPlanUnlessItAsks() {
    TableEnvironment streams = Cluster.tables(Map.of());
    streams.executeSql(ddl("a", COLUMNS, samples));
    assertThat(streams.explainSql("SELECT a.s.u FROM a")).contains("project=[s]");
    assertThat(
            streams.explainSql(
                "SELECT a.s.u FROM a /*+ OPTIONS('scan.nested-pushdown' = 'true') */"))
        .contains("project=[s_u]");
  }
}
