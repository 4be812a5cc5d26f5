package dev.nativesource.trino;

import static dev.nativesource.predicate.Predicates.column;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.testlibrary.Rows;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A table with the columns of TPC-H's lineitem, in three splits. */
class LineitemTest {
  @TempDir static Path files;
  private static String table;

  private static String rows(int start, int end) {
    return """
      SELECT i // 4 AS l_orderkey, i * 7919 %% 2000 AS l_partkey, i * 31 %% 100 AS l_suppkey,
        (i %% 4 + 1)::INTEGER AS l_linenumber, (i * 13 %% 50 + 1)::DECIMAL(15,2) AS l_quantity,
        (i * 104729 %% 9000000 * 0.01)::DECIMAL(15,2) AS l_extendedprice,
        (i %% 11 * 0.01)::DECIMAL(15,2) AS l_discount, (i %% 9 * 0.01)::DECIMAL(15,2) AS l_tax,
        ['A', 'N', 'R'][i %% 3 + 1] AS l_returnflag, ['F', 'O'][i %% 2 + 1] AS l_linestatus,
        DATE '1992-01-02' + (i * 17 %% 2500)::INTEGER AS l_shipdate,
        DATE '1992-02-01' + (i * 19 %% 2400)::INTEGER AS l_commitdate,
        DATE '1992-01-04' + (i * 23 %% 2500)::INTEGER AS l_receiptdate,
        ['NONE', 'COLLECT COD'][i // 5 %% 2 + 1] AS l_shipinstruct,
        ['AIR', 'RAIL', 'TRUCK'][i // 7 %% 3 + 1] AS l_shipmode,
        left(md5(i::VARCHAR), i %% 33) AS l_comment
      FROM range(%d, %d) ids(i)"""
        .formatted(start, end);
  }

  @BeforeAll
  static void generate() throws SQLException {
    for (int part = 0; part < 3; part++) {
      TestFiles.writeParquet(
          files.resolve(part + ".parquet"), rows(part * 10_000, (part + 1) * 10_000));
    }
    table =
        Trino.table(
            "native_parquet",
            Map.of("path", files.toString(), "partitionBytes", "100000"),
            Optional.empty());
  }

  @Test
  void allRowsAreThoseOfPlainJava() {
    try (var source = Trino.open("native_parquet", files);
        var allocator = new RootAllocator()) {
      assertThat(Values.counted(Trino.rows("SELECT * FROM " + table)))
          .hasSize(30_000)
          .isEqualTo(Values.counted(Rows.drain(source.scan().read(allocator))));
    }
    assertThat(Trino.column("SELECT count(*) FROM " + table)).containsExactly(30_000L);
  }

  @Test
  void soIsTheRevenueOfQuery6() {
    BigDecimal revenue;
    try (var source = Trino.open("native_parquet", files);
        var allocator = new RootAllocator()) {
      var scan =
          source
              .scan()
              .where(
                  column("l_shipdate")
                      .between(LocalDate.of(1994, 1, 1), LocalDate.of(1994, 12, 31)))
              .where(column("l_discount").between(new BigDecimal("0.05"), new BigDecimal("0.07")))
              .where(column("l_quantity").lessThan(24))
              .select("l_extendedprice", "l_discount");
      revenue =
          Rows.drain(scan.read(allocator)).stream()
              .map(row -> ((BigDecimal) row.get(0)).multiply((BigDecimal) row.get(1)))
              .reduce(BigDecimal::add)
              .orElseThrow();
    }
    String query =
        """
        SELECT sum(l_extendedprice * l_discount) FROM %s
        WHERE l_shipdate >= DATE '1994-01-01' AND l_shipdate < DATE '1995-01-01'
          AND l_discount BETWEEN 0.05 AND 0.07 AND l_quantity < 24"""
            .formatted(table);
    assertThat(Trino.column(query)).containsExactly(revenue);
    assertThat(Trino.explain(query))
        .contains("columns=[l_extendedprice, l_discount] filter=")
        .doesNotContain("filterPredicate");
  }

  @Test
  void soAreTheInsertedRows(@TempDir Path directory) throws IOException {
    String columns =
        Trino.rows("DESCRIBE " + table).stream()
            .map(column -> column.get(0) + " " + column.get(1))
            .collect(Collectors.joining(", "));
    String sink = Trino.jsonlTable(directory.resolve("trino"), columns);
    assertThat(Trino.rows("INSERT INTO " + sink + " SELECT * FROM " + table))
        .containsExactly(List.of(30_000L));
    try (var source = Trino.open("native_parquet", files)) {
      assertThat(TestFiles.lines(directory.resolve("trino")))
          .isEqualTo(TestFiles.linesFromJava(source.scan(), directory.resolve("java")));
    }
  }
}
