package dev.nativesource.sources;

import static dev.nativesource.sources.OtherReaders.duckDbRows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.NativeSource;
import dev.nativesource.write.WriteMode;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.LocalInputFile;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.Metadata;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Other readers must find in our files what they find in those of Spark's own writer. */
@ExtendWith(Spark.class)
class ParquetWritesTest {
  private static final List<String> CODECS =
      List.of("none", "snappy", "gzip", "zstd", "lz4", "lz4_raw", "brotli");
  private static final String QUERY =
      """
      SELECT *, CAST(NULL AS STRING) AS absent, IF(id < 1500, NULL, double('-0.0')) AS zero,
        repeat('ü', CAST(id % 90 AS INT)) || id AS long, 'a' COLLATE UTF8_LCASE AS lower,
        array('b' COLLATE UNICODE_CI) AS tags, CAST(make_ym_interval(3) AS INTERVAL YEAR) AS years,
        array(IF(id % 2 = 0, array(), array(named_struct('m', map(id, IF(id % 3 = 0, NULL, id)))))) AS deep
      FROM (%s)
      """
          .replace("%s", Spark.EVERY_TYPE);

  private static final SparkSession SPARK = Spark.session(Map.of());
  private static final ParquetFormat FORMAT = ParquetFormat.of(SPARK);

  private static Path original;
  private static List<List<Object>> originalRows;

  @TempDir Path directory;

  @BeforeAll
  static void writeWithSpark(@TempDir Path shared) throws IOException {
    original = Spark.write(SPARK.sql(QUERY), shared.resolve("original"));
    originalRows = Spark.rows(read(original));
  }

  /** Spark has no codec for brotli. */
  @ParameterizedTest
  @ValueSource(strings = {"none", "snappy", "gzip", "zstd", "lz4", "lz4_raw"})
  void sparkReadsEveryType(String codec) throws IOException {
    Dataset<Row> written = read(rewrite(FORMAT.with("compression", codec), codec));
    assertThat(written.schema()).isEqualTo(read(original).schema());
    assertThat(Spark.rows(written)).isEqualTo(originalRows);
  }

  @Test
  void sparksRowReaderReadsSmallPagesAndRowGroups() throws IOException {
    Path file = rewrite(inSmallPieces(FORMAT), "small");
    var rowReader = Spark.session(Map.of("spark.sql.parquet.enableVectorizedReader", "false"));
    assertThat(footer(file).getBlocks()).hasSizeGreaterThan(2);
    assertThat(Spark.rows(rowReader.read().parquet(file.toString()))).isEqualTo(originalRows);
  }

  /** DuckDB has no codec for Hadoop's LZ4. */
  @Test
  void duckDbReadsEveryType() throws IOException, SQLException {
    List<String> expected = duckDbRows(original);
    assertThat(expected).hasSize(3000);
    for (String codec : CODECS) {
      if (!codec.equals("lz4")) {
        assertThat(duckDbRows(rewrite(FORMAT.with("compression", codec), codec)))
            .as(codec)
            .isEqualTo(expected);
      }
    }
    assertThat(duckDbRows(rewrite(inSmallPieces(FORMAT), "small"))).isEqualTo(expected);
  }

  @Test
  void pyarrowReadsEveryType() throws IOException, InterruptedException {
    // pyarrow tells required fields from optional ones, and a rewrite makes them all optional.
    Path expected = Spark.write(read(original), directory.resolve("expected"));
    // Spark passes its schema. Without one, the file would tell pyarrow that an interval is a
    // duration.
    ParquetFormat format = FORMAT.with(read(original).schema());
    List<Path> files = new ArrayList<>(List.of(rewrite(inSmallPieces(format), "small")));
    for (String codec : CODECS) {
      files.add(rewrite(format.with("compression", codec), codec));
    }
    assertThat(compareInPyarrow(expected, files))
        .isEqualTo(Collections.nCopies(files.size(), "3000"));
  }

  @Test
  void aFileWithoutRowsKeepsItsSchema() throws Exception {
    Path expected = Spark.write(read(original).limit(0), directory.resolve("expected"));
    Path file =
        FORMAT.with(read(original).schema()).rewrite(expected, directory.resolve("empty.parquet"));
    assertThat(read(file).schema()).isEqualTo(read(original).schema());
    assertThat(read(file).count()).isZero();
    assertThat(FORMAT.rows(file)).isEmpty();
    assertThat(duckDbRows(file)).isEmpty();
    assertThat(compareInPyarrow(expected, List.of(file))).containsExactly("0");
  }

  @Test
  void columnsOfTypeVoidAreRead() throws IOException {
    Dataset<Row> frame =
        SPARK.sql(
            "SELECT id, NULL AS v, array(NULL) AS a, named_struct('n', NULL) AS s FROM range(0, 3, 1, 1)");
    Path file =
        FORMAT.rewrite(Spark.write(frame, directory.resolve("spark")), directory.resolve("f"));
    assertThat(read(file).schema().catalogString()).isEqualTo(frame.schema().catalogString());
    assertThat(Spark.rows(read(file))).isEqualTo(Spark.rows(frame)).isEqualTo(FORMAT.rows(file));
  }

  @ParameterizedTest
  @ValueSource(strings = {"INT96", "TIMESTAMP_MICROS", "TIMESTAMP_MILLIS"})
  void theFooterIsTheOneThatSparkWrites(String timestampType) throws IOException {
    SparkSession session =
        Spark.session(Map.of("spark.sql.parquet.outputTimestampType", timestampType));
    Dataset<Row> frame =
        session
            .read()
            .parquet(original.toString())
            .limit(50)
            .withMetadata(
                "nested", Metadata.fromJson("{\"parquet.field.id\": 7, \"comment\": \"é\"}"));
    Path expected = Spark.write(frame, directory.resolve("spark"));
    Path input = Spark.write(read(original).limit(50), directory.resolve("input"));
    Path file =
        ParquetFormat.of(session).with(frame.schema()).rewrite(input, directory.resolve("f"));

    var ours = footer(file).getFileMetaData();
    var sparks = footer(expected).getFileMetaData();
    assertThat(ours.getSchema().toString())
        .isEqualTo(sparks.getSchema().toString())
        .contains("nested = 7");
    assertThat(ours.getKeyValueMetaData().keySet())
        .isEqualTo(sparks.getKeyValueMetaData().keySet());
    assertThat(read(file).schema()).isEqualTo(frame.schema());
    assertThat(Spark.rows(read(file))).isEqualTo(Spark.rows(read(expected)));
  }

  @Test
  void sparksPushdownLosesNoRows() throws IOException {
    Path file = rewrite(inSmallPieces(FORMAT), "small");
    var unfiltered = Spark.session(Map.of("spark.sql.parquet.filterPushdown", "false"));
    for (String filter :
        List.of(
            "f64 > 400",
            "f64 = double('NaN')",
            "zero = 0.0d",
            "zero >= 0.0d",
            "f32 <= float('-0.0')",
            "i32 IS NULL AND id > 2000",
            "d38 < -250000000000000000000000",
            "long >= repeat('ü', 89)",
            "long LIKE '" + "ü".repeat(60) + "%'",
            "bytes > X'80'",
            "nested.b = 'b7' AND day < DATE '1970-01-01'")) {
      assertThat(Spark.rows(read(file).where(filter).select("id", "deep")))
          .as(filter)
          .isNotEmpty()
          .isEqualTo(
              Spark.rows(
                  unfiltered
                      .read()
                      .parquet(original.toString())
                      .where(filter)
                      .select("id", "deep")));
    }
    // Without these, the filters above would have had nothing to go by.
    for (var chunk : footer(file).getBlocks().getLast().getColumns()) {
      if (List.of("f32", "f64", "d38", "long").contains(chunk.getPath().toDotString())) {
        assertThat(chunk.getStatistics().hasNonNullValue()).as("%s", chunk.getPath()).isTrue();
        assertThat(chunk.getColumnIndexReference()).isNotNull();
      }
    }
  }

  @Test
  void theSinkOverwritesThePathThatIsBeingRead() throws IOException {
    Path table = directory.resolve("table");
    SPARK.range(0, 100, 1, 3).write().parquet(table.toString());
    for (WriteMode mode : List.of(WriteMode.TRUNCATE, WriteMode.APPEND)) {
      try (var allocator = new RootAllocator();
          NativeSource source = Samples.open("native_parquet", table);
          ArrowReader batches = source.scan().limit(40).read(allocator)) {
        assertThat(source.write(batches, mode)).isEqualTo(40);
      }
    }
    assertThat(Spark.rows(read(table).selectExpr("count(*)", "count(DISTINCT id)")))
        .containsExactly(List.of(80L, 40L));
  }

  private static ParquetFormat inSmallPieces(ParquetFormat format) {
    return format
        .with("parquet.block.size", "200000")
        .with("parquet.page.row.count.limit", "100")
        .with("parquet.dictionary.page.size", "500");
  }

  private Path rewrite(ParquetFormat format, String name) throws IOException {
    return format.rewrite(original, directory.resolve(name + ".parquet"));
  }

  private static Dataset<Row> read(Path path) {
    return SPARK.read().parquet(path.toString());
  }

  private static ParquetMetadata footer(Path file) throws IOException {
    try (var reader = ParquetFileReader.open(new LocalInputFile(file))) {
      return reader.getFooter();
    }
  }

  /** Returns how many rows each file has, and fails if one differs. */
  private List<String> compareInPyarrow(Path expected, List<Path> files)
      throws IOException, InterruptedException {
    List<Path> arguments = new ArrayList<>(List.of(expected));
    arguments.addAll(files);
    return OtherReaders.pyarrow("compare.py", arguments);
  }
}
