package dev.nativesource.sources;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** What DuckDB and pyarrow find in written files. */
final class OtherReaders {
  private OtherReaders() {}

  /** Returns each row of a Parquet file as text, after its types. */
  static List<String> duckDbRows(Path file) throws SQLException {
    List<String> rows = new ArrayList<>();
    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
        PreparedStatement query =
            connection.prepareStatement("SELECT typeof(t) || t::VARCHAR FROM read_parquet(?) t")) {
      query.setString(1, file.toString());
      try (ResultSet result = query.executeQuery()) {
        while (result.next()) {
          rows.add(result.getString(1));
        }
      }
    }
    return rows;
  }

  /** Returns the lines that a script in {@code src/test/python} prints, and fails if it does. */
  static List<String> pyarrow(String script, List<?> arguments)
      throws IOException, InterruptedException {
    List<Object> command = new ArrayList<>();
    command.add(Samples.ROOT.resolve("build/pyarrow/venv/bin/python"));
    command.add(Samples.ROOT.resolve("sources/tests/src/test/python").resolve(script));
    command.addAll(arguments);
    // Arrow warns there about processors and page sizes that it does not know.
    Path errors = Files.createTempFile("pyarrow", ".txt");
    try {
      Process python =
          new ProcessBuilder(command.stream().map(Object::toString).toList())
              .redirectError(errors.toFile())
              .start();
      String output = new String(python.getInputStream().readAllBytes(), UTF_8);
      assertThat(python.waitFor()).as(Files.readString(errors)).isZero();
      return output.lines().toList();
    } finally {
      Files.delete(errors);
    }
  }
}
