package dev.nativesource.boundary;

import static dev.nativesource.error.ErrorCode.CONTRACT_VIOLATED;
import static dev.nativesource.error.ErrorCode.SOURCE_FAILED;
import static dev.nativesource.predicate.Predicates.column;
import static dev.nativesource.testlibrary.Commands.fail;
import static dev.nativesource.testlibrary.Commands.reply;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.nativesource.Cancellation;
import dev.nativesource.NativeSource;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.scan.Partition;
import dev.nativesource.stream.Follower;
import dev.nativesource.stream.MicroBatchStream;
import dev.nativesource.stream.Offset;
import dev.nativesource.testlibrary.Rows;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.testlibrary.Threads;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Micro-batch streams, and the follower that copies them. */
class StreamTest extends SinkTest {
  private static final String SAVED =
      "{\"version\":1,\"queryId\":\"q\",\"epoch\":4,\"start\":\"1\",\"end\":\"2\"}";

  @TempDir Path directory;

  /** Returns a stream whose offset N stands after the id 2N - 1. */
  private Script growing(int latest) {
    Script script = ids().option("capabilities", 2).option("partitions", latest);
    IntStream.range(0, latest).forEach(i -> script.stream(i, idBatch(2L * i, 2L * i + 2)));
    return script;
  }

  private Path checkpoint() {
    return directory.resolve("checkpoint.json");
  }

  /** Runs a follower until it has caught up. */
  private void catchUp(Script source, Script sink) throws IOException {
    try (MicroBatchStream stream = open(source).stream();
        var follower = Follower.open(stream, open(sink), checkpoint())) {
      while (follower.copyNext(allocator).isPresent()) {
        assertThat(checkpoint()).content().contains("\"end\":null");
      }
    }
  }

  private static List<String> queries(Script sink) {
    return sink.ledger().requests("open_writer", Messages.OpenRequest.parser()).stream()
        .map(open -> open.getWriter().getQueryId())
        .toList();
  }

  private static List<Long> epochs(Script sink) {
    return sink.ledger().requests("commit", Messages.CallRequest.parser()).stream()
        .map(call -> call.getCommit().getEpochId())
        .toList();
  }

  @Test
  void aFilteredRangeOutlivesItsStream() {
    Script source = growing(3);
    List<Partition> partitions;
    try (MicroBatchStream stream =
        open(source).scan().where(column("id").greaterThan(2)).stream()) {
      assertThat(stream.initialOffset()).isEqualTo(new Offset("0"));
      partitions = stream.planPartitions(new Offset("1"), stream.latestOffset());
      stream.commit(new Offset("3"));
    }
    assertThat(partitions)
        .flatMap(part -> Rows.firstColumn(Partition.fromBytes(part.toBytes()).open(allocator)))
        .isEqualTo(idRange(3, 6));
    assertThat(source.ledger().steps())
        .containsSequence(
            "initial_offset",
            "latest_offset",
            "plan_stream_partitions",
            "serialize",
            "commit_offset",
            "close");
    assertThat(
            source
                .ledger()
                .request("commit_offset", Messages.CallRequest.parser())
                .getCommitOffset()
                .getEndJson())
        .isEqualTo("3");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " ", "{\n}", "1\r", "{", "1 2", "latest", "\"open"})
  void anOffsetIsJsonOnOneLine(String json) {
    var answer =
        Messages.CallReply.newBuilder()
            .setLatestOffset(Messages.OffsetReply.newBuilder().setOffsetJson(json));
    try (MicroBatchStream stream = open(growing(1).on("latest_offset", reply(answer))).stream()) {
      assertFails(CONTRACT_VIOLATED, stream::latestOffset, "JSON on one line");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "open_partition",
        "read",
        "open_writer",
        "open_data_writer",
        "write",
        "commit_data_writer",
        "commit"
      })
  void aFailedRangeIsWrittenAgainAsTheSameEpoch(String step) throws Throwable {
    Script failing = sink().on(step, fail("crash"));
    assertFails(SOURCE_FAILED, () -> catchUp(growing(2).on(step, fail("crash")), failing), "crash");
    Script sink = sink();
    Script source = growing(3);
    catchUp(source, sink);
    assertThat(receivedFirsts(sink)).isEqualTo(idRange(0, 6));
    assertThat(sink.ledger().texts("task_epoch")).containsExactly("0", "0", "1");
    assertThat(epochs(sink)).containsExactly(0L, 1L);
    // The range that was begun keeps its query, and the next one has that of the new follower.
    assertThat(queries(sink)).hasSize(2).doesNotHaveDuplicates();
    assertThat(queries(failing)).isSubsetOf(queries(sink).get(0));
    assertThat(source.ledger().steps()).doesNotContain("initial_offset");
  }

  @Test
  void aCommittedRangeIsNotWrittenAgain() throws Throwable {
    assertFails(
        SOURCE_FAILED,
        () -> catchUp(growing(2).on("commit_offset", fail("crash")), sink()),
        "crash");
    Script sink = sink();
    catchUp(growing(3), sink);
    assertThat(receivedFirsts(sink)).isEqualTo(idRange(4, 6));
    assertThat(epochs(sink)).containsExactly(1L);
  }

  @Test
  void aRestoredCheckpointNeverReusesAnEpochForOtherRows() throws Throwable {
    catchUp(growing(1), sink());
    byte[] saved = Files.readAllBytes(checkpoint());
    Script before = sink();
    catchUp(growing(2), before);
    Files.write(checkpoint(), saved);
    Script after = sink();
    catchUp(growing(3), after);
    assertThat(receivedFirsts(after)).isEqualTo(idRange(2, 6));
    assertThat(queries(after)).hasSize(1).doesNotContainAnyElementsOf(queries(before));
  }

  @Test
  void aSecondFollowerIsKeptOutAlsoThroughALink() throws IOException {
    NativeSource sink = open(sink());
    try (MicroBatchStream stream = open(growing(1)).stream();
        var first = Follower.open(stream, sink, checkpoint())) {
      for (Path path :
          List.of(
              checkpoint(), Files.createSymbolicLink(directory.resolve("link"), checkpoint()))) {
        assertThatThrownBy(() -> Follower.open(stream, sink, path))
            .hasMessageContaining("Another follower");
      }
      assertThat(first.copyNext(allocator)).hasValue(2);
    }
  }

  static Stream<byte[]> resaved() {
    return Stream.of(
        SAVED.getBytes(UTF_8),
        ("\ufeff" + SAVED).getBytes(UTF_8),
        SAVED.getBytes(UTF_16),
        (SAVED.replace(",", ",\r\n\t") + "\r\n\r\n").getBytes(UTF_8));
  }

  @ParameterizedTest
  @MethodSource("resaved")
  void aCheckpointSurvivesAnEditor(byte[] bytes) throws Throwable {
    Files.write(checkpoint(), bytes);
    Script sink = sink();
    catchUp(growing(3), sink);
    assertThat(receivedFirsts(sink)).isEqualTo(idRange(2, 6));
    assertThat(epochs(sink)).containsExactly(4L, 5L);
    assertThat(queries(sink)).startsWith("q").doesNotHaveDuplicates();
  }

  static Stream<Arguments> damaged() {
    return Stream.of(
        arguments("", "holds no JSON object"),
        arguments(SAVED.substring(0, 30), "is damaged"),
        arguments(SAVED + SAVED, "is damaged"),
        arguments(SAVED.replace(":1,", ":2,"), "format version 2"),
        arguments(SAVED.replace("\"q\"", "null"), "queryId is not a string"),
        arguments(SAVED.replace("\"1\"", "null"), "start is not a string"),
        arguments(SAVED.replace("4", "18446744073709551620"), "epoch is not a whole number"),
        arguments(SAVED.replace("4", "4,\"epoch\":3"), "Duplicate"),
        arguments(SAVED.replace("\"2\"", "\"{\""), "JSON on one line"));
  }

  @ParameterizedTest
  @MethodSource("damaged")
  void aDamagedCheckpointIsRefusedAndLeftAlone(String json, String problem) throws IOException {
    Files.writeString(checkpoint(), json);
    Script sink = sink();
    assertThatThrownBy(() -> catchUp(growing(3), sink))
        .isInstanceOf(IOException.class)
        .hasMessageContainingAll("checkpoint.json", problem);
    assertThat(checkpoint()).hasContent(json);
    assertThat(queries(sink)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void followingStopsInTheMiddleOfARange(boolean byInterrupt) throws Exception {
    Script sink = sink().on("write", "await_interrupt");
    var stop = new Cancellation();
    try (MicroBatchStream stream = open(growing(1)).stream();
        var follower = Follower.open(stream, open(sink), checkpoint());
        Threads thread = Threads.fixed(1)) {
      Future<?> following =
          thread.submit(
              () -> {
                follower.follow(allocator, Duration.ofMillis(1), stop);
                return null;
              });
      await(() -> sink.ledger().count("waiting_calls") == 1);
      if (byInterrupt) {
        thread.shutdownNow();
      } else {
        stop.cancel();
      }
      following.get();
    }
    assertThat(endings(sink)).containsExactly("abort_data_writer", "abort");
    assertThat(checkpoint()).content().contains("\"epoch\":0,\"start\":\"0\",\"end\":\"1\"");
  }
}
