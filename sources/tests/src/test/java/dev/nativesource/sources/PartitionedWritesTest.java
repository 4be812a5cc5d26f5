package dev.nativesource.sources;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.NativeSource;
import dev.nativesource.write.WriteMode;
import dev.nativesource.write.WriteOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Every reader must find in the directories of a partitioned write the values that it was given.
 */
@ExtendWith(Spark.class)
class PartitionedWritesTest {
  private static final String QUERY =
      """
      SELECT CAST(id AS BIGINT) AS id, text,
        element_at(array('007', '01', '7', '+1'), id % 4 + 1) AS digits,
        IF(id = 3, NULL, id % 3 - 1) AS number, date_add(DATE '1999-12-31', id % 2) AS day,
        id % 2 = 0 AS even, timestamp_micros(id % 2 * 1500000) AS instant,
        array(named_struct('a', text), NULL) AS nested
      FROM (SELECT posexplode(array(
        '007', '1.50', '1e5', 'NaN', ' 1', 'NULL', 'a/b', '..', 'a=b', '%41', '100%', 'a b+c',
        'a\\nb', 'a?b#c', 'x._COPYING_', 'São 😀', NULL)) AS (id, text))
      """;
  private static final WriteOptions OPTIONS =
      WriteOptions.defaults()
          .withParallelism(2)
          .withPartitionBy("text", "digits", "number", "day", "even", "instant");
  private static final SparkSession SPARK =
      Spark.session(Map.of("spark.sql.session.timeZone", "Asia/Tokyo"));

  private static Path original;
  private static Path table;

  @BeforeAll
  static void write(@TempDir Path shared) throws IOException {
    original = Spark.write(SPARK.sql(QUERY), shared.resolve("original"));
    table = shared.resolve("table");
    try (NativeSource source = Samples.open("native_parquet", original);
        NativeSource sink = Samples.open("native_parquet", table)) {
      assertThat(sink.write(source.scan(), WriteMode.APPEND, OPTIONS)).isEqualTo(17);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"native_parquet", "native_arrow"})
  void ourReadersFindTheTypesAndValuesOfEachWrite(String name, @TempDir Path directory)
      throws IOException {
    try (var allocator = new RootAllocator();
        NativeSource source = Samples.open("native_parquet", original);
        NativeSource sink = Samples.open(name, directory)) {
      for (WriteMode mode : List.of(WriteMode.APPEND, WriteMode.TRUNCATE, WriteMode.APPEND)) {
        try (ArrowReader batches = source.scan().read(allocator)) {
          sink.write(batches, mode, OPTIONS);
        }
      }
      List<List<Object>> twice = new ArrayList<>(Samples.rows(source.scan()));
      twice.addAll(List.copyOf(twice));
      List<String> columns = source.schema().columns().stream().map(it -> it.name()).toList();
      try (NativeSource written = Samples.open(name, directory)) {
        assertThat(Samples.rows(written.scan().select(columns)))
            .containsExactlyInAnyOrderElementsOf(twice);
      }
    }
  }

  /** Spark infers text for a boolean and a timestamp. */
  @Test
  void sparkFindsTheValuesWithAndWithoutASchema() {
    Dataset<Row> expected = SPARK.read().parquet(original.toString());
    Dataset<Row> inferred =
        SPARK
            .read()
            .parquet(table.toString())
            .selectExpr(
                "id",
                "text",
                "digits",
                "number",
                "day",
                "boolean(even)",
                "timestamp(instant)",
                "nested");
    Dataset<Row> given =
        SPARK
            .read()
            .schema(expected.schema())
            .parquet(table.toString())
            .selectExpr(expected.columns());
    assertThat(Spark.rows(inferred.sort("id"))).isEqualTo(Spark.rows(expected));
    assertThat(Spark.rows(given.sort("id"))).isEqualTo(Spark.rows(expected));
  }

  @Test
  void duckDbFindsTheValues() throws SQLException {
    assertThat(duckDbRows(table + "/**/*.parquet"))
        .hasSize(17)
        .isEqualTo(duckDbRows(original.toString()));
  }

  /** Without a schema, pyarrow takes a column that has only digits for integers. */
  @Test
  void pyarrowFindsTheValues() throws IOException, InterruptedException {
    List<String> expected =
        SPARK
            .read()
            .parquet(original.toString())
            .selectExpr("text", "string(number)", "string(day)", "string(even)")
            .collectAsList()
            .stream()
            .map(
                row ->
                    IntStream.range(0, row.size())
                        .mapToObj(row::getString)
                        .map(PartitionedWritesTest::hex)
                        .collect(joining(" ")))
            .toList();
    assertThat(
            OtherReaders.pyarrow("partitions.py", List.of(table, "text", "number", "day", "even")))
        .isEqualTo(expected);
  }

  private static String hex(String value) {
    return value == null ? "-" : HexFormat.of().formatHex(value.getBytes(UTF_8));
  }

  private static List<String> duckDbRows(String files) throws SQLException {
    List<String> rows = new ArrayList<>();
    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
        PreparedStatement query =
            connection.prepareStatement(
                """
                SELECT (text, digits, number, day, even, epoch_us(instant::TIMESTAMP), nested)::VARCHAR
                FROM read_parquet(?) ORDER BY id
                """)) {
      query.setString(1, files);
      try (ResultSet result = query.executeQuery()) {
        while (result.next()) {
          rows.add(result.getString(1));
        }
      }
    }
    return rows;
  }
}
