package dev.nativesource.compatibility;

import dev.nativesource.NativeSource;
import dev.nativesource.flink.NativeTable;
import dev.nativesource.stream.Follower;
import dev.nativesource.stream.MicroBatchStream;
import dev.nativesource.testlibrary.Release;
import dev.nativesource.write.CommitMessage;
import dev.nativesource.write.TaskWriter;
import dev.nativesource.write.WriteMode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;

/** The sources that the recorder and the tests share. The samples are always today's builds. */
final class Sources {
  static final Path ROOT = Path.of(System.getProperty("repository.root"));
  static final Path RUST = ROOT.resolve("build/cargo/release");
  static final Path CPP = ROOT.resolve("build/cpp/lib");

  private Sources() {}

  static NativeTable range(long start, long end) {
    return sample("rust_range", Map.of("start", "" + start, "end", "" + end));
  }

  static NativeTable jsonl(Path path) {
    return sample("cpp_jsonl", Map.of("path", path.toString()));
  }

  static NativeTable parquet(Path path) {
    return sample("native_parquet", Map.of("path", path.toString()));
  }

  static NativeTable sample(String name, Map<String, String> options) {
    return new NativeTable(name, options, List.of(RUST.toString(), CPP.toString()), List.of());
  }

  /** Returns the release's own build of the test library, as its faultless source of lines. */
  static NativeTable lines(Release release, String path) {
    return new NativeTable(
        release.source("lines"),
        Map.of("fault", "none", "path", release.resolve(path).toString()),
        List.of(),
        List.of(release.packageFile("sparkpkg").toString()));
  }

  static List<Long> ids(long start, long end) {
    return LongStream.range(start, end).boxed().toList();
  }

  static void copy(NativeTable from, NativeTable to, WriteMode mode) throws IOException {
    try (NativeSource source = from.open();
        NativeSource sink = to.open();
        var allocator = new RootAllocator();
        ArrowReader batches = source.scan().read(allocator)) {
      sink.write(batches, mode);
    }
  }

  /** Writes all rows of a table as one task, and closes the task. */
  static CommitMessage finish(TaskWriter task, NativeTable rows) throws IOException {
    try (task;
        NativeSource source = rows.open();
        var allocator = new RootAllocator();
        ArrowReader batches = source.scan().read(allocator)) {
      task.writeAll(batches);
      return task.commit();
    }
  }

  /** Follows the ids up to {@code end} until the stream has no more. */
  static void follow(long end, Path sinkPath, Path checkpoint) throws IOException {
    try (NativeSource source = range(0, end).open();
        NativeSource sink = jsonl(sinkPath).open();
        var allocator = new RootAllocator();
        MicroBatchStream stream = source.stream();
        var follower = Follower.open(stream, sink, checkpoint)) {
      while (follower.copyNext(allocator).isPresent()) {}
    }
  }
}
