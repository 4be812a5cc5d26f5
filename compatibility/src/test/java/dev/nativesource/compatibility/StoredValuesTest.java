package dev.nativesource.compatibility;

import static dev.nativesource.predicate.Predicates.column;
import static dev.nativesource.predicate.Predicates.not;
import static dev.nativesource.testlibrary.Rows.listOf;
import static dev.nativesource.write.WriteMode.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.NativeSource;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.file.FileReaderFactory;
import dev.nativesource.file.FileWriterFactory;
import dev.nativesource.flink.NativeTable;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.predicate.PredicateJson;
import dev.nativesource.scan.Partition;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.stream.Offset;
import dev.nativesource.testlibrary.Rows;
import dev.nativesource.write.CommitMessage;
import dev.nativesource.write.Epoch;
import dev.nativesource.write.TaskWriterFactory;
import dev.nativesource.write.Writer;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A release's packages, and the values that it made with the library in them. */
class StoredValuesTest extends ReleaseTest {
  static final Offset OFFSET = new Offset("{\"next\":7}");
  static final Predicate PREDICATE =
      column("price")
          .lessThan(new BigDecimal("9.50"))
          .or(not(column("shipment", "day").in(LocalDate.of(2026, 1, 1), null)));
  static final SourceSchema SCHEMA =
      SourceSchema.of(
          Column.required("price", new ColumnType.Decimal(10, 2)),
          Column.optional("tags", new ColumnType.Array(new ColumnType.Text("UNICODE"), false)),
          Column.optional("terms", new ColumnType.YearMonthInterval(0, 1)),
          Column.optional(
              "waits",
              new ColumnType.Map(ColumnType.STRING, new ColumnType.DayTimeInterval(1, 3), true)),
          Column.optional(
              "shipment", new ColumnType.Struct(List.of(Column.optional("day", ColumnType.DATE)))));

  @AutoClose private final RootAllocator allocator = new RootAllocator();
  private NativeTable rows;

  @BeforeEach
  void describeRows() {
    rows = Sources.lines(release, "packages/rows");
  }

  @ParameterizedTest
  @ValueSource(strings = {"sparkpkg", "jar"})
  void aPackageIsFoundByItsPath(String extension) {
    assertReadsTheRows(Discovery.standard().withPackages(List.of(release.packageFile(extension))));
  }

  @Test
  void aJarIsFoundOnTheClassPath() throws IOException {
    URL[] jar = {release.packageFile("jar").toUri().toURL()};
    try (var loader = new URLClassLoader(jar)) {
      assertReadsTheRows(Discovery.standard().withClassLoaders(List.of(loader)));
    }
  }

  private void assertReadsTheRows(Discovery discovery) {
    try (NativeSource source = NativeSource.open(rows.source(), rows.options(), discovery)) {
      assertThat(Rows.firstColumn(source.scan().read(allocator))).isEqualTo(Sources.ids(0, 12));
    }
  }

  @ParameterizedTest
  @EnumSource
  void aPartitionKeepsItsColumnsFiltersAndLimit(Form form) throws Exception {
    List<List<Object>> found = new ArrayList<>();
    for (int index = 0; index < 4; index++) {
      Partition partition = load("partition-" + index, form, Partition::fromBytes);
      assertThat(partition.index()).isEqualTo(index);
      found.addAll(Rows.drain(Partition.fromBytes(partition.toBytes()).open(allocator)));
    }
    assertThat(found)
        .isEqualTo(Stream.of(1, 2, 3, 5, 6, 7, 9, 10).map(id -> listOf("row" + id, id)).toList());
  }

  @ParameterizedTest
  @EnumSource
  void aTaskWriterFactoryWritesItsEpoch(Form form) throws Exception {
    TaskWriterFactory factory = load("task-writer-factory", form, TaskWriterFactory::fromBytes);
    assertCommitsTheRows(Sources.finish(factory.open(0), rows));
  }

  @ParameterizedTest
  @EnumSource
  void aCommitMessageIsCommitted(Form form) throws Exception {
    assertCommitsTheRows(load("commit-message", form, CommitMessage::fromBytes));
  }

  private void assertCommitsTheRows(CommitMessage message) {
    assertThat(message.rowCount()).isEqualTo(12);
    try (NativeSource sink = Sources.lines(release, "values/out").open();
        Writer writer = sink.writer(sink.schema(), APPEND, new Epoch("query", 7))) {
      writer.commit(List.of(message));
    }
    assertThat(release.resolve("values/out/rows"))
        .hasSameBinaryContentAs(release.resolve("packages/rows"));
  }

  @ParameterizedTest
  @EnumSource
  void aFileReaderFactoryReadsARange(Form form) throws Exception {
    FileReaderFactory factory = load("file-reader-factory", form, FileReaderFactory::fromBytes);
    // Each of these lines has 11 bytes.
    Partition range = factory.partition(release.resolve("packages/rows"), 22, 33);
    assertThat(Rows.drain(range.open(allocator))).containsExactly(listOf(2), listOf(3), listOf(4));
  }

  @ParameterizedTest
  @EnumSource
  void aFileWriterFactoryWritesAFile(Form form) throws Exception {
    FileWriterFactory factory = load("file-writer-factory", form, FileWriterFactory::fromBytes);
    Path file = release.resolve("values/written");
    Sources.finish(factory.open(file), rows);
    assertThat(file).hasSameBinaryContentAs(release.resolve("packages/rows"));
  }

  @Test
  void aSchemaAnOffsetAndAPredicateAreUnchanged() throws Exception {
    assertThat(deserialize("schema")).isEqualTo(SCHEMA);
    assertThat(deserialize("offset")).isEqualTo(OFFSET);
    String json = Files.readString(release.resolve("values/predicate.json"));
    assertThat(PredicateJson.decode(json).bind(SCHEMA)).isEqualTo(PREDICATE.bind(SCHEMA));
  }

  private <T> T load(String name, Form form, Function<byte[], T> fromBytes) throws Exception {
    return form.load(release.resolve("values/" + name), fromBytes);
  }

  private Object deserialize(String name) throws Exception {
    return Form.deserialize(release.resolve("values/" + name));
  }
}
