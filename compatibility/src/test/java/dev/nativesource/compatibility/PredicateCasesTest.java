package dev.nativesource.compatibility;

import static dev.nativesource.predicate.Predicates.not;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.nativesource.NativeSource;
import dev.nativesource.flink.NativeTable;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.predicate.PredicateJson;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.testlibrary.Rows;
import dev.nativesource.write.TaskWriter;
import dev.nativesource.write.WriteMode;
import dev.nativesource.write.Writer;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The evaluators' common cases, in whole scans of files. */
class PredicateCasesTest {
  @AutoClose private final RootAllocator allocator = new RootAllocator();
  @TempDir Path directory;

  /** With a file for each row, statistics can decide every case. */
  @ParameterizedTest
  @ValueSource(ints = {1, 3, 12})
  void aScanGivesTheRowsOfEachCase(int rowsInEachFile) throws Exception {
    JsonNode root = cases("cases.json");
    write(root.get("columns"), rowsInEachFile);
    assertEachCase(Sources.parquet(directory), root);
  }

  /** DuckDB lacks most of these types, so the source writes its own files. */
  @ParameterizedTest
  @CsvSource({"native_arrow, 12", "native_parquet, 1", "native_parquet, 12"})
  void aScanGivesTheRowsOfEachCaseOfArrowTypes(String name, int rowsInEachFile) throws Exception {
    JsonNode root = cases("arrow-types.json");
    if (name.equals("native_parquet")) {
      removeCoarseTimestamps(root);
    }
    NativeTable table = Sources.sample(name, Map.of("path", directory.toString()));
    List<Column> columns = new ArrayList<>(CaseVectors.columns(root.get("columns")));
    columns.add(Column.required("id", ColumnType.LONG));
    SourceSchema schema = new SourceSchema(columns);
    int rows = root.get("cases").get(0).get("truth").asText().length();
    for (int first = 0; first < rows; first += rowsInEachFile) {
      try (NativeSource sink = table.open();
          var batch = VectorSchemaRoot.create(schema.toArrow(), allocator);
          Writer writer = sink.writer(schema, WriteMode.APPEND);
          TaskWriter task = writer.taskFactory().open(0)) {
        for (int at = 0; at < rowsInEachFile; at++) {
          CaseVectors.set(batch.getFieldVectors(), at, root.get("columns"), first + at);
          ((BigIntVector) batch.getVector("id")).setSafe(at, first + at);
        }
        batch.setRowCount(rowsInEachFile);
        task.write(batch);
        writer.commit(List.of(task.commit()));
      }
    }
    assertEachCase(table, root);
  }

  /** native_parquet reads these as microseconds, which cannot hold the ends of their ranges. */
  private static void removeCoarseTimestamps(JsonNode root) {
    Pattern coarse = Pattern.compile("\"(instant|local)[03]\"");
    for (JsonNode list :
        List.of(root.findValue("fields"), root.get("columns"), root.get("cases"))) {
      ((ArrayNode) list).removeIf(item -> coarse.matcher(item.toString()).find());
    }
  }

  private static JsonNode cases(String file) throws IOException {
    return new ObjectMapper()
        .readTree(Sources.ROOT.resolve("compatibility/predicates").resolve(file).toFile());
  }

  private void assertEachCase(NativeTable table, JsonNode root) {
    try (NativeSource source = table.open()) {
      assertThat(root.get("cases"))
          .isNotEmpty()
          .allSatisfy(
              example -> {
                Predicate predicate = PredicateJson.decode(example.get("predicate").toString());
                String truth = example.get("truth").asText();
                assertSelects(source, predicate, truth, 'T');
                assertSelects(source, not(predicate), truth, 'F');
              });
    }
  }

  private void assertSelects(NativeSource source, Predicate predicate, String truth, char letter) {
    List<Long> expected =
        Sources.ids(0, truth.length()).stream()
            .filter(row -> truth.charAt(row.intValue()) == letter)
            .toList();
    assertThat(Rows.firstColumn(source.scan().where(predicate).select("id").read(allocator)))
        .containsExactlyInAnyOrderElementsOf(expected);
  }

  private void write(JsonNode columns, int rowsInEachFile) throws Exception {
    try (var connection = DriverManager.getConnection("jdbc:duckdb:");
        var statement = connection.createStatement()) {
      int rows = columns.get(0).get("values").size();
      statement.execute(
          "CREATE TABLE cases AS "
              + IntStream.range(0, rows)
                  .mapToObj(row -> "SELECT %d AS id, %s".formatted(row, cells(columns, row)))
                  .collect(joining(" UNION ALL ")));
      for (int part = 0; part < rows / rowsInEachFile; part++) {
        statement.execute(
            "COPY (FROM cases WHERE id // %d = %d) TO '%s'"
                .formatted(rowsInEachFile, part, directory.resolve(part + ".parquet")));
      }
    }
  }

  private static String cells(JsonNode columns, int row) {
    return columns
        .valueStream()
        .map(column -> column.get("name") + ": " + cell(column, row))
        .collect(joining(", "));
  }

  private static String cell(JsonNode column, int row) {
    JsonNode value = column.get("values").get(row);
    String type = column.get("dataType").asText();
    if (value.isNull()) {
      return "NULL";
    }
    return switch (type) {
      case "struct" -> "{" + cells(column.get("fields"), row) + "}";
      case "string" ->
          "decode(unhex('%s'))"
              .formatted(HexFormat.of().formatHex(value.asText().getBytes(StandardCharsets.UTF_8)));
      case "binary" -> "from_base64('%s')".formatted(value.asText());
      case "date" -> "DATE '1970-01-01' + " + value;
      case "timestamp" -> "make_timestamptz(%s::BIGINT)".formatted(value);
      case "timestamp_ntz" -> "make_timestamp(%s::BIGINT)".formatted(value);
      default -> "'%s'::%s".formatted(value.asText(), type);
    };
  }
}
