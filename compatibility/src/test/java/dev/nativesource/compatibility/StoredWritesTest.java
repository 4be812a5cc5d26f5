package dev.nativesource.compatibility;

import static dev.nativesource.compatibility.Sources.ids;
import static dev.nativesource.compatibility.Sources.range;
import static dev.nativesource.write.WriteMode.APPEND;
import static dev.nativesource.write.WriteMode.TRUNCATE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.NativeSource;
import dev.nativesource.flink.NativeTable;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.testlibrary.Rows;
import dev.nativesource.write.CommitMessage;
import dev.nativesource.write.Epoch;
import dev.nativesource.write.Writer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Today's sinks go on with the writes and the followers that a release's sinks began. */
class StoredWritesTest extends ReleaseTest {
  static final SourceSchema IDS = SourceSchema.of(Column.required("id", ColumnType.LONG));
  static final List<String> PARQUET_PATHS = List.of("file.parquet", "directory");

  @Test
  void stagedJsonlWritesAreCommittedAfterANewOne() throws IOException {
    Sources.copy(range(40, 50), jsonl(), APPEND);
    commitEpoch(8);
    commit(jsonl(), "jsonl/staged.bin");
    assertThat(release.ids("jsonl/out")).isEqualTo(ids(0, 50));
  }

  @Test
  void aManifestRemembersItsCommits() throws IOException {
    // The first new commit may rewrite the manifest.
    for (int round = 0; round < 2; round++) {
      commit(jsonl(), "jsonl/committed.bin");
      commitEpoch(7);
      try (NativeSource sink = jsonl().open();
          Writer replay = sink.writer(IDS, APPEND, new Epoch("query", 7))) {
        replay.commit(List.of(Sources.finish(replay.taskFactory().open(0), range(10, 20))));
      }
      commitEpoch(8);
      assertThat(release.ids("jsonl/out")).isEqualTo(ids(0, 30));
    }
  }

  @Test
  void anOverwriteReplacesTheFilesOfAManifest() throws IOException {
    Sources.copy(range(50, 60), jsonl(), TRUNCATE);
    commitEpoch(7);
    assertThat(release.ids("jsonl/out")).isEqualTo(ids(50, 60));
  }

  @ParameterizedTest
  @FieldSource("PARQUET_PATHS")
  void aStagedParquetAppendIsCommittedAfterANewOne(String name) throws IOException {
    NativeTable table = Sources.parquet(release.resolve("parquet/" + name));
    Sources.copy(range(20, 30), table, APPEND);
    commit(table, "parquet/" + name + ".bin");
    try (NativeSource source = table.open();
        var allocator = new RootAllocator()) {
      assertThat(Rows.firstColumn(source.scan().read(allocator)))
          .containsExactlyInAnyOrderElementsOf(ids(0, 30));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"idle", "pending", "pending-committed"})
  void aFollowerGoesOnExactlyOnce(String state) throws IOException {
    Path directory = release.resolve("follower/" + state);
    for (long end : List.of(300, 400)) {
      Sources.follow(end, directory.resolve("out"), directory.resolve("checkpoint.json"));
      assertThat(release.ids("follower/" + state + "/out")).isEqualTo(ids(0, end));
    }
  }

  private NativeTable jsonl() {
    return Sources.jsonl(release.resolve("jsonl/out"));
  }

  private void commit(NativeTable table, String messageFile) throws IOException {
    try (NativeSource sink = table.open();
        Writer writer = sink.writer(IDS, APPEND)) {
      writer.commit(message(messageFile));
    }
  }

  private void commitEpoch(long epoch) throws IOException {
    try (NativeSource sink = jsonl().open();
        Writer writer = sink.writer(IDS, APPEND, new Epoch("query", epoch))) {
      writer.commit(message("jsonl/epoch-" + epoch + ".bin"));
    }
  }

  private List<CommitMessage> message(String file) throws IOException {
    return List.of(CommitMessage.fromBytes(Files.readAllBytes(release.resolve(file))));
  }
}
