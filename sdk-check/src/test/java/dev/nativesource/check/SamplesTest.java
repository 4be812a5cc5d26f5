package dev.nativesource.check;

import static dev.nativesource.check.Check.ABORT;
import static dev.nativesource.check.Check.ADMISSION_CONTROL;
import static dev.nativesource.check.Check.AGGREGATES;
import static dev.nativesource.check.Check.APPEND;
import static dev.nativesource.check.Check.ARROW_SCHEMA;
import static dev.nativesource.check.Check.EPOCHS;
import static dev.nativesource.check.Check.EXACT_FILTERS;
import static dev.nativesource.check.Check.FILE_HINTS;
import static dev.nativesource.check.Check.FILE_RANGES;
import static dev.nativesource.check.Check.FILE_WRITES;
import static dev.nativesource.check.Check.FRESH_PROCESS;
import static dev.nativesource.check.Check.HOST_READS;
import static dev.nativesource.check.Check.HOST_WRITES;
import static dev.nativesource.check.Check.METRICS;
import static dev.nativesource.check.Check.NESTED_FIELDS;
import static dev.nativesource.check.Check.OVERWRITE;
import static dev.nativesource.check.Check.PARTITION_LAYOUT;
import static dev.nativesource.check.Check.PREDICATES;
import static dev.nativesource.check.Check.PROJECTIONS;
import static dev.nativesource.check.Check.RUNTIME_FILTERS;
import static dev.nativesource.check.Check.STATISTICS;
import static dev.nativesource.check.Check.STREAM_REPLAY;
import static dev.nativesource.check.Check.TOP_N;
import static dev.nativesource.check.Check.VERSION_1_HOST;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.NativeSource;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.internal.protobuf.ByteString;
import dev.nativesource.internal.protobuf.CodedOutputStream;
import dev.nativesource.internal.protobuf.DescriptorProtos.DescriptorProto;
import dev.nativesource.internal.protobuf.DescriptorProtos.FieldDescriptorProto;
import dev.nativesource.internal.protobuf.DescriptorProtos.FileDescriptorProto;
import dev.nativesource.internal.protobuf.DescriptorProtos.FileDescriptorSet;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.util.Text;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every sample source passes, in each check that applies to it. */
class SamplesTest {
  private static final Path ROOT = Path.of(System.getProperty("repository.root"));
  private static final Discovery SAMPLES =
      Discovery.standard()
          .withDirectories(
              List.of(ROOT.resolve("build/cargo/release"), ROOT.resolve("build/cpp/lib")));

  /** Row groups of 2,048 rows, some of which hold only nulls or only NaN. */
  private static final String EDGES =
      """
      SELECT i AS id,
        CASE WHEN i < 2048 THEN ['-0.0', '0.0', 'NaN', '-inf', '1.5', NULL][i % 6 + 1] ELSE 'NaN' END::DOUBLE AS d,
        CASE WHEN i < 2048 THEN ['', 'a', 'é', '～', '😀', '50%', NULL][i % 7 + 1] END AS s,
        (i % 256 - 128)::TINYINT AS tiny,
        ((i - 1000) / 8)::DECIMAL(20, 3) AS amount,
        TIMESTAMP '1969-12-31 23:59:00' + to_seconds(i) AS moment,
        CASE WHEN i % 5 > 0 THEN {'flag': i % 2 = 0, 'bytes': encode(i::VARCHAR)} END AS nested,
        MAP {i % 3: [i, NULL]} AS lists
      FROM range(2100) AS numbers(i)
      """;

  /** A host without extensions gets only `coarse`. Half of the UUIDs have their first bit set. */
  private static final String TIMES_AND_IDS =
      """
      SELECT make_timestamp_ns(i * 333 - 5000) AS fine,
        make_timestamp_ns(i * 1000) AS whole,
        epoch_ms(i - 20)::TIMESTAMP_MS AS coarse,
        CASE WHEN i % 7 > 0 THEN TIME '23:59:30' + to_milliseconds(i * 999) END AS clock,
        {'id': md5(i::VARCHAR)::UUID, 'document': to_json([i])} AS nested
      FROM range(50) AS numbers(i)
      """;

  private static final SourceSchema ARROW_TYPES =
      new SourceSchema(
          ((ColumnType.Struct)
                  ColumnType.parse(
                      """
                      struct<text:string, fine:timestamp(9, 'Europe/Paris'), coarse:timestamp_ntz(0),
                        second:time(0), clock:time(9), span:duration(3), half:float16, id:uuid,
                        code:binary(3), wide:decimal(50,2), pair:array<float>[2], document:json>"""))
              .fields());

  @TempDir Path directory;

  private static Conformance sample(String name, Map<String, String> options) {
    return Conformance.of(name, options, SAMPLES);
  }

  private Map<String, String> scratch() {
    return Map.of("path", directory.resolve("scratch").toString());
  }

  @ParameterizedTest
  @ValueSource(strings = {"rust_range", "cpp_range"})
  void theRangesPass(String name) {
    Report report = sample(name, Map.of("start", "-20", "end", "980", "partitions", "3")).run();

    Runs.assertPasses(
        report,
        FRESH_PROCESS,
        VERSION_1_HOST,
        PREDICATES,
        EXACT_FILTERS,
        STATISTICS,
        METRICS,
        STREAM_REPLAY,
        ADMISSION_CONTROL);
    if (name.equals("cpp_range")) {
      Runs.assertPasses(report, AGGREGATES, PARTITION_LAYOUT);
    }
  }

  @Test
  void nativeParquetPasses() throws SQLException {
    Map<String, String> options =
        Map.of("path", parquet(EDGES).toString(), "partitionBytes", "8000");

    Report report = sample("native_parquet", options).withScratch(scratch()).run();

    Runs.assertPasses(
        report,
        VERSION_1_HOST,
        PREDICATES,
        EXACT_FILTERS,
        NESTED_FIELDS,
        AGGREGATES,
        TOP_N,
        RUNTIME_FILTERS,
        FILE_RANGES,
        FILE_HINTS,
        HOST_READS,
        APPEND,
        ABORT,
        OVERWRITE,
        FILE_WRITES);
  }

  @Test
  void nativeParquetPassesWithDirectoriesAsKeys() throws SQLException, IOException {
    Path table = directory.resolve("table");
    for (String value : List.of("a", "b", "__HIVE_DEFAULT_PARTITION__")) {
      Path part = Files.createDirectories(table.resolve("key=" + value));
      Files.move(parquet("FROM range(20) AS numbers(id)"), part.resolve("part.parquet"));
    }
    Map<String, String> options = Map.of("path", table.toString(), "partitionBytes", "8000");

    Report report = sample("native_parquet", options).only(AGGREGATES, PARTITION_LAYOUT).run();

    Runs.assertPasses(report, AGGREGATES, PARTITION_LAYOUT);
  }

  @Test
  void nativeArrowPasses() throws SQLException, IOException {
    Path file = directory.resolve("edges.arrows");
    try (var allocator = new RootAllocator();
        var source =
            NativeSource.open(
                "native_parquet", Map.of("path", parquet(EDGES).toString()), SAMPLES);
        ArrowReader batches = source.scan().limit(100).read(allocator);
        var writer =
            new ArrowStreamWriter(
                batches.getVectorSchemaRoot(), null, Files.newOutputStream(file))) {
      while (batches.loadNextBatch()) {
        writer.writeBatch();
      }
    }

    Runs.assertPasses(
        sample("native_arrow", Map.of("path", file.toString())).run(),
        FRESH_PROCESS,
        VERSION_1_HOST,
        PROJECTIONS,
        PREDICATES,
        HOST_READS);
  }

  @Test
  void nativeParquetPassesWithArrowsTypes() throws SQLException {
    Report report =
        sample("native_parquet", Map.of("path", parquet(TIMES_AND_IDS).toString())).run();

    Runs.assertPasses(report, ARROW_SCHEMA, VERSION_1_HOST, PREDICATES, EXACT_FILTERS, FILE_HINTS);
    assertThat(Runs.resultOf(report, VERSION_1_HOST).detail())
        .endsWith("in the basic form of 1 of 5 columns");
  }

  @Test
  void nativeArrowPassesWithArrowsTypes() throws IOException {
    Path file = directory.resolve("types.arrows");
    try (var allocator = new RootAllocator();
        var root = VectorSchemaRoot.create(ARROW_TYPES.toArrow(), allocator);
        var writer = new ArrowStreamWriter(root, null, Files.newOutputStream(file))) {
      root.allocateNew();
      root.getFieldVectors().forEach(vector -> fillOddRows(vector, 8));
      root.setRowCount(8);
      writer.writeBatch();
    }

    Report report = sample("native_arrow", Map.of("path", file.toString())).run();

    Runs.assertPasses(report, ARROW_SCHEMA, FRESH_PROCESS, VERSION_1_HOST, PREDICATES);
    assertThat(Runs.resultOf(report, VERSION_1_HOST).detail())
        .endsWith("in the basic form of 8 of 12 columns");
  }

  /** Sets the first byte of each value, which gives a valid one of every type. */
  private static void fillOddRows(FieldVector vector, int rows) {
    for (int row = 1; row < rows; row += 2) {
      if (vector instanceof BaseFixedWidthVector fixed) {
        fixed.setIndexDefined(row);
        fixed.getDataBuffer().setByte((long) row * fixed.getTypeWidth(), 30 * row);
      } else if (vector instanceof FixedSizeListVector list) {
        list.setNotNull(row);
        fillOddRows(list.getDataVector(), 2 * rows);
      } else {
        ((VarCharVector) vector).setSafe(row, new Text("[" + row + "]"));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"native_parquet", "native_arrow"})
  void theSinksKeepArrowsTypes(String name) {
    Conformance sink = sample(name, Map.of()).withSchema(ARROW_TYPES).withScratch(scratch());

    Runs.assertPasses(
        sink.only(OVERWRITE, HOST_WRITES).run(), APPEND, OVERWRITE, FILE_WRITES, HOST_WRITES);
  }

  @Test
  void cppJsonlPasses() {
    Runs.assertPasses(
        sample("cpp_jsonl", Map.of()).withSchema(ARROW_TYPES).withScratch(scratch()).run(),
        APPEND,
        ABORT,
        OVERWRITE,
        EPOCHS,
        FILE_WRITES,
        HOST_WRITES);
  }

  @Test
  void nativeProtobufPasses() throws IOException {
    var message =
        DescriptorProto.newBuilder()
            .setName("Row")
            .addField(field("id", 1, FieldDescriptorProto.Type.TYPE_INT64))
            .addField(field("text", 2, FieldDescriptorProto.Type.TYPE_STRING));
    var file =
        FileDescriptorProto.newBuilder()
            .setName("row.proto")
            .setSyntax("proto3")
            .addMessageType(message);
    Path descriptor =
        Files.write(
            directory.resolve("row.desc"),
            FileDescriptorSet.newBuilder().addFile(file).build().toByteArray());
    Path rows = directory.resolve("rows.pb");
    try (OutputStream out = Files.newOutputStream(rows)) {
      for (int id = -5; id < 50; id++) {
        ByteString.Output row = ByteString.newOutput();
        CodedOutputStream fields = CodedOutputStream.newInstance(row);
        fields.writeInt64(1, id);
        fields.writeString(2, "é".repeat(Math.abs(id) % 4));
        fields.flush();
        out.write(row.size());
        row.writeTo(out);
      }
    }
    Map<String, String> options =
        Map.of(
            "path",
            rows.toString(),
            "descriptor",
            descriptor.toString(),
            "message",
            "Row",
            "framing",
            "delimited");

    Runs.assertPasses(
        sample("native_protobuf", options).run(),
        FRESH_PROCESS,
        VERSION_1_HOST,
        PROJECTIONS,
        FILE_HINTS,
        HOST_READS);
  }

  private static FieldDescriptorProto.Builder field(
      String name, int number, FieldDescriptorProto.Type type) {
    return FieldDescriptorProto.newBuilder()
        .setName(name)
        .setNumber(number)
        .setType(type)
        .setLabel(FieldDescriptorProto.Label.LABEL_OPTIONAL);
  }

  private Path parquet(String query) throws SQLException {
    Path file = directory.resolve("edges.parquet");
    try (Connection duckdb = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duckdb.createStatement()) {
      statement.execute(
          "COPY ("
              + query
              + ") TO '"
              + file.toString().replace("'", "''")
              + "' (FORMAT parquet, ROW_GROUP_SIZE 2048)");
    }
    return file;
  }
}
