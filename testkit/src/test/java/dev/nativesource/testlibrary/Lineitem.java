package dev.nativesource.testlibrary;

import io.trino.tpch.Distributions;
import io.trino.tpch.LineItem;
import io.trino.tpch.LineItemGenerator;
import io.trino.tpch.TextPool;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * TPC-H's lineitem at scale factor 0.01, for every engine's tests. A module that uses it needs the
 * generator and DuckDB's driver.
 */
public final class Lineitem {
  public static final int ROWS = 60_175;

  public static final BigDecimal REVENUE_OF_QUERY_6 = new BigDecimal("1193053.2253");

  private static final int FILES = 3;

  /** The standard 300 MB take seconds to fill, and only the comments depend on the size. */
  private static final int TEXT_POOL_BYTES = 1 << 20;

  private Lineitem() {}

  public static String query6(String table) {
    return """
      SELECT sum(l_extendedprice * l_discount) FROM %s
      WHERE l_shipdate >= DATE '1994-01-01' AND l_shipdate < DATE '1995-01-01'
        AND l_discount BETWEEN 0.05 AND 0.07 AND l_quantity < 24"""
        .formatted(table);
  }

  /** Writes three files, and returns the options with which native_parquet reads them apart. */
  public static Map<String, String> write(Path directory) throws IOException, SQLException {
    Distributions distributions = Distributions.getDefaultDistributions();
    var words = new TextPool(TEXT_POOL_BYTES, distributions);
    Path text = Files.createDirectories(directory).resolve("lineitem.tbl");
    try (var duckDb = DriverManager.getConnection("jdbc:duckdb:");
        var statement = duckDb.createStatement()) {
      statement.execute("SET autoinstall_known_extensions = false");
      for (int part = 1; part <= FILES; part++) {
        List<String> lines = new ArrayList<>();
        for (LineItem item : new LineItemGenerator(0.01, part, FILES, distributions, words)) {
          String line = item.toLine();
          lines.add(line.substring(0, line.lastIndexOf('|')));
        }
        Files.write(text, lines);
        statement.execute(toParquet(text, directory.resolve(part + ".parquet")));
      }
    }
    Files.delete(text);
    return Map.of("path", directory.toString(), "partitionBytes", "100000");
  }

  private static String toParquet(Path text, Path parquet) {
    return """
      COPY (FROM read_csv('%s', delim = '|', header = false, auto_detect = false, columns = {
        l_orderkey: 'BIGINT', l_partkey: 'BIGINT', l_suppkey: 'BIGINT', l_linenumber: 'INTEGER',
        l_quantity: 'DECIMAL(15,2)', l_extendedprice: 'DECIMAL(15,2)', l_discount: 'DECIMAL(15,2)',
        l_tax: 'DECIMAL(15,2)', l_returnflag: 'VARCHAR', l_linestatus: 'VARCHAR', l_shipdate: 'DATE',
        l_commitdate: 'DATE', l_receiptdate: 'DATE', l_shipinstruct: 'VARCHAR', l_shipmode: 'VARCHAR',
        l_comment: 'VARCHAR'})) TO '%s' (FORMAT parquet)"""
        .formatted(escape(text), escape(parquet));
  }

  private static String escape(Path file) {
    return file.toString().replace("'", "''");
  }
}
