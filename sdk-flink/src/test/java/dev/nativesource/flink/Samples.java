package dev.nativesource.flink;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.nativesource.flink.row.FlinkTypes;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.testlibrary.TestLibrary;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.types.logical.RowType;

/** Tables of the sample libraries. */
final class Samples {
  private static final Path ROOT = Path.of(System.getProperty("repository.root"));
  static final Path RUST = ROOT.resolve("build/cargo/release");
  static final Path CPP = ROOT.resolve("build/cpp/lib");
  static final String PUSHDOWN = "'scan.filter-pushdown' = 'true'";

  private Samples() {}

  static NativeTable table(String source, Map<String, String> options) {
    return new NativeTable(source, options, List.of(RUST.toString(), CPP.toString()), List.of());
  }

  static NativeTable range(long end, int partitions) {
    return table("rust_range", Map.of("end", "" + end, "partitions", "" + partitions));
  }

  static NativeTable jsonl(Path directory) {
    return table("cpp_jsonl", Map.of("path", directory.toString()));
  }

  static NativeTable scripted(Script script) {
    String directory = TestLibrary.file().getParent().toString();
    return new NativeTable(TestLibrary.NAME, script.options(), List.of(directory), List.of());
  }

  /** Has DuckDB write a query's rows. */
  static NativeTable parquet(Path file, String query) throws SQLException {
    try (var connection = DriverManager.getConnection("jdbc:duckdb:");
        var statement = connection.createStatement()) {
      statement.execute("COPY (%s) TO '%s' (ROW_GROUP_SIZE 2048)".formatted(query, file));
    }
    return table("native_parquet", Map.of("path", file.toString()));
  }

  static RowType columns(NativeTable table) {
    try (var source = table.open()) {
      return FlinkTypes.toRowType(source.schema());
    }
  }

  static TableDescriptor.Builder descriptor(NativeTable table, RowType columns) {
    TableDescriptor.Builder descriptor =
        TableDescriptor.forConnector("native")
            .schema(Schema.newBuilder().fromRowDataType(DataTypes.of(columns)).build())
            .option("source", table.source())
            .option("source.directories", String.join(";", table.directories()));
    table.options().forEach(descriptor::option);
    return descriptor;
  }

  static String ddl(String name, String columns, NativeTable table, String... moreOptions) {
    String options =
        table.options().entrySet().stream()
            .map(option -> ", '%s' = '%s'".formatted(option.getKey(), option.getValue()))
            .collect(Collectors.joining());
    return "CREATE TABLE %s (%s) WITH ('connector' = 'native', 'source' = '%s', 'source.directories' = '%s'%s%s)"
        .formatted(
            name,
            columns,
            table.source(),
            String.join(";", table.directories()),
            options,
            moreOptions.length == 0 ? "" : ", " + String.join(", ", moreOptions));
  }

  static JsonNode manifest(Path directory) throws IOException {
    Path file = directory.resolve("_manifest.json");
    return new ObjectMapper().readTree(Files.exists(file) ? Files.readString(file) : "{}");
  }

  /** Returns the rows that cpp_jsonl has committed. */
  static List<String> lines(Path directory) throws IOException {
    List<String> lines = new ArrayList<>();
    for (JsonNode file : manifest(directory).path("files")) {
      lines.addAll(Files.readAllLines(directory.resolve(file.asText())));
    }
    return lines;
  }

  /** Returns the entries in which either sink keeps rows before their commit. */
  static List<String> unpublished(Path directory) {
    List<String> names = new ArrayList<>();
    for (File entry : requireNonNullElse(directory.toFile().listFiles(), new File[0])) {
      if (entry.getName().matches("\\.(part|native_parquet).*")) {
        names.add(entry.getName());
      }
    }
    return names;
  }

  static List<Long> ids(Path directory) throws IOException {
    return lines(directory).stream()
        .map(line -> Long.valueOf(line.substring("{\"id\":".length(), line.length() - 1)))
        .sorted()
        .toList();
  }
}
