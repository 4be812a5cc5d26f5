package dev.nativesource.trino;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.nativesource.scan.Scan;
import dev.nativesource.write.WriteMode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.RootAllocator;

/** Writes Parquet files with DuckDB, and reads what {@code cpp_jsonl} has committed. */
final class TestFiles {
  private TestFiles() {}

  static void writeParquet(Path file, String query) throws SQLException {
    try (var duckDb = DriverManager.getConnection("jdbc:duckdb:");
        var statement = duckDb.createStatement()) {
      statement.execute("SET autoinstall_known_extensions = false");
      statement.execute(
          "COPY (%s) TO '%s' (FORMAT parquet)"
              .formatted(query, file.toString().replace("'", "''")));
    }
  }

  /** Returns the committed lines, sorted. */
  static List<String> lines(Path directory) throws IOException {
    Path manifest = directory.resolve("_manifest.json");
    List<String> lines = new ArrayList<>();
    if (Files.exists(manifest)) {
      for (JsonNode file : new ObjectMapper().readTree(manifest.toFile()).get("files")) {
        lines.addAll(Files.readAllLines(directory.resolve(file.asText())));
      }
    }
    return lines.stream().sorted().toList();
  }

  /** Returns the lines that plain Java writes for a scan. */
  static List<String> linesFromJava(Scan scan, Path directory) throws IOException {
    try (var sink = Trino.open("cpp_jsonl", directory);
        var allocator = new RootAllocator();
        var batches = scan.read(allocator)) {
      sink.write(batches, WriteMode.APPEND);
    }
    return lines(directory);
  }
}
