package dev.nativesource.trino;

import static dev.nativesource.predicate.Predicates.column;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.testlibrary.Lineitem;
import dev.nativesource.testlibrary.Rows;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** TPC-H's lineitem, in three splits. */
class LineitemTest {
  @TempDir static Path files;
  private static String table;

  @BeforeAll
  static void generate() throws IOException, SQLException {
    table = Trino.table("native_parquet", Lineitem.write(files), Optional.empty());
  }

  @Test
  void allRowsAreThoseOfPlainJava() {
    try (var source = Trino.open("native_parquet", files);
        var allocator = new RootAllocator()) {
      assertThat(Values.counted(Trino.rows("SELECT * FROM " + table)))
          .hasSize(Lineitem.ROWS)
          .isEqualTo(Values.counted(Rows.drain(source.scan().read(allocator))));
    }
    assertThat(Trino.column("SELECT count(*) FROM " + table)).containsExactly((long) Lineitem.ROWS);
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
    assertThat(revenue).isEqualTo(Lineitem.REVENUE_OF_QUERY_6);
    String query = Lineitem.query6(table);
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
        .containsExactly(List.of((long) Lineitem.ROWS));
    try (var source = Trino.open("native_parquet", files)) {
      assertThat(TestFiles.lines(directory.resolve("trino")))
          .isEqualTo(TestFiles.linesFromJava(source.scan(), directory.resolve("java")));
    }
  }
}
