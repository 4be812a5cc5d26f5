package dev.nativesource.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Copies rust_range into the sinks from processes that are killed. {@code -Dkills=50} makes a
 * longer run.
 */
class CrashTest {
  private static final int KILLS = Integer.getInteger("kills", 5);
  private static final long ROWS_PER_SECOND = 20_000;

  @TempDir Path directory;

  private Child follow(JsonlDirectory sink, String checkpoint, long startTime, long start, long end)
      throws IOException {
    return Child.start(
        "copy",
        "rust_range",
        "-o",
        "start=" + start,
        "-o",
        "end=" + end,
        "-o",
        "partitions=3",
        "-o",
        "rows_per_second=" + ROWS_PER_SECOND,
        "-o",
        "start_time=" + startTime,
        "--to",
        "cpp_jsonl",
        "--to-option",
        sink.option(),
        "--follow",
        directory.resolve(checkpoint));
  }

  /**
   * Each kill comes a few milliseconds after an epoch has begun, which is about how long one takes.
   */
  @Test
  void everyIdIsThereOnceAfterKillsAtRandomPoints() throws Exception {
    var sink = new JsonlDirectory(directory.resolve("out"));
    var random = new Random(20);
    long startTime = System.currentTimeMillis();
    for (int kill = 0; kill < KILLS; kill++) {
      int files = sink.files().size();
      try (Child child = follow(sink, "checkpoint", startTime, 0, Long.MAX_VALUE)) {
        child.await(() -> sink.files().size() > files);
        child.await(
            () -> !Files.readString(directory.resolve("checkpoint")).contains("\"end\":null"));
        Thread.sleep(random.nextInt(12));
      }
    }
    long end = (System.currentTimeMillis() - startTime + 1) * ROWS_PER_SECOND / 1000;
    try (Child child = follow(sink, "checkpoint", startTime, 0, end)) {
      child.await(() -> hasReached("checkpoint", end));
    }
    assertThat(sink.sortedIds()).isEqualTo(LongStream.range(0, end).toArray());
    assertThat(sink.strays()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"cpp_jsonl, false", "native_parquet, false", "cpp_jsonl, true"})
  void theNextCommitRemovesWhatAKilledCopyLeft(String sink, boolean isIsolated) throws Exception {
    List<ProcessHandle> workers;
    try (Child child = Child.start(copy(sink, Long.MAX_VALUE, isIsolated))) {
      child.await(() -> hiddenBytes() > 0);
      workers = child.process().descendants().toList();
    }
    workers.forEach(worker -> worker.onExit().join());
    assertThat(hiddenBytes()).isPositive();

    assertThat(Run.of(copy(sink, 10, false)).status()).isZero();
    assertThat(directory.toFile().list())
        .filteredOn(name -> !name.startsWith("_manifest."))
        .singleElement()
        .matches(name -> name.startsWith("part-"));
  }

  private Object[] copy(String sink, long end, boolean isIsolated) {
    return new Object[] {
      "copy",
      "rust_range",
      "-o",
      "end=" + end,
      "-o",
      "partitions=1",
      "--to",
      sink,
      "--to-option",
      "path=" + directory,
      "--isolated=" + isIsolated
    };
  }

  private long hiddenBytes() {
    return hiddenBytes(directory.toFile());
  }

  /** Unlike a walk, this takes no offence at a file that goes. */
  private static long hiddenBytes(File file) {
    File[] entries = file.listFiles();
    if (entries != null) {
      return Stream.of(entries).mapToLong(CrashTest::hiddenBytes).sum();
    }
    return file.getName().startsWith(".") ? file.length() : 0;
  }

  @Test
  void twoQueriesInOneDirectoryLoseNothing() throws Exception {
    var sink = new JsonlDirectory(directory.resolve("out"));
    long startTime = System.currentTimeMillis();
    long each = 5 * ROWS_PER_SECOND;
    try (Child first = follow(sink, "first", startTime, 0, each);
        Child second = follow(sink, "second", startTime, each, 2 * each)) {
      first.await(() -> hasReached("first", each));
      second.await(() -> hasReached("second", 2 * each));
    }
    assertThat(sink.sortedIds()).isEqualTo(LongStream.range(0, 2 * each).toArray());
  }

  private boolean hasReached(String checkpoint, long id) throws IOException {
    Path file = directory.resolve(checkpoint);
    return Files.exists(file)
        && Files.readString(file).contains("\"start\":\"{\\\"next\\\":" + id + "}\"");
  }

  @Test
  void aRangeThatTheSourceRefusesDoesNotBlockLaterRuns() throws Exception {
    var sink = new JsonlDirectory(directory.resolve("out"));
    try (Child child = follow(sink, "checkpoint", 0, 0, 100)) {
      child.await(() -> hasReached("checkpoint", 100));
    }
    try (Child child = follow(sink, "checkpoint", 0, 0, 10)) {
      assertThat(child.output()).contains("could not plan a micro-batch");
    }
    try (Child child = follow(sink, "checkpoint", 0, 0, 200)) {
      child.await(() -> hasReached("checkpoint", 200));
    }
    assertThat(sink.sortedIds()).isEqualTo(LongStream.range(0, 200).toArray());
  }
}
