package dev.nativesource.sources;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import com.google.protobuf.CodedOutputStream;
import dev.nativesource.NativeSource;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.discovery.Isolation;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.error.RequestException;
import dev.nativesource.error.SourceException;
import dev.nativesource.io.FileIO;
import dev.nativesource.io.FileStatus;
import dev.nativesource.io.InputFile;
import dev.nativesource.s3.S3Fault;
import dev.nativesource.s3.S3Request;
import dev.nativesource.scan.Partition;
import dev.nativesource.write.WriteMode;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The shipped sources on S3, in zips and in memory, from plain Java. */
class RemoteFilesTest {
  private static final String PROTOBUF = "native_protobuf";
  private static final List<String> SOURCES = List.of("native_parquet", "native_arrow", PROTOBUF);
  private static final String DESCRIPTOR = "test.desc";
  private static final String FILE = "a b%20é";
  private static final List<String> CITIES = List.of("a b", "c+d", "é");
  private static final int ROWS = 2000;
  private static final Discovery ISOLATED =
      Samples.DISCOVERY.withIsolation(Isolation.inWorker().withOneWorker());

  /** Holds the descriptor, and for each source a table with a file for each city. */
  @TempDir static Path local;

  @TempDir Path directory;
  @RegisterExtension final S3 s3 = new S3();

  record Sale(long id, String note) {}

  @BeforeAll
  static void writeTables() throws IOException {
    Files.copy(Samples.ROOT.resolve("sources/tests/target/test.desc"), local.resolve(DESCRIPTOR));
    for (String source : SOURCES) {
      for (int city = 0; city < CITIES.size(); city++) {
        Path file = file(source, city);
        Files.createDirectories(file.getParent());
        write(source, file, city * ROWS);
      }
    }
  }

  private static Path file(String source, int city) {
    String extension = source.replace("native_", ".");
    return local.resolve(source + "/city=" + CITIES.get(city) + "/" + FILE + extension);
  }

  private static void write(String source, Path file, int firstId) throws IOException {
    if (!source.equals(PROTOBUF)) {
      try (var sink = Samples.open(source, file)) {
        sink.write(Sale.class, sales(firstId), WriteMode.APPEND);
      }
      return;
    }
    try (OutputStream out = Files.newOutputStream(file)) {
      CodedOutputStream messages = CodedOutputStream.newInstance(out);
      for (int id = firstId; id < firstId + ROWS; id++) {
        messages.writeUInt32NoTag(CodedOutputStream.computeInt32Size(2, id));
        messages.writeInt32(2, id);
      }
      messages.flush();
    }
  }

  private static List<Sale> sales(int firstId) {
    return IntStream.range(firstId, firstId + ROWS).mapToObj(i -> new Sale(i, "n" + i)).toList();
  }

  static Stream<Arguments> reads() {
    List<Arguments> cases = new ArrayList<>();
    for (String source : SOURCES) {
      for (String store : List.of("s3", "zip", "path", "memory")) {
        cases.add(arguments(source, store, false));
        cases.add(arguments(source, store, true));
      }
    }
    return cases.stream();
  }

  @ParameterizedTest
  @MethodSource("reads")
  void aTableHasTheRowsOfALocalOne(String source, String store, boolean isolated) throws Exception {
    try (FileSystem jimfs = Jimfs.newFileSystem(Configuration.unix())) {
      FileIO io = FileIO.standard();
      String root;
      switch (store) {
        case "s3" -> {
          s3.server().put(s3.key("all"), local);
          root = s3.location("all");
        }
        case "zip" -> {
          Path zip = directory.resolve("all tables.zip");
          try (FileSystem entries = FileSystems.newFileSystem(zip, Map.of("create", true))) {
            copyTo(entries.getPath("/"));
          }
          root = "jar:" + zip.toUri() + "!";
        }
        case "path" -> {
          io = FileIO.of(copyTo(jimfs.getPath("/all")));
          root = FileIO.PATH_ROOT;
        }
        default -> {
          io = FileIO.of(contents());
          root = FileIO.MEMORY_ROOT;
        }
      }
      Discovery discovery = discovery(isolated).withFileIO(io);
      assertThat(rows(source, options(source, root + "/" + source, root), discovery))
          .hasSize(CITIES.size() * ROWS)
          .isEqualTo(localRows(source, local.resolve(source)));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"native_parquet", "native_arrow", PROTOBUF})
  void opensACallersPathOrBuffer(String name) throws IOException {
    Map<String, String> options = options(name, "", local.toString());
    options.remove("path");
    ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(file(name, 0)));
    try (var source = NativeSource.open(name, bytes, options)) {
      assertThat(Samples.rows(source.scan())).isEqualTo(localRows(name, file(name, 0)));
    }
    try (var zip = FileSystems.newFileSystem(directory.resolve("a.zip"), Map.of("create", true))) {
      for (Path root : List.of(local, copyTo(zip.getPath("/")))) {
        try (var source = NativeSource.open(name, root.resolve(name), options)) {
          assertThat(Samples.rows(source.scan())).isEqualTo(localRows(name, local.resolve(name)));
        }
      }
    }
  }

  @Test
  void aSourceWithoutHostFilesRefusesABuffer() {
    assertThatThrownBy(
            () -> NativeSource.open("rust_range", ByteBuffer.allocate(1), Map.of("end", "1")))
        .isInstanceOf(RequestException.class)
        .hasMessageContaining("only local files");
  }

  static Stream<Arguments> failures() {
    List<Arguments> cases = new ArrayList<>();
    for (String source : SOURCES) {
      for (String failure : List.of("refused", "short", "stalled", "changed")) {
        cases.add(arguments(source, failure, false, false));
        cases.add(arguments(source, failure, true, false));
        cases.add(arguments(source, failure, true, true));
      }
    }
    return cases.stream();
  }

  @ParameterizedTest(name = "{0}: {1}, after planning: {2}, isolated: {3}")
  @MethodSource("failures")
  void aFailedReadNamesTheFileAndIsNeverSkipped(
      String name, String failure, boolean afterPlanning, boolean isolated) throws IOException {
    s3.server().put(s3.key(FILE), file(name, 0));
    Map<String, String> options = options(name, s3.location(FILE), local.toString());
    // native_arrow has no such option.
    if (!name.equals("native_arrow")) {
      options.put("ignoreCorruptFiles", "true");
    }
    FileIO io = failure.equals("stalled") ? new Impatient(FileIO.standard()) : FileIO.standard();
    assertThatThrownBy(
            () -> {
              if (!afterPlanning) {
                spoil(failure, file(name, 1));
              }
              try (var source =
                  NativeSource.open(name, options, discovery(isolated).withFileIO(io))) {
                List<Partition> partitions = source.scan().partitions();
                if (afterPlanning) {
                  spoil(failure, file(name, 1));
                }
                for (Partition partition : partitions) {
                  drain(partition);
                }
              }
            })
        .hasMessageContaining(s3.location(FILE))
        .hasMessageContaining(
            switch (failure) {
              case "refused" -> "Refused by the proxy";
              case "short" -> "cannot read";
              default -> "has " + failure;
            })
        .hasCauseInstanceOf(IOException.class)
        .isInstanceOfSatisfying(
            SourceException.class,
            thrown -> assertThat(thrown.code()).isEqualTo(ErrorCode.FILE_ACCESS_FAILED));
  }

  private void spoil(String failure, Path replacement) {
    switch (failure) {
      case "refused" -> s3.proxy().spoil(S3Request::isRead, new S3Fault.Refuse(403));
      case "short" -> s3.proxy().spoil(S3Request::isRead, new S3Fault.Cut(100));
      case "stalled" -> s3.proxy().spoil(S3Request::isRead, new S3Fault.Stall(100));
      default ->
          s3.proxy()
              .beforeEach(S3Request::isRead, () -> s3.server().put(s3.key(FILE), replacement));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "native_parquet, false",
    "native_parquet, true",
    "native_arrow, false",
    "native_arrow, true"
  })
  void aWriteToS3ReadsBackAndAFailedOnePublishesNothing(String name, boolean isolated) {
    Map<String, String> options = Map.of("path", s3.location("a table"));
    try (var sink = NativeSource.open(name, options, discovery(isolated))) {
      sink.write(Sale.class, sales(0), WriteMode.APPEND);
      List<String> written = s3.server().keys(s3.key(""));
      s3.proxy().spoil(S3Request::isUpload, new S3Fault.Refuse(403));
      assertThatThrownBy(() -> sink.write(Sale.class, sales(ROWS), WriteMode.APPEND))
          .isInstanceOf(SourceException.class)
          .hasMessageContaining(s3.location("a table"));
      assertThat(s3.server().keys(s3.key(""))).isEqualTo(written);
    }
    try (var source = NativeSource.open(name, options, discovery(isolated));
        Stream<Sale> read = source.scan().records(Sale.class)) {
      assertThat(read).isEqualTo(sales(0));
    }
  }

  @Test
  void writesToACallersPath() throws IOException {
    try (FileSystem jimfs = Jimfs.newFileSystem(Configuration.unix())) {
      Path table = jimfs.getPath("sales");
      try (var sink = NativeSource.open("native_parquet", table, Map.of())) {
        sink.write(Sale.class, sales(0), WriteMode.APPEND);
      }
      assertThat(table).isNotEmptyDirectory();
      try (var source = NativeSource.open("native_parquet", table, Map.of());
          Stream<Sale> read = source.scan().records(Sale.class)) {
        assertThat(read).isEqualTo(sales(0));
      }
    }
  }

  private static Discovery discovery(boolean isolated) {
    return isolated ? ISOLATED : Samples.DISCOVERY;
  }

  private static Map<String, String> options(
      String source, String path, String descriptorDirectory) {
    var options = new HashMap<>(Map.of("path", path));
    if (source.equals(PROTOBUF)) {
      options.put("descriptor", descriptorDirectory + "/" + DESCRIPTOR);
      options.putAll(Map.of("message", "test.Scalars", "framing", "delimited"));
    }
    return options;
  }

  private static List<List<Object>> localRows(String source, Path path) throws IOException {
    return rows(source, options(source, path.toString(), local.toString()), Samples.DISCOVERY);
  }

  private static List<List<Object>> rows(
      String name, Map<String, String> options, Discovery discovery) throws IOException {
    try (var source = NativeSource.open(name, options, discovery)) {
      return Samples.rows(source.scan());
    }
  }

  private static void drain(Partition partition) throws IOException {
    try (var allocator = new RootAllocator();
        ArrowReader reader = partition.open(allocator)) {
      while (reader.loadNextBatch()) {
        assertThat(reader.getVectorSchemaRoot().getRowCount()).isPositive();
      }
    }
  }

  private static Map<String, ByteBuffer> contents() throws IOException {
    Map<String, ByteBuffer> contents = new HashMap<>();
    try (Stream<Path> tree = Files.walk(local)) {
      for (Path file : tree.filter(Files::isRegularFile).toList()) {
        contents.put(local.relativize(file).toString(), ByteBuffer.wrap(Files.readAllBytes(file)));
      }
    }
    return contents;
  }

  private static Path copyTo(Path root) throws IOException {
    for (String name : contents().keySet()) {
      Files.createDirectories(root.resolve(name).getParent());
      Files.copy(local.resolve(name), root.resolve(name));
    }
    return root;
  }

  private record Impatient(FileIO files) implements FileIO {
    @Override
    public Optional<FileStatus> status(String location) throws IOException {
      return files.status(location);
    }

    @Override
    public List<FileStatus> list(String directory, boolean recursive) throws IOException {
      return files.list(directory, recursive);
    }

    @Override
    public InputFile open(FileStatus file) throws IOException {
      return files.open(file);
    }

    @Override
    public Duration stallTimeout() {
      return Duration.ofMillis(500);
    }
  }
}
