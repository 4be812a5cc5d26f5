package dev.nativesource.compatibility;

import static dev.nativesource.compatibility.Sources.range;
import static dev.nativesource.predicate.Predicates.column;
import static dev.nativesource.predicate.Predicates.not;
import static dev.nativesource.testlibrary.RawArrays.longs;
import static dev.nativesource.testlibrary.RawArrays.struct;
import static dev.nativesource.write.WriteMode.APPEND;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.NativeSource;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.discovery.PackageWriter;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.flink.NativeTable;
import dev.nativesource.internal.wire.Extensions.Extension;
import dev.nativesource.predicate.PredicateJson;
import dev.nativesource.scan.Partition;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.testlibrary.Commands;
import dev.nativesource.testlibrary.Release;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.testlibrary.TestLibrary;
import dev.nativesource.write.CommitMessage;
import dev.nativesource.write.Epoch;
import dev.nativesource.write.Writer;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.table.data.RowData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Makes a release's fixtures with the code of this checkout, for {@code compatibility/record}. */
@Timeout(180)
class StateRecorder {
  private static final Map<String, String> NO_CHECKPOINT_SOON =
      Map.of("execution.checkpointing.interval", "1 d", "execution.checkpointing.min-pause", "1 d");
  private static final CountDownLatch IN_SECOND_SPLIT = new CountDownLatch(1);

  private Release release;

  @Test
  void record() throws Exception {
    String version = Release.versionToRecord();
    Snippet.write(Snippet.ofTheDocs(), Release.directory(version).resolve(Snippet.RECORDED));
    try (Release opened = Release.restore(version)) {
      release = opened;
      record("packages", this::packages);
      record("values", this::values);
      record("extended", this::extended);
      record("jsonl", this::jsonl);
      record("parquet", this::parquet);
      record("follower", this::follower);
      record("flink-scan", this::flinkScan);
      record("flink-stream", this::flinkStream);
    }
  }

  private interface Fixture {
    void make(Path directory) throws Exception;
  }

  private void record(String name, Fixture fixture) throws Exception {
    fixture.make(Files.createDirectory(release.resolve(name)));
    release.keep(name);
  }

  /** A partition needs the very build that planned it. Only the C library is small enough. */
  private void packages(Path directory) throws IOException {
    Path library = release.resolve(TestLibrary.FILE_NAME);
    TestLibrary.compileWith(library, List.of("-Os", "-s", "-DNDEBUG"));
    var writer =
        new PackageWriter(List.of(release.source("lines"), release.source("line_files")))
            .addFileFormat(release.source("line_files"))
            .add(PackageWriter.currentPlatform(), library);
    writer.write(release.packageFile("sparkpkg"));
    writer.write(release.packageFile("jar"));
    Files.writeString(
        directory.resolve("rows"),
        IntStream.range(0, 12).mapToObj(id -> id + " 0.5 row" + id + "\n").collect(joining()));
  }

  private void values(Path directory) throws IOException {
    try (NativeSource source = Sources.lines(release, "packages/rows").open();
        NativeSource sink = Sources.lines(release, "values/out").open();
        Writer writer = sink.writer(source.schema(), APPEND, new Epoch("query", 7))) {
      // The library applies the first predicate, and the host the second.
      List<Partition> partitions =
          source
              .scan()
              .where(column("id").greaterThan(0L).and(not(column("s").endsWith("4"))))
              .select("s", "id")
              .limit(2)
              .partitions();
      for (Partition partition : partitions) {
        store(directory, "partition-" + partition.index(), partition, partition.toBytes());
      }
      var tasks = writer.taskFactory();
      store(directory, "task-writer-factory", tasks, tasks.toBytes());
      CommitMessage message =
          Sources.finish(tasks.open(0), Sources.lines(release, "packages/rows"));
      store(directory, "commit-message", message, message.toBytes());
      var idOnly = SourceSchema.of(source.schema().columns().getFirst());
      var readers = source.fileFormat().readerFactory(idOnly, List.of());
      store(directory, "file-reader-factory", readers, readers.toBytes());
      var writers = source.fileFormat().writerFactory(source.schema());
      store(directory, "file-writer-factory", writers, writers.toBytes());
    }
    serialize(directory.resolve("schema.ser"), StoredValuesTest.SCHEMA);
    serialize(directory.resolve("offset.ser"), StoredValuesTest.OFFSET);
    Files.writeString(
        directory.resolve("predicate.json"), PredicateJson.encode(StoredValuesTest.PREDICATE));
  }

  /**
   * The values of a source with a secret. Its readers take runtime filters, and prune no fields.
   */
  private void extended(Path directory) throws IOException {
    var place =
        new ColumnType.Struct(
            List.of(Column.optional("x", ColumnType.LONG), Column.optional("y", ColumnType.LONG)));
    var script =
        new Script()
            .declares(Column.optional("place", place))
            .sends(struct(struct(longs(1, 2).named("x"), longs(3, 4).named("y")).named("place")));
    try (NativeSource source = openWithSecret(script.options())) {
      Partition partition =
          source.scan().selectFields(column("place", "y")).partitions().getFirst();
      store(directory, "partition", partition, partition.toBytes());
    }
    try (NativeSource sink = openWithSecret(Sources.lines(release, "extended/out").options());
        Writer writer = sink.writer(sink.schema(), APPEND)) {
      var tasks = writer.taskFactory();
      store(directory, "task-writer-factory", tasks, tasks.toBytes());
      var readers =
          sink.fileFormat()
              .readerFactory(SourceSchema.of(sink.schema().columns().getFirst()), List.of());
      store(directory, "file-reader-factory", readers, readers.toBytes());
      var writers = sink.fileFormat().writerFactory(sink.schema());
      store(directory, "file-writer-factory", writers, writers.toBytes());
    }
  }

  private NativeSource openWithSecret(Map<String, String> options) {
    Map<String, String> all = new HashMap<>(options);
    all.putAll(StoredExtensionsTest.SECRETS);
    all.put("on.open_source", Commands.replySecretPassword(Extension.EXTENSION_RUNTIME_FILTERS));
    all.put("extensions", "1 " + Extension.EXTENSION_RUNTIME_FILTERS_VALUE);
    return NativeSource.open(
        release.source("lines"),
        all,
        Discovery.standard().withPackages(List.of(release.packageFile("sparkpkg"))));
  }

  private static void store(Path directory, String name, Serializable value, byte[] bytes)
      throws IOException {
    Files.write(directory.resolve(name + ".bin"), bytes);
    serialize(directory.resolve(name + ".ser"), value);
  }

  private static void serialize(Path file, Serializable value) throws IOException {
    try (var out = new ObjectOutputStream(Files.newOutputStream(file))) {
      out.writeObject(value);
    }
  }

  /** A batch write and epoch 7 are committed. Another batch write and epoch 8 are staged. */
  private void jsonl(Path directory) throws IOException {
    try (NativeSource sink = Sources.jsonl(directory.resolve("out")).open()) {
      SourceSchema schema = StoredWritesTest.IDS;
      try (Writer writer = sink.writer(schema, APPEND)) {
        writer.commit(List.of(stage(writer, range(0, 10), directory.resolve("committed.bin"))));
      }
      try (Writer writer = sink.writer(schema, APPEND, new Epoch("query", 7))) {
        writer.commit(List.of(stage(writer, range(10, 20), directory.resolve("epoch-7.bin"))));
      }
      leaveStaged(
          sink.writer(schema, APPEND, new Epoch("query", 8)),
          range(20, 30),
          directory.resolve("epoch-8.bin"));
      leaveStaged(sink.writer(schema, APPEND), range(30, 40), directory.resolve("staged.bin"));
    }
  }

  /** A file and a directory, each with a committed write and a staged append. */
  private void parquet(Path directory) throws IOException {
    for (String name : StoredWritesTest.PARQUET_PATHS) {
      NativeTable table = Sources.parquet(directory.resolve(name));
      Sources.copy(range(0, 10), table, APPEND);
      try (NativeSource sink = table.open()) {
        leaveStaged(
            sink.writer(StoredWritesTest.IDS, APPEND),
            range(10, 20),
            directory.resolve(name + ".bin"));
      }
    }
  }

  private static CommitMessage stage(Writer writer, NativeTable rows, Path messageFile)
      throws IOException {
    CommitMessage message = Sources.finish(writer.taskFactory().open(0), rows);
    Files.write(messageFile, message.toBytes());
    return message;
  }

  private static void leaveStaged(Writer writer, NativeTable rows, Path messageFile)
      throws IOException {
    stage(writer, rows, messageFile);
    writer.detach();
  }

  /** Followers that have copied 100 ids, and then stopped at three points of the next epoch. */
  private void follower(Path directory) throws IOException {
    for (String state : List.of("idle", "pending", "pending-committed")) {
      Path out = directory.resolve(state + "/out");
      Path checkpoint = directory.resolve(state + "/checkpoint.json");
      Sources.follow(100, out, checkpoint);
      if (!state.equals("idle")) {
        // A sink that cannot be written stops the follower once it has chosen the range.
        Path noDirectory = release.resolve("packages/rows");
        assertThatThrownBy(() -> Sources.follow(200, noDirectory, checkpoint))
            .isInstanceOf(NativeSourceException.class);
      }
      if (state.equals("pending-committed")) {
        byte[] pending = Files.readAllBytes(checkpoint);
        Sources.follow(200, out, checkpoint);
        Files.write(checkpoint, pending);
      }
    }
  }

  /** The reader is within a split, the enumerator has more, and the rows so far are pending. */
  private void flinkScan(Path directory) throws Exception {
    JobClient job = FlinkJobs.scan(release, NO_CHECKPOINT_SOON, StateRecorder::holdInSecondSplit);
    FlinkJobs.await(job, () -> IN_SECOND_SPLIT.getCount() == 0);
    String savepoint =
        job.triggerSavepoint(directory.toString(), SavepointFormatType.CANONICAL).get();
    job.cancel().get();
    job.getJobExecutionResult().handle((result, cancelled) -> result).get();
    rename(savepoint, directory);
  }

  /** Flink takes a savepoint between two rows. This leaves it one chance, after the id 4. */
  private static RowData holdInSecondSplit(RowData row) throws InterruptedException {
    if (row.getLong(0) == 4) {
      IN_SECOND_SPLIT.countDown();
      Thread.sleep(10_000);
    } else if (row.getLong(0) > 4) {
      Thread.sleep(Long.MAX_VALUE);
    }
    return row;
  }

  /** A job that was stopped, so the savepoint's committables are in the sink already. */
  private void flinkStream(Path directory) throws Exception {
    JobClient job = FlinkJobs.stream(release, NO_CHECKPOINT_SOON, 100);
    // Nothing outside the job shows that its writer has the rows.
    Thread.sleep(15_000);
    rename(
        job.stopWithSavepoint(false, directory.toString(), SavepointFormatType.CANONICAL).get(),
        directory);
    assertThat(release.ids("flink-stream/out")).isEqualTo(Sources.ids(10, 100));
  }

  private static void rename(String savepoint, Path directory) throws IOException {
    Files.move(Path.of(URI.create(savepoint)), directory.resolve("savepoint"));
  }
}
