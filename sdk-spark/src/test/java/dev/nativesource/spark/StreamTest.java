package dev.nativesource.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.internal.wire.Messages;
import dev.nativesource.testlibrary.Commands;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.testlibrary.TestLibrary;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StreamTest extends SparkTest {
  private Dataset<Row> stream(Script source) {
    return spark.readStream().format(TestLibrary.NAME).options(source.options()).load();
  }

  private Dataset<Row> range(int end) {
    return spark
        .readStream()
        .format("rust_range")
        .option("end", end)
        .option("partitions", 2)
        .load();
  }

  private Path checkpoint() {
    return directory.resolve("checkpoint");
  }

  private DataStreamWriter<Row> availableNow(Dataset<Row> rows) {
    return rows.writeStream()
        .trigger(Trigger.AvailableNow())
        .option("checkpointLocation", checkpoint().toString());
  }

  private DataStreamWriter<Row> into(Script sink, Dataset<Row> rows) {
    return availableNow(rows).format(TestLibrary.NAME).options(sink.options());
  }

  private static StreamingQuery run(DataStreamWriter<Row> writer) throws Exception {
    StreamingQuery query = writer.start();
    query.awaitTermination();
    return query;
  }

  private void forget(String name) throws IOException {
    Path file = checkpoint().resolve(name);
    Files.delete(file);
    Files.deleteIfExists(file.resolveSibling("." + file.getFileName() + ".crc"));
  }

  private static List<String> ranges(Script source) {
    return calls(source, "plan_stream_partitions").stream()
        .map(Messages.CallRequest::getPlanStreamPartitions)
        .map(range -> range.getStartJson() + ".." + range.getEndJson())
        .distinct()
        .toList();
  }

  @Test
  void restartsFromItsCheckpointUnderABranchOfItsQueryId() throws Exception {
    Script source = ids(2);
    Script sink = capable();

    StreamingQuery first = run(into(sink, stream(source.option("partitions", 1))));
    source.ledger().assertClean();
    StreamingQuery second = run(into(sink, stream(source.option("partitions", 3))));

    assertThat(ranges(source)).containsExactly("0..1", "1..3");
    assertThat(source.ledger().steps())
        .containsOnlyOnce("initial_offset")
        .doesNotContain("open_reader");
    assertThat(calls(source, "commit_offset"))
        .extracting(call -> call.getCommitOffset().getEndJson())
        .startsWith("1");
    assertThat(sink.ledger().count("rows_received")).isEqualTo(6);
    assertThat(opens(sink, "open_writer"))
        .extracting(open -> open.getWriter().getQueryId())
        .containsExactly(first.id() + "-" + first.runId(), first.id() + "-" + second.runId());
    assertThat(sink.ledger().texts("task_epoch")).containsExactly("0", "1", "1");
    assertThat(calls(sink, "commit"))
        .extracting(call -> call.getCommit().getEpochId())
        .containsExactly(0L, 1L);
    source.ledger().assertClean();
    sink.ledger().assertClean();
  }

  @Test
  void repeatsAFailedFirstBatchFromTheSameInitialOffset() throws Exception {
    Script source = ids(1).option("partitions", 2);
    Script failing = capable().on("commit", Commands.fail("cannot publish"));
    assertCondition(ERROR, () -> run(into(failing, stream(source))))
        .hasMessageContaining("cannot publish");
    assertThat(calls(failing, "abort").get(0).getAbort().getEpochId()).isZero();
    assertClean(failing);
    assertClean(source);

    Script sink = capable();
    run(into(sink, stream(source.on("initial_offset", Commands.fail("asked twice")))));

    assertThat(ranges(source)).containsExactly("0..2");
    assertThat(sink.ledger().count("rows_received")).isEqualTo(2);
  }

  @Test
  void refusesAnInitialOffsetOfAnotherVersion() throws IOException {
    Path file =
        Files.createDirectories(checkpoint().resolve("sources/0")).resolve("initial-offset");
    Files.writeString(file, "v2\n0");

    assertCondition(ERROR, () -> run(into(capable(), stream(ids(1)))))
        .hasMessageContaining("initial-offset is damaged or comes from a later release");
  }

  @Test
  void endsAtWhatWasAvailableWhileTheSourceGrows() throws Exception {
    Dataset<Row> endless =
        spark
            .readStream()
            .format("rust_range")
            .option("rows_per_second", 1000)
            .option("start_time", System.currentTimeMillis() - 1000)
            .load();
    Script sink = capable();

    run(into(sink, endless));

    assertThat(calls(sink, "commit")).hasSize(1);
    assertThat(sink.ledger().count("rows_received")).isGreaterThanOrEqualTo(1000);
  }

  @Test
  void closesItsHandlesWhenItIsStopped() throws Exception {
    Script script = ids(2);
    StreamingQuery query = into(script, stream(script)).trigger(Trigger.ProcessingTime(10)).start();
    query.processAllAvailable();
    assertThat(script.ledger().count("live_handles")).as("the stream reader alone").isEqualTo(1);

    query.stop();

    assertThat(script.ledger().count("rows_received")).isEqualTo(2);
    script.ledger().assertClean();
  }

  @Test
  void writesEachIdOnceAcrossFailuresAndReplays() throws Exception {
    String out = directory.resolve("out").toString();
    Map<String, String> path = Map.of("path", out);

    run(availableNow(range(100)).format("cpp_jsonl").options(path));
    // Spark died between the sink's commit and its own.
    forget("commits/0");
    Dataset<Row> failing = range(200).where("assert_true(id <> 190, 'a fault') IS NULL");
    assertThatThrownBy(() -> run(availableNow(failing).format("cpp_jsonl").options(path)))
        .hasMessageContaining("a fault");
    assertThat(spark.read().schema("id BIGINT").json(out).count()).isEqualTo(100);
    run(availableNow(range(300)).format("cpp_jsonl").options(path));

    assertThat(firstColumn(spark.read().schema("id BIGINT").json(out)))
        .containsExactlyInAnyOrderElementsOf(LongStream.range(0, 300).boxed().toList());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void losesNoRowAfterAnOlderCheckpointIsRestored(boolean namesItsEpoch) throws Exception {
    String out = directory.resolve("out").toString();
    File saved = directory.resolve("saved").toFile();
    run(availableNow(range(100)).format("cpp_jsonl").option("path", out));
    if (!namesItsEpoch) {
      forget("native-sink-epoch");
    }
    FileUtils.copyDirectory(checkpoint().toFile(), saved);

    for (int end : new int[] {200, 300}) {
      FileUtils.deleteDirectory(checkpoint().toFile());
      FileUtils.copyDirectory(saved, checkpoint().toFile());
      run(availableNow(range(end)).format("cpp_jsonl").option("path", out));
    }

    assertThat(firstColumn(spark.read().schema("id BIGINT").json(out)))
        .containsExactlyInAnyOrderElementsOf(
            LongStream.concat(LongStream.range(0, 300), LongStream.range(100, 200))
                .boxed()
                .toList());
  }

  @Test
  void replaysAnEpochUnderTheIdThatItBeganWith() throws Exception {
    Script sink = capable();
    StreamingQuery first = run(into(sink, range(1)));
    String began = first.id() + "-" + first.runId();
    for (int replay = 0; replay < 2; replay++) {
      forget("commits/0");
      run(into(sink, range(1)));
    }
    // What release 0.1.0 leaves.
    forget("commits/0");
    forget("native-sink-epoch");
    StreamingQuery last = run(into(sink, range(2)));

    assertThat(opens(sink, "open_writer"))
        .extracting(open -> open.getWriter().getQueryId())
        .containsExactly(
            began, began, began, first.id().toString(), first.id() + "-" + last.runId());
  }

  @Test
  void replacesTheResultInCompleteMode() throws Exception {
    String out = directory.resolve("out").toString();

    for (int end : new int[] {3, 5}) {
      run(
          availableNow(range(end).groupBy().count())
              .format("cpp_jsonl")
              .outputMode("complete")
              .option("path", out));
      assertThat(firstColumn(spark.read().schema("count BIGINT").json(out)))
          .containsExactly((long) end);
    }
  }

  @Test
  void opensNoWriterForAnEpochWhoseShuffleFails() {
    spark.conf().set("spark.sql.ansi.enabled", true);
    Script sink = capable();
    Dataset<Row> counts = range(2).where("1 / (1 - id) > 0").groupBy().count();

    assertThatThrownBy(() -> run(into(sink, counts).outputMode("complete")))
        .hasMessageContaining("DIVIDE_BY_ZERO");
    assertThat(opens(sink, "open_writer")).isEmpty();
  }

  @Test
  void streamsFromATableIntoANewOne() throws Exception {
    spark.sql("CREATE TABLE stream_in USING rust_range OPTIONS (end '3')");
    try {
      availableNow(spark.readStream().option("end", 4).table("stream_in"))
          .format("cpp_jsonl")
          .toTable("stream_out")
          .awaitTermination();

      assertThat(firstColumn(spark.read().json(managedLocation("stream_out"))))
          .containsExactlyInAnyOrder(0L, 1L, 2L, 3L);
    } finally {
      spark.sql("DROP TABLE stream_in");
      spark.sql("DROP TABLE IF EXISTS stream_out");
    }
  }

  @Test
  void refusesModesThatTheSinkCannotServe() {
    Script sink = new Script().option("capabilities", 4);
    Dataset<Row> rate = spark.readStream().format("rate").load();

    assertThatThrownBy(() -> run(into(sink, range(1).groupBy().count()).outputMode("complete")))
        .hasMessageContaining("`test_library` does not support replacing its data");
    String elsewhere = directory.resolve("continuous").toString();
    assertThatThrownBy(
            () ->
                run(
                    into(sink, rate)
                        .option("checkpointLocation", elsewhere)
                        .trigger(Trigger.Continuous(1000))))
        .hasMessageContaining("`test_library` does not support continuous processing");
    assertThat(opens(sink, "open_writer")).isEmpty();
  }
}
