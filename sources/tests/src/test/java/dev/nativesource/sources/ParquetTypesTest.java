package dev.nativesource.sources;

import static dev.nativesource.predicate.Predicates.column;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.NativeSource;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.write.WriteMode;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files from pyarrow and DuckDB read whole, and those two find in a copy what they wrote. */
class ParquetTypesTest {
  private static final String ID = "123e4567-e89b-12d3-a456-426614174000";

  @TempDir static Path originals;
  private static Connection duckDb;

  @TempDir Path copies;

  @BeforeAll
  static void makeFiles() throws Exception {
    OtherReaders.pyarrow("parquet_types.py", List.of("make", originals));
    duckDb = DriverManager.getConnection("jdbc:duckdb:");
    execute("SET TimeZone = 'UTC'");
    execute(
        "COPY (SELECT '%s'::UUID u, TIME '08:30:00.25' t) TO '%s'"
            .formatted(ID, file("uuid_time")));
    execute(
        """
        COPY (SELECT TIMETZ '08:30:00+00' utc, {'a': [1, 2], 'b': 'x'}::VARIANT v
          UNION ALL SELECT NULL, 7::VARIANT) TO '%s'
        """
            .formatted(file("variant")));
  }

  @AfterAll
  static void closeDuckDb() throws SQLException {
    duckDb.close();
  }

  @Test
  void ordinaryFilesReadWhole() throws IOException {
    assertReads("nanoseconds", "timestamp_ntz(9)", List.of(1772352000_000000001L), List.of(-1L));
    assertReads("durations", "duration(0)", List.of(5L), List.of(3600L));
    assertReads("vectors", "array<float>[2]", List.of(List.of(1f, 2f)), List.of(List.of(3f, 4f)));
    assertReads("uuid_time", "uuid time(6)", List.of(ID.replace("-", ""), 30_600_250_000L));
  }

  @Test
  void filtersAreNeverRounded() throws IOException {
    LocalDateTime eight = LocalDateTime.parse("2026-03-01T08:00");
    assertThat(count("nanoseconds", column("at").equalTo(eight))).isZero();
    assertThat(count("nanoseconds", column("at").greaterThan(eight))).isOne();
    assertThat(count("nanoseconds", column("at").equalTo(eight.plusNanos(1)))).isOne();
    LocalTime time = LocalTime.parse("08:30:00.25");
    assertThat(count("uuid_time", column("t").equalTo(time))).isOne();
    assertThat(count("uuid_time", column("t").equalTo(time.plusNanos(1)))).isZero();
    assertThat(count("uuid_time", column("u").equalTo(UUID.fromString(ID)))).isOne();
    assertThat(count("uuid_time", column("u").greaterThan(new UUID(-1, 0)))).isZero();
  }

  @Test
  void aCopyKeepsEveryType() throws Exception {
    List<Path> files =
        Stream.of("nanoseconds", "durations", "vectors", "uuid_time", "places", "others")
            .map(ParquetTypesTest::file)
            .toList();
    copy(files);
    assertThat(changesInPyarrow(files)).isEmpty();
    for (Path file : files) {
      assertThat(OtherReaders.duckDbRows(copyOf(file))).isEqualTo(OtherReaders.duckDbRows(file));
    }
  }

  /** The copy is not shredded. Pyarrow shows only a variant's storage, so DuckDB is the judge. */
  @Test
  void aCopyKeepsTheValuesOfAShreddedVariant() throws Exception {
    Path file = file("variant");
    copy(List.of(file));
    String types = "SELECT column_type FROM (DESCRIBE FROM '%s')";
    assertThat(strings(types.formatted(copyOf(file))))
        .contains("VARIANT")
        .isEqualTo(strings(types.formatted(file)));
    assertThat(OtherReaders.duckDbRows(copyOf(file)))
        .isNotEmpty()
        .isEqualTo(OtherReaders.duckDbRows(file));
  }

  /** The only types that change are those that Spark's reader changes too. */
  @Test
  void publicFilesSurviveACopy() throws Exception {
    List<Path> files = new ArrayList<>(Samples.publicFiles("parquet", ".parquet"));
    copy(files);
    // Spark overflowed on one of its values, which other readers then misread in the original.
    files.remove(Samples.publicData("parquet/int96_from_spark.parquet"));
    assertThat(changesInPyarrow(files))
        .containsOnly(
            "alltypes_dictionary: timestamp[us] -> timestamp[us, tz=UTC]",
            "alltypes_plain: timestamp[us] -> timestamp[us, tz=UTC]",
            "alltypes_tiny_pages: timestamp[us] -> timestamp[us, tz=UTC]",
            "fixed_length_byte_array: fixed_size_binary[4] -> binary",
            "nested_structs.rust: uint64 -> decimal128(20, 0)",
            "null_list: null -> int32");
    assertThat(changesInDuckDb(files))
        .containsOnly(
            "alltypes_dictionary: TIMESTAMP -> TIMESTAMP WITH TIME ZONE",
            "alltypes_plain: TIMESTAMP -> TIMESTAMP WITH TIME ZONE",
            "alltypes_tiny_pages: TIMESTAMP -> TIMESTAMP WITH TIME ZONE",
            "nested_structs.rust: UBIGINT -> DECIMAL(20,0)",
            "nested_structs.rust: TIMESTAMP -> TIMESTAMP WITH TIME ZONE",
            "null_list: \"NULL\" -> INTEGER");
  }

  private static void assertReads(String name, String types, List<?>... rows) throws IOException {
    try (NativeSource source = Samples.open("native_parquet", file(name))) {
      assertThat(source.schema().columns().stream().map(column -> column.type().toString()))
          .containsExactly(types.split(" "));
      assertThat(Samples.rows(source.scan())).isEqualTo(List.of(rows));
    }
  }

  private static int count(String name, Predicate predicate) throws IOException {
    try (NativeSource source = Samples.open("native_parquet", file(name))) {
      return Samples.rows(source.scan().where(predicate)).size();
    }
  }

  private void copy(List<Path> files) throws IOException {
    for (Path file : files) {
      try (var allocator = new RootAllocator();
          NativeSource source = Samples.open("native_parquet", file);
          ArrowReader batches = source.scan().read(allocator);
          NativeSource sink = Samples.open("native_parquet", copyOf(file))) {
        sink.write(batches, WriteMode.APPEND);
      }
      try (NativeSource original = Samples.open("native_parquet", file);
          NativeSource copy = Samples.open("native_parquet", copyOf(file))) {
        assertThat(copy.schema()).isEqualTo(original.schema());
        assertThat(Samples.rows(copy.scan())).isEqualTo(Samples.rows(original.scan()));
      }
    }
  }

  /** The types that changed. It fails if a value did. */
  private List<String> changesInPyarrow(List<Path> files) throws IOException, InterruptedException {
    List<Object> arguments = new ArrayList<>(List.of("compare"));
    files.forEach(file -> arguments.addAll(List.of(file, copyOf(file))));
    return OtherReaders.pyarrow("parquet_types.py", arguments);
  }

  /** The types of values that changed. It fails if a value did. */
  private List<String> changesInDuckDb(List<Path> files) throws SQLException {
    List<String> changes = new ArrayList<>();
    for (Path file : files) {
      String name = file.getFileName().toString().replace(".parquet", ": ");
      String types = "SELECT duckdb_type FROM parquet_schema('%s') WHERE type IS NOT NULL";
      List<String> before = strings(types.formatted(file));
      List<String> after = strings(types.formatted(copyOf(file)));
      assertThat(after).as(name).hasSameSizeAs(before);
      for (int leaf = 0; leaf < before.size(); leaf++) {
        if (!Objects.equals(before.get(leaf), after.get(leaf))) {
          changes.add(name + before.get(leaf) + " -> " + after.get(leaf));
        }
      }
      // The union gives the rows of both files the same types.
      String rows = "SELECT t::VARCHAR FROM (FROM '%s' UNION ALL (FROM '%s' LIMIT 0)) t";
      assertThat(strings(rows.formatted(copyOf(file), file)))
          .as(name)
          .isEqualTo(strings(rows.formatted(file, copyOf(file))));
    }
    return changes;
  }

  private static List<String> strings(String query) throws SQLException {
    List<String> values = new ArrayList<>();
    try (Statement statement = duckDb.createStatement();
        ResultSet result = statement.executeQuery(query)) {
      while (result.next()) {
        values.add(result.getString(1));
      }
    }
    return values;
  }

  private static void execute(String command) throws SQLException {
    try (Statement statement = duckDb.createStatement()) {
      statement.execute(command);
    }
  }

  private static Path file(String name) {
    return originals.resolve(name + ".parquet");
  }

  private Path copyOf(Path file) {
    return copies.resolve(file.getFileName());
  }
}
