package dev.nativesource.compatibility;

import static dev.nativesource.compatibility.Sources.ids;
import static java.util.Map.entry;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.partitioningBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.s3.S3Server;
import dev.nativesource.testlibrary.ChildJvm;
import dev.nativesource.testlibrary.Release;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.function.ThrowingConsumer;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Compiles the Java snippets of today's docs and of every release's, and runs each in a JVM and a
 * directory of its own.
 */
class SnippetTest {
  private static final Path TRIPS = Sources.ROOT.resolve("samples/data/trips.parquet");

  /** By a phrase of the snippet: what supplies its surroundings, and judges what it did. */
  private final Map<String, ThrowingConsumer<String>> checks =
      Map.ofEntries(
          entry("records(Trip.class)", this::printsTheRecords),
          entry("Takings.class", this::printsTheTakings),
          entry("Ride.class", this::printsTheDearest),
          entry(".rows()", this::printsTheRows),
          entry(".limit(100).read(", this::readsTheDearTrips),
          entry("\"by-city\"", this::partitionsTheTrips),
          entry("Sale.class", this::writesTheRecords),
          entry("column(\"pickup\", \"zone\")", this::filtersByANestedField),
          entry("sink.write(batches, WriteMode.APPEND)", this::writesTheBatches),
          entry("Partition.fromBytes(", this::readsEachSplit),
          entry("TaskWriterFactory.fromBytes(", this::writesTheBatches),
          entry("Follower.open(", this::followsTheStream),
          entry("\"squares\"", this::printsTheSquares),
          entry("Conformance.of(", this::checksTheSource),
          entry("s3://bucket/trips", this::copiesOnS3),
          entry("jar:file:/data.zip", this::readsAZip),
          entry("zip.getPath(", this::readsAZip),
          entry("ByteBuffer file", this::readsABuffer),
          entry("memory://root/trips", this::readsTheBuffers),
          entry("NativeFlinkSource.of(", this::copiesInFlink));

  @TempDir Path directory;

  static Stream<Named<String>> snippets() throws IOException {
    List<Snippet> snippets = Snippet.ofTheDocs();
    assertThat(snippets).isNotEmpty();
    for (String version : Release.versions()) {
      snippets.addAll(Snippet.in(Release.directory(version).resolve(Snippet.RECORDED)));
    }
    Set<String> seen = new HashSet<>();
    return snippets.stream()
        .filter(snippet -> seen.add(snippet.code()))
        .map(snippet -> Named.of(snippet.page(), snippet.code()));
  }

  @ParameterizedTest
  @MethodSource("snippets")
  void doesWhatItsPageSays(String code) throws Throwable {
    List<String> phrases = checks.keySet().stream().filter(code::contains).toList();
    assertThat(phrases).as("Each snippet needs one check in this class:%n%s", code).hasSize(1);
    checks.get(phrases.getFirst()).accept(code);
  }

  private void printsTheRecords(String code) throws Exception {
    Files.copy(TRIPS, directory.resolve("trips.parquet"));
    String expected =
        """
        SELECT format('Trip[id={}, pickup={}, fare={}]',
          id, strftime(make_timestamp(epoch_us(pickup)), '%xT%XZ'), fare::VARCHAR)
        FROM '%s' WHERE fare > 10
        """;
    assertThat(run(code).lines()).isNotEmpty().isEqualTo(query(expected, TRIPS));
  }

  private void printsTheTakings(String code) throws Exception {
    Files.copy(TRIPS, directory.resolve("trips.parquet"));
    String byCity =
        """
        SELECT format('Takings[city={}, count={}, sumFare={:.2f}]', city, count(*), sum(fare))
        FROM '%s' WHERE fare > 10 GROUP BY city
        """;
    List<String> lines = run(code).lines().toList();
    assertThat(lines.subList(0, 1))
        .isEqualTo(query("SELECT count(*) FROM '%s' WHERE fare > 10", TRIPS));
    assertThat(lines.subList(1, lines.size()))
        .map(
            line ->
                Pattern.compile("[\\d.]+(?=])")
                    .matcher(line)
                    .replaceAll(
                        sum -> String.format(Locale.ROOT, "%.2f", Double.valueOf(sum.group()))))
        .containsExactlyInAnyOrderElementsOf(query(byCity, TRIPS));
  }

  private void printsTheDearest(String code) throws Exception {
    Files.copy(TRIPS, directory.resolve("trips.parquet"));
    String first =
        "SELECT format('Ride[id={}, city={}]', id, city) FROM '%s' ORDER BY fare DESC, id LIMIT 3";
    assertThat(run(code).lines()).hasSize(3).isEqualTo(query(first, TRIPS));
  }

  private void printsTheRows(String code) throws Exception {
    Files.copy(TRIPS, directory.resolve("trips.parquet"));
    assertThat(run(code).lines())
        .isNotEmpty()
        .isEqualTo(query("SELECT concat_ws(' ', id, city, coalesce(tip, 0)) FROM '%s'", TRIPS));
  }

  private void writesTheRecords(String code) throws Exception {
    run(code);
    assertThat(
            query(
                "SELECT concat_ws(' ', id, epoch_ms(\"at\"), price) FROM '%s/*.parquet'",
                directory.resolve("sales")))
        .containsExactly("1 1772352000000 12.50");
  }

  private void partitionsTheTrips(String code) throws Exception {
    Files.copy(TRIPS, directory.resolve("trips.parquet"));
    run(code);
    String trips = "SELECT concat_ws(' ', id, city) FROM '%s' ORDER BY id";
    assertThat(query(trips, directory.resolve("by-city/city=*/*.parquet")))
        .isEqualTo(query(trips, TRIPS));
  }

  private void readsTheDearTrips(String code) throws Exception {
    Files.copy(TRIPS, directory.resolve("trips.parquet"));
    String batch = "VectorSchemaRoot batch = batches.getVectorSchemaRoot();";
    String output = run(swap(code, batch, batch + "System.out.print(batch.contentToTSVString());"));
    assertThat(output.lines().filter(line -> !line.equals("id\tfare")))
        .isNotEmpty()
        .containsExactlyElementsOf(
            query("SELECT id || chr(9) || fare FROM '%s' WHERE fare > 10 LIMIT 100", TRIPS));
  }

  private void filtersByANestedField(String code) throws Exception {
    query(
        """
        COPY (SELECT id, fare::DOUBLE AS fare, {'zone': zone} AS pickup FROM (VALUES
          (1, 11, 'SoHo'), (2, 10, 'SoHo'), (3, 11, 'JFK'), (4, 11, NULL), (5, 12, 'EWR'), (6, 13, '')
        ) trips(id, fare, zone)) TO '%s'
        """,
        directory.resolve("zones.parquet"));
    String output =
        run(
            """
            try (var source = NativeSource.open("native_parquet", Map.of("path", "zones.parquet"));
                var allocator = new RootAllocator();
                ArrowReader batches = (
            %s
                ).select("id").read(allocator)) {
              while (batches.loadNextBatch()) {
                System.out.print(batches.getVectorSchemaRoot().contentToTSVString());
              }
            }
            """
                .formatted(code));
    assertThat(output.lines()).containsExactly("id", "1", "6");
  }

  private void readsEachSplit(String code) throws Exception {
    assertThat(run(code).lines()).containsExactly("10 rows", "10 rows", "10 rows", "10 rows");
  }

  private void writesTheBatches(String code) throws Exception {
    run(
        """
        try (var source = NativeSource.open("rust_range", Map.of("end", "100"));
            var allocator = new RootAllocator();
            ArrowReader batches = source.scan().read(allocator)) {
          var schema = source.schema();
        %s
        }
        """
            .formatted(code));
    assertThat(Release.ids(directory.resolve("out"))).isEqualTo(ids(0, 100));
  }

  private void followsTheStream(String code) throws Exception {
    run(
        """
        try (var source = NativeSource.open("rust_range", Map.of("end", "100"));
            var sink = NativeSource.open("cpp_jsonl", Map.of("path", "out"));
            var allocator = new RootAllocator()) {
          var out = new java.io.File("out");
          var stop = Cancellation.when(() -> out.exists()
              && Arrays.stream(out.list()).anyMatch(name -> name.matches("part-.*jsonl")));
        %s
        }
        """
            .formatted(code));
    assertThat(Release.ids(directory.resolve("out"))).isEqualTo(ids(0, 100));
    Sources.follow(200, directory.resolve("out"), directory.resolve("checkpoint.json"));
    assertThat(Release.ids(directory.resolve("out"))).isEqualTo(ids(0, 200));
  }

  /** The Rust example serves the C++ page too, since Java cannot tell the two libraries apart. */
  private void printsTheSquares(String code) throws Exception {
    for (String build : List.of("squares/target/release", "squares/build")) {
      Files.createSymbolicLink(
          Files.createDirectories(directory.resolve(build))
              .resolve("libspark_datasource_squares.so"),
          Sources.RUST.resolve("examples/libsquares.so"));
    }
    assertThat(run(code).lines().filter(line -> !line.equals("square")).map(Long::valueOf))
        .containsExactlyElementsOf(LongStream.range(0, 2000).mapToObj(n -> n * n).toList());
  }

  /** A sample stands in for the reader's own source. */
  private void checksTheSource(String code) throws Exception {
    Files.copy(TRIPS, directory.resolve("trips.dat"));
    Path scratch = Files.createDirectory(directory.resolve("scratch"));
    Path library = Sources.RUST.resolve("libspark_datasource_native_parquet.so");
    run(
        "Path library = Path.of(\"%s\");%n%s"
            .formatted(library, swap(code, "\"trips\"", "\"native_parquet\"")),
        "new Program().conforms(Path.of(\"scratch\"));");
    assertThat(scratch).as("the destination of the write checks").isNotEmptyDirectory();
  }

  private void copiesInFlink(String code) throws Exception {
    Path out = directory.resolve("ids");
    run(
        """
        var env = StreamExecutionEnvironment.getExecutionEnvironment();
        %s
        env.execute();
        """
            .formatted(swap(code, "/data/ids", out.toString())));
    assertThat(Release.ids(out)).isEqualTo(ids(0, 1_000_000));
  }

  /** The page's way to another server keeps the snippet on loopback. */
  private void copiesOnS3(String code) throws Exception {
    S3Server s3 = S3Server.shared();
    String prefix = s3.newPrefix();
    s3.put(prefix + "/trips/a.parquet", TRIPS);
    String settings =
        Map.of(
                "s3.spi.force-path-style",
                "true",
                "s3.spi.endpoint-protocol",
                "http",
                "aws.region",
                S3Server.REGION,
                "aws.accessKeyId",
                S3Server.ACCESS_KEY,
                "aws.secretAccessKey",
                S3Server.SECRET_KEY,
                "aws.disableEc2Metadata",
                "true")
            .entrySet()
            .stream()
            .map(it -> "System.setProperty(\"%s\", \"%s\");".formatted(it.getKey(), it.getValue()))
            .collect(joining("\n"));
    String root = "s3x://" + s3.endpoint().getAuthority() + "/" + S3Server.BUCKET + "/" + prefix;
    String local = code.replace("s3://bucket", root);
    assertThat(local).doesNotContain("s3://");
    run(settings + local);
    List<String> written = s3.keys(prefix + "/dear-trips/");
    assertThat(written).hasSize(1);
    Path copy = Files.write(directory.resolve("dear.parquet"), s3.get(written.getFirst()));
    assertThat(query("SELECT id FROM '%s'", copy))
        .isNotEmpty()
        .isEqualTo(query("SELECT id FROM '%s' WHERE fare > 20", TRIPS));
  }

  private void readsAZip(String code) throws Exception {
    Path zip = directory.resolve("data.zip");
    try (var entries = FileSystems.newFileSystem(zip, Map.of("create", true))) {
      Files.copy(TRIPS, Files.createDirectory(entries.getPath("sales")).resolve("a.parquet"));
    }
    assertThat(run(code.replace("file:/data.zip", "file:" + zip))).contains("fare");
  }

  private void readsABuffer(String code) throws Exception {
    Files.copy(TRIPS, directory.resolve("trips.parquet"));
    assertThat(run(code)).contains("fare");
  }

  private void readsTheBuffers(String code) throws Exception {
    Files.copy(TRIPS, directory.resolve("2025.parquet"));
    Files.copy(TRIPS, directory.resolve("2026.parquet"));
    assertThat(run(code)).contains("fare", "year");
  }

  private static String swap(String code, String phrase, String replacement) {
    assertThat(code).containsOnlyOnce(phrase);
    return code.replace(phrase, replacement);
  }

  private String run(String statements) throws Exception {
    return run("", statements);
  }

  /** Returns what the program printed. Imports among the statements move to the top. */
  private String run(String members, String statements) throws Exception {
    Map<Boolean, String> isImport =
        statements
            .lines()
            .collect(partitioningBy(line -> line.startsWith("import "), joining("\n")));
    Path classes = Files.createDirectory(directory.resolve("classes"));
    Path source =
        Files.writeString(
            classes.resolve("Program.java"),
            program(isImport.get(true), members, isImport.get(false)));
    var errors = new StringWriter();
    var log = new PrintWriter(errors);
    int status =
        ToolProvider.findFirst("javac")
            .orElseThrow()
            .run(log, log, "--release", "17", "-proc:none", source.toString());
    assertThat(status).as("%s", errors).isZero();

    List<String> classPath = new ArrayList<>(ChildJvm.classPath());
    classPath.add(classes.toString());
    try (var loader = new URLClassLoader(new URL[] {classes.toUri().toURL()})) {
      return new ChildJvm()
          .withClassPath(classPath)
          .withFlag("-Djava.library.path=" + Sources.RUST + File.pathSeparator + Sources.CPP)
          .withFlag("-Dslf4j.provider=org.slf4j.simple.SimpleServiceProvider")
          .in(directory)
          .run(loader.loadClass("Program"), List.of());
    }
  }

  private static String program(String imports, String members, String statements) {
    return """
      import dev.nativesource.*;
      import dev.nativesource.check.*;
      import dev.nativesource.discovery.*;
      import dev.nativesource.flink.*;
      import dev.nativesource.flink.sink.*;
      import dev.nativesource.flink.source.*;
      import dev.nativesource.io.*;
      import dev.nativesource.scan.*;
      import dev.nativesource.schema.*;
      import dev.nativesource.stream.*;
      import dev.nativesource.write.*;
      import java.math.*;
      import java.nio.*;
      import java.nio.file.*;
      import java.time.*;
      import java.util.*;
      import java.util.stream.*;
      import org.apache.arrow.memory.*;
      import org.apache.arrow.vector.*;
      import org.apache.arrow.vector.ipc.*;
      import org.apache.flink.api.common.eventtime.*;
      import org.apache.flink.streaming.api.environment.*;
      import org.junit.jupiter.api.Test;
      import org.junit.jupiter.api.io.TempDir;
      import static dev.nativesource.predicate.Predicates.column;
      %s

      public class Program {
        %s

        public static void main(String[] arguments) throws Exception {
          %s
        }
      }
      """
        .formatted(imports, members, statements);
  }

  /** Has DuckDB run a statement on a file, and returns the first column of any result. */
  private static List<String> query(String sql, Path file) throws SQLException {
    List<String> values = new ArrayList<>();
    try (var connection = DriverManager.getConnection("jdbc:duckdb:");
        var statement = connection.createStatement()) {
      if (statement.execute(sql.replace("%s", file.toString()))) {
        for (var rows = statement.getResultSet(); rows.next(); ) {
          values.add(rows.getString(1));
        }
      }
    }
    return values;
  }
}
