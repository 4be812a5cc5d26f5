package dev.nativesource.sources;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.protobuf.functions.from_protobuf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.Any;
import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorSet;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import dev.nativesource.NativeSource;
import dev.nativesource.discovery.PackageWriter;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.file.FileReaderFactory;
import dev.nativesource.scan.Partition;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Compares native_protobuf with Spark's from_protobuf. */
class NativeProtobufTest {
  private static final String NAME = "native_protobuf";
  private static final Path DESCRIPTOR = Samples.ROOT.resolve("sources/tests/target/test.desc");
  private static final int RECORDS = Integer.getInteger("protobuf.records", 150);
  private static final List<String> FLAGS =
      List.of(
          "enums.as.ints",
          "emit.default.values",
          "convert.any.fields.to.json",
          "upcast.unsigned.ints",
          "unwrap.primitive.wrapper.types",
          "retain.empty.message.types");
  private static final Map<String, Descriptor> MESSAGES = new TreeMap<>();
  private static final ObjectMapper LAST_KEY_WINS = new ObjectMapper();
  private static final ObjectMapper EACH_KEY_ONCE =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_READING_DUP_TREE_KEY);

  private static byte[] descriptor;

  @TempDir Path directory;

  @BeforeAll
  static void readDescriptor() throws Exception {
    descriptor = Files.readAllBytes(DESCRIPTOR);
    Map<String, FileDescriptor> files = new HashMap<>();
    for (FileDescriptorProto proto : FileDescriptorSet.parseFrom(descriptor).getFileList()) {
      var imports =
          proto.getDependencyList().stream().map(files::get).toArray(FileDescriptor[]::new);
      FileDescriptor file = FileDescriptor.buildFrom(proto, imports);
      files.put(file.getName(), file);
      file.getMessageTypes().forEach(message -> MESSAGES.put(message.getName(), message));
    }
  }

  /** Each message with no flag, with each alone, and with all. */
  static Stream<Arguments> messagesAndFlags() {
    List<List<String>> choices = new ArrayList<>(List.of(List.of(), FLAGS));
    FLAGS.forEach(flag -> choices.add(List.of(flag)));
    return Stream.of(
            "Scalars",
            "Collections",
            "Choice",
            "WellKnown",
            "Envelope",
            "Tree",
            "Nested",
            "Defaults",
            "Legacy",
            "Modern")
        .flatMap(message -> choices.stream().map(flags -> Arguments.of(message, flags)));
  }

  @ParameterizedTest
  @MethodSource("messagesAndFlags")
  void randomMessagesReadAsInSpark(String message, List<String> flags) throws IOException {
    var random = new Random(Objects.hash(message, flags));
    Map<String, String> options = new HashMap<>();
    FLAGS.forEach(flag -> options.put(flag, String.valueOf(flags.contains(flag))));
    options.put("mode", "PERMISSIVE");
    options.put("recursive.fields.max.depth", "" + (1 + random.nextInt(2)));
    var generator = new RandomMessages(random.nextLong(), List.copyOf(MESSAGES.values()));
    List<byte[]> records =
        Stream.generate(() -> generator.next(MESSAGES.get(message))).limit(RECORDS).toList();
    var spark = new FromProtobuf(descriptor, message, options);
    List<InternalRow> parsed = records.stream().map(spark::parse).toList();
    assertThat(parsed.stream().filter(Objects::nonNull).count())
        .as("good records")
        .isBetween(RECORDS / 5L, RECORDS - 1L);

    Path file = write(records);
    try (NativeSource source = open(message, file, options)) {
      assertThat(source.schema()).isEqualTo(spark.schema());
      compare(Samples.rows(source.scan()), spark, parsed, source.schema().columns(), records);
      // A row is null or not whichever of its fields are read.
      for (int round = 0; round < 2; round++) {
        List<Column> wanted = prune(source.schema().columns(), random);
        FileReaderFactory factory =
            source.fileFormat().readerFactory(new SourceSchema(wanted), List.of());
        compare(
            Samples.rows(factory.partition(file, 0, Files.size(file))),
            spark,
            parsed,
            wanted,
            records);
      }
    }
  }

  @Test
  void nestingIsLimitedAsInSpark() throws IOException {
    List<byte[]> records = new ArrayList<>(List.of(new byte[0]));
    for (int depth = 0; depth < 103; depth++) {
      records.add(field(2, records.getLast()));
    }
    assertThat(goodRecords("Tree", records, "recursive.fields.max.depth", "2")).isEqualTo(101);

    ByteString any = ByteString.EMPTY;
    records.clear();
    for (int depth = 0; depth < 103; depth++) {
      records.add(field(2, any.toByteArray()));
      any =
          Any.newBuilder().setTypeUrl("x/google.protobuf.Any").setValue(any).build().toByteString();
    }
    assertThat(goodRecords("Envelope", records, "convert.any.fields.to.json", "true"))
        .isEqualTo(101);
  }

  @Test
  void aBadRecordFailsByDefaultWithItsFileAndPosition() throws IOException {
    byte[] bad = field(14, new byte[] {-1});
    Path file = write(List.of(new byte[] {8, 1}, bad));
    assertThatThrownBy(() -> new FromProtobuf(descriptor, "Scalars", Map.of()).parse(bad))
        .hasMessageContaining("MALFORMED_PROTOBUF_MESSAGE");
    try (NativeSource source = open("Scalars", file, Map.of())) {
      assertThatThrownBy(() -> Samples.rows(source.scan().select("flag")))
          .isInstanceOf(NativeSourceException.class)
          .hasMessageContaining(
              file
                  + ": the record at byte 3 is bad: field test.Scalars.optional_text: a string is not UTF-8");
    }
  }

  @Test
  void aPartitionCarriesItsDescriptor() throws IOException {
    Path copy = Files.write(directory.resolve("copy.desc"), descriptor);
    Path file = write(List.of(new byte[] {16, 7}));
    byte[] shipped;
    try (NativeSource source = open("Scalars", file, Map.of("descriptor", copy.toString()))) {
      shipped = source.scan().select("int32").partitions().getFirst().toBytes();
    }
    Files.delete(copy);
    assertThat(Samples.rows(Partition.fromBytes(shipped))).containsExactly(List.of(7L));
  }

  @Test
  void queriesGiveTheSameRowsOnBothRoutes() throws IOException {
    Path packaged = directory.resolve("protobuf.sparkpkg");
    Path library =
        Samples.ROOT
            .resolve("build/cargo/release")
            .resolve(System.mapLibraryName("spark_datasource_" + NAME));
    new PackageWriter(List.of(NAME))
        .addFileFormat(NAME)
        .add(PackageWriter.currentPlatform(), library)
        .write(packaged);
    var generator = new RandomMessages(1, List.of());
    List<byte[]> records =
        Stream.generate(() -> generator.next(MESSAGES.get("Nested"))).limit(RECORDS).toList();
    String file = write(records).toString();
    Map<String, String> options = asInSpark("enums.as.ints", "false");
    try (SparkSession spark =
        SparkSession.builder()
            .master("local[1]")
            .config("spark.ui.enabled", false)
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.sql.dataSource.native.paths", packaged.toString())
            .getOrCreate()) {
      Dataset<Row> expected =
          spark
              .createDataset(records, Encoders.BINARY())
              .select(from_protobuf(col("value"), "Nested", descriptor, options).as("message"))
              .select("message.*");
      for (DataFrameReader reader :
          List.of(
              spark.read().format(NAME), spark.read().format("native").option("source", NAME))) {
        Dataset<Row> actual =
            reader
                .options(options)
                .option("descriptor", DESCRIPTOR.toString())
                .option("message", "Nested")
                .load(file);
        assertThat(trees(json(actual, "*"), EACH_KEY_ONCE))
            .isEqualTo(trees(json(expected, "*"), LAST_KEY_WINS));
        String some = "scalars.text, choices.pair.texts AS texts, well_known.time";
        assertThat(json(actual, some)).isEqualTo(json(expected, some));
        assertThat(actual.count()).isEqualTo(RECORDS);
      }

      // Spark would skip every file that is refused for its framing.
      spark.conf().set("spark.sql.files.ignoreCorruptFiles", true);
      DataFrameReader tolerant =
          spark
              .read()
              .format(NAME)
              .option("descriptor", DESCRIPTOR.toString())
              .option("message", "Scalars");
      String damaged = write(List.of(new byte[] {16, 7}, new byte[] {16})).toString();
      assertThatThrownBy(() -> tolerant.load(damaged).collectAsList())
          .hasMessageContaining("with 'ignoreCorruptFiles', set the option 'framing'");
      assertThat(json(tolerant.option("framing", "delimited").load(damaged), "int32"))
          .containsExactly("{\"int32\":7}");
    }
  }

  private static List<String> json(Dataset<Row> rows, String columns) {
    return rows.selectExpr("to_json(struct(" + columns + "))")
        .as(Encoders.STRING())
        .collectAsList();
  }

  private static List<JsonNode> trees(List<String> rows, ObjectMapper mapper) throws IOException {
    List<JsonNode> trees = new ArrayList<>();
    for (String row : rows) {
      trees.add(mapper.readTree(row));
    }
    return trees;
  }

  /** Returns permissive options with Spark's defaults, and one more. */
  private static Map<String, String> asInSpark(String option, String value) {
    Map<String, String> options = new HashMap<>(Map.of("mode", "PERMISSIVE"));
    FLAGS.forEach(flag -> options.put(flag, "false"));
    options.put(option, value);
    return options;
  }

  /** Compares the rows, and returns how many records were good. */
  private long goodRecords(String message, List<byte[]> records, String option, String value)
      throws IOException {
    Map<String, String> options = asInSpark(option, value);
    var spark = new FromProtobuf(descriptor, message, options);
    List<InternalRow> parsed = records.stream().map(spark::parse).toList();
    try (NativeSource source = open(message, write(records), options)) {
      compare(Samples.rows(source.scan()), spark, parsed, source.schema().columns(), records);
    }
    return parsed.stream().filter(Objects::nonNull).count();
  }

  private static void compare(
      List<List<Object>> actual,
      FromProtobuf spark,
      List<InternalRow> parsed,
      List<Column> columns,
      List<byte[]> records) {
    assertThat(actual).hasSameSizeAs(records);
    for (int row = 0; row < actual.size(); row++) {
      byte[] record = records.get(row);
      assertThat(actual.get(row))
          .as(() -> HexFormat.of().formatHex(record) + " as " + columns)
          .isEqualTo(spark.select(parsed.get(row), columns));
    }
  }

  /** Keeps at least one column of each struct, in a new order. */
  private static List<Column> prune(List<Column> columns, Random random) {
    List<Column> shuffled = new ArrayList<>(columns);
    Collections.shuffle(shuffled, random);
    return shuffled.stream()
        .limit(1 + random.nextInt(columns.size()))
        .map(column -> new Column(column.name(), prune(column.type(), random), column.nullable()))
        .toList();
  }

  private static ColumnType prune(ColumnType type, Random random) {
    return switch (type) {
      case ColumnType.Struct struct -> new ColumnType.Struct(prune(struct.fields(), random));
      case ColumnType.Array array -> new ColumnType.Array(prune(array.element(), random), false);
      case ColumnType.Map map -> new ColumnType.Map(map.key(), prune(map.value(), random), false);
      default -> type;
    };
  }

  private static NativeSource open(String message, Path file, Map<String, String> more) {
    Map<String, String> options = new HashMap<>(more);
    options.putIfAbsent("descriptor", DESCRIPTOR.toString());
    options.put("times.as.nanos", "false");
    options.putAll(Map.of("message", message, "path", file.toString(), "framing", "delimited"));
    return NativeSource.open(NAME, options, Samples.DISCOVERY);
  }

  private Path write(List<byte[]> records) throws IOException {
    Path file = directory.resolve("records.pb");
    try (OutputStream stream = Files.newOutputStream(file)) {
      CodedOutputStream out = CodedOutputStream.newInstance(stream);
      for (byte[] record : records) {
        out.writeByteArrayNoTag(record);
      }
      out.flush();
    }
    return file;
  }

  private static byte[] field(int number, byte[] content) throws IOException {
    byte[] bytes = new byte[CodedOutputStream.computeByteArraySize(number, content)];
    CodedOutputStream.newInstance(bytes).writeByteArray(number, content);
    return bytes;
  }
}
