package dev.nativesource.cli;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;

/** Has DuckDB write the files that tests read. */
final class ParquetFiles {
  private ParquetFiles() {}

  static Path write(Path file, String query) throws SQLException {
    try (Connection duckdb = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duckdb.createStatement()) {
      statement.execute("COPY (" + query + ") TO " + quote(file.toString()) + " (FORMAT parquet)");
    }
    return file;
  }

  static String quote(String text) {
    return "'" + text.replace("'", "''") + "'";
  }
}
