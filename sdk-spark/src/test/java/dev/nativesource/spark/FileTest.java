package dev.nativesource.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.discovery.PackageWriter;
import dev.nativesource.testlibrary.TestLibrary;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.hadoop.util.HadoopOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.util.Utils;
import org.junit.jupiter.api.BeforeEach;

/** Gives each session native_parquet and the C test library as file formats. */
abstract class FileTest extends SparkTest {
  /**
   * A spelling keeps its class for the life of the JVM, and other tests use the usual one for the
   * installed library, which is a V2 source.
   */
  static final String OURS = "Native_Parquet";

  /** The format that reaches native_parquet through Data Source V2. */
  static final String V2 = "native";

  static final String SPARKS = "parquet";
  static final String SCRIPTED = "scripted_files";

  /** Something for each layer that might escape or decode a path. */
  static final String ODD_NAME = "100% café %41 +";

  /** How Spark says that it failed on a file, and that a file is gone. */
  static final String READ_FAILED =
      Sparks.since("4.0", "FAILED_READ_FILE", "Encountered error while reading file");

  static final String FILE_IS_GONE =
      Sparks.since("4.0", "FAILED_READ_FILE.FILE_NOT_EXIST", "does not exist");

  static final Path PACKAGES = Utils.createTempDir().toPath();

  static {
    pack(RUST_SAMPLES.resolve("libspark_datasource_native_parquet.so"), "native_parquet");
    pack(TestLibrary.file(), SCRIPTED, TestLibrary.NAME);
  }

  /** The first name is a file format. */
  private static void pack(Path library, String... names) {
    try {
      new PackageWriter(List.of(names))
          .addFileFormat(names[0])
          .add(PackageWriter.currentPlatform(), library)
          .write(PACKAGES.resolve(names[0] + ".sparkpkg"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @BeforeEach
  final void offerFormats() {
    spark.conf().set("spark.sql.dataSource.native.paths", PACKAGES.toString());
  }

  String path(String name) {
    return directory.resolve(name).toString();
  }

  DataFrameReader ours() {
    return spark.read().format(OURS);
  }

  static Map<String, String> options(String route) {
    return route.equals(V2) ? Map.of("source", "native_parquet") : Map.of();
  }

  DataFrameReader route(String route) {
    return spark.read().format(route).options(options(route));
  }

  /** Has Spark write one row into a file of this name. */
  Path writeFile(String name, String... columns) throws IOException {
    String scratch = Utils.createTempDir().toPath().resolve("rows").toString();
    spark.range(0, 1, 1, 1).selectExpr(columns).write().parquet(scratch);
    Path file = directory.resolve(name);
    Files.createDirectories(file.getParent());
    return Files.move(dataFiles(scratch).get(0), file);
  }

  /** Writes one row as a program other than Spark would. */
  static void writeForeignFile(
      Path file, String fields, Map<String, String> footer, UnaryOperator<Group> row)
      throws IOException {
    MessageType schema = MessageTypeParser.parseMessageType("message rows {" + fields + "}");
    var withoutChecksums = new Configuration();
    withoutChecksums.setClass("fs.file.impl", RawLocalFileSystem.class, FileSystem.class);
    withoutChecksums.setBoolean("fs.file.impl.disable.cache", true);
    try (var writer =
        ExampleParquetWriter.builder(HadoopOutputFile.fromPath(hadoopPath(file), withoutChecksums))
            .withType(schema)
            .withExtraMetaData(footer)
            .build()) {
      writer.write(row.apply(new SimpleGroup(schema)));
    }
  }

  static ParquetFileReader openParquet(Path file) throws IOException {
    return ParquetFileReader.open(HadoopInputFile.fromPath(hadoopPath(file), new Configuration()));
  }

  private static org.apache.hadoop.fs.Path hadoopPath(Path file) {
    return new org.apache.hadoop.fs.Path(file.toUri());
  }

  /** Returns two partitions of rows with many types, and nulls in each column but the id. */
  Dataset<Row> sample(int rows) {
    List<String> values =
        List.of(
            "id % 2 = 0",
            "tinyint(id % 100)",
            "int(id)",
            "float(id / 4)",
            "CAST(id / 8 AS DECIMAL(12, 3))",
            "CAST(-id * 1e20 AS DECIMAL(30, 2))",
            "concat('few ', id % 5)",
            "concat('many é ', id, repeat('.', int(id % 20)))",
            "binary(string(id))",
            "date_from_unix_date(int(id))",
            "timestamp_seconds(id * 3601)",
            "array(id, NULL)",
            "map(string(id), array(id))",
            "named_struct('a', id, 'b', named_struct('c', string(id), 'd', id / 2))");
    var columns = new String[values.size() + 1];
    columns[0] = "id";
    for (int i = 1; i < columns.length; i++) {
      columns[i] = "if(id %% 17 = %d, NULL, %s) AS c%1$d".formatted(i, values.get(i - 1));
    }
    return spark.range(0, rows, 1, 2).selectExpr(columns);
  }

  /** Returns the options with which {@code viewfs://test/data} stands for the test's directory. */
  Map<String, String> remoteFileSystem() {
    return Map.of(
        "fs.viewfs.mounttable.test.link./data",
        directory.toUri().toString(),
        "fs.viewfs.impl.disable.cache",
        "true");
  }

  static void assertSameRows(Dataset<Row> actual, Dataset<Row> expected) {
    assertThat(texts(actual)).isNotEmpty().isEqualTo(texts(expected));
  }

  static List<String> texts(Dataset<Row> rows) {
    return rows.collectAsList().stream().map(SparkTest::json).sorted().toList();
  }

  static List<Object> ids(Dataset<Row> rows) {
    return firstColumn(rows.select(functions.col("id"))).stream().sorted().toList();
  }

  static String plan(Dataset<Row> rows) {
    return rows.queryExecution().executedPlan().toString();
  }

  /** Lists a tree without checksum files, and without the job's id in the names. */
  static List<String> layout(String root) throws IOException {
    Path top = Path.of(root);
    if (!Files.exists(top)) {
      return List.of();
    }
    try (Stream<Path> files = Files.walk(top)) {
      return files
          .map(file -> top.relativize(file).toString())
          .filter(name -> !name.endsWith(".crc"))
          .map(name -> name.replaceAll("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}", "ID"))
          .sorted()
          .toList();
    }
  }

  static List<Path> dataFiles(String root) throws IOException {
    try (Stream<Path> files = Files.walk(Path.of(root))) {
      return files.filter(file -> file.toString().endsWith(".parquet")).sorted().toList();
    }
  }

  static List<Path> stagingFiles() throws IOException {
    Path local = Path.of(Utils.getLocalDir(org.apache.spark.SparkEnv.get().conf()));
    try (Stream<Path> files = Files.list(local)) {
      return files.filter(file -> file.toString().contains("nativesource-staging")).toList();
    }
  }

  /** Writes partitions and reads them under {@code replace}, and has Spark read them too. */
  void assertReplacedRoundTrip(String location) throws IOException {
    String replace = "spark.sql.dataSource.native.replace";
    Dataset<Row> rows = spark.range(0, 100, 1, 1).selectExpr("id", "int(id % 2) AS part");
    spark.conf().set(replace, "parquet=native_parquet");
    rows.write().partitionBy("part").parquet(location);
    Dataset<Row> written = spark.read().parquet(location);
    assertThat(plan(written)).contains("ReplacedScan by native_parquet");
    assertSameRows(written, rows);

    spark.conf().unset(replace);
    assertSameRows(spark.read().parquet(location), rows);
    var first = new org.apache.hadoop.fs.Path(written.inputFiles()[0]);
    var input = HadoopInputFile.fromPath(first, spark.sessionState().newHadoopConf());
    try (var file = ParquetFileReader.open(input)) {
      assertThat(file.getFileMetaData().getCreatedBy()).contains("native_parquet");
    }
  }
}
