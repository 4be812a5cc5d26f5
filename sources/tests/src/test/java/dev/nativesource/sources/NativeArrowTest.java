package dev.nativesource.sources;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.nativesource.NativeSource;
import dev.nativesource.scan.Scan;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.write.WriteMode;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;

/** Arrow's integration files, read from Java and copied through both sinks. */
@EnabledIf("dev.nativesource.sources.Samples#hasPublicData")
class NativeArrowTest {
  private static final List<String> CODECS = List.of("none", "lz4", "zstd");

  /** The files that Parquet cannot hold, and the column that each is refused for. */
  private static final Map<String, String> NOT_PARQUET =
      Map.of("generated_duplicate_fieldnames", "'ints'", "generated_interval_mdn", "'f1'");

  @TempDir Path directory;

  @TestFactory
  Stream<DynamicTest> publicFilesMatchTheirJson() throws IOException {
    return streams().stream().map(file -> dynamicTest(stem(file), () -> compare(file)));
  }

  @Test
  void aCopyThroughNativeArrowKeepsTypesAndValues() throws IOException, InterruptedException {
    List<String> copies = new ArrayList<>();
    for (Path file : streams()) {
      String codec = CODECS.get(copies.size() % CODECS.size());
      Path copy = copy(file, "native_arrow", ".arrow", codec);
      copies.add(copy.getFileName().toString());
      try (var original = Samples.open("native_arrow", file);
          var copied = Samples.open("native_arrow", copy)) {
        assertThat(copied.schema()).isEqualTo(original.schema());
        assertThat(Samples.rows(copied.scan())).isEqualTo(Samples.rows(original.scan()));
      }
    }
    assertThat(compareInPyarrow()).isEqualTo(copies);
  }

  @Test
  void aCopyThroughNativeParquetLooksLikePyarrowsOwn()
      throws IOException, InterruptedException, SQLException {
    List<String> copies = new ArrayList<>();
    for (Path file : streams()) {
      String refused = NOT_PARQUET.get(stem(file));
      if (refused == null) {
        copies.add(copy(file, "native_parquet", ".parquet", "snappy").getFileName().toString());
      } else {
        assertThatThrownBy(() -> copy(file, "native_parquet", ".parquet", "snappy"))
            .hasMessageContaining(refused);
      }
    }
    assertThat(compareInPyarrow()).isEqualTo(copies);
    for (String copy : copies) {
      Path own = directory.resolve(copy.replace(".parquet", ".pyarrow"));
      assertThat(OtherReaders.duckDbRows(directory.resolve(copy)))
          .as(copy)
          .isEqualTo(OtherReaders.duckDbRows(own));
    }
  }

  private static void compare(Path file) throws IOException {
    var json = new IntegrationJson(file.resolveSibling(stem(file) + ".json.gz"));
    try (var source = Samples.open("native_arrow", file)) {
      SourceSchema schema = source.schema();
      assertThat(schema.names())
          .isEqualTo(json.fields().stream().map(field -> field.get("name").asText()).toList());
      SourceSchema basic = schema.basic();
      for (int i = 0; i < schema.names().size(); i++) {
        int index = i;
        String name = schema.names().get(i);
        var type = schema.columns().get(i).type();
        json.keptType(i).ifPresent(kept -> assertThat(type.arrowType()).as(name).isEqualTo(kept));
        assertThat(column(source.scan(), schema, i)).as(name).isEqualTo(json.column(i));

        if (!basic.columns().get(i).isSupported()) {
          assertThat(json.fields().get(i).at("/type/name").asText()).isEqualTo("time");
        } else if (json.basicColumn(i).contains(IntegrationJson.DOES_NOT_FIT)) {
          assertThatThrownBy(() -> column(source.scan(basic), schema, index))
              .hasMessageContaining("column " + name + ", expected a value that fits");
        } else {
          assertThat(column(source.scan(basic), schema, i)).as(name).isEqualTo(json.basicColumn(i));
        }
      }
    }
  }

  private static List<Object> column(Scan scan, SourceSchema schema, int index) throws IOException {
    String name = schema.names().get(index);
    boolean unique = Collections.frequency(schema.names(), name) == 1;
    var rows = Samples.rows(unique ? scan.select(name) : scan);
    return rows.stream().map(row -> row.get(unique ? 0 : index)).toList();
  }

  private Path copy(Path file, String sinkName, String extension, String codec) throws IOException {
    Path copy = directory.resolve(stem(file) + extension);
    var options = Map.of("path", copy.toString(), "compression", codec);
    try (var allocator = new RootAllocator();
        var source = Samples.open("native_arrow", file);
        var sink = NativeSource.open(sinkName, options, Samples.DISCOVERY);
        ArrowReader batches = source.scan().read(allocator)) {
      sink.write(batches, WriteMode.APPEND);
    }
    return copy;
  }

  /** Returns the names of the copies in the directory, and fails if one differs. */
  private List<String> compareInPyarrow() throws IOException, InterruptedException {
    return OtherReaders.pyarrow(
        "arrow_copies.py", Stream.concat(Stream.of(directory), streams().stream()).toList());
  }

  private static List<Path> streams() throws IOException {
    return Samples.publicFiles("arrow", ".stream");
  }

  private static String stem(Path file) {
    return file.getFileName().toString().replace(".stream", "");
  }
}
