package dev.nativesource.boundary;

import static dev.nativesource.error.ErrorCode.CANCELLED;
import static dev.nativesource.error.ErrorCode.CLOSED;
import static dev.nativesource.error.ErrorCode.CONTRACT_VIOLATED;
import static dev.nativesource.error.ErrorCode.SOURCE_FAILED;
import static dev.nativesource.testlibrary.Commands.fail;
import static dev.nativesource.write.WriteMode.APPEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.nativesource.Cancellation;
import dev.nativesource.TaskContext;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.testlibrary.Threads;
import dev.nativesource.write.TaskWriter;
import dev.nativesource.write.Writer;
import java.io.IOException;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a library may do with the stream that it is given, and how a write in progress stops. */
class WriteInputTest extends SinkTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "pull -1",
        "pull 4",
        "take_stream pull -1",
        "pull -1 move_children",
        "pull -1 pull -1"
      })
  void keptBatchesKeepTheirValuesWhileTheReaderRefillsItsRoot(String commands) throws Throwable {
    Script sink = sink().on("write", commands);
    assertThat(write(sink, refilling(4))).isEqualTo(12);
    assertThat(receivedFirsts(sink)).isEqualTo(idRange(0, 12));
    assertThat(endings(sink)).containsExactly("commit_data_writer", "commit");
  }

  @Test
  void pushedBatchesKeepTheirValuesToo() throws Throwable {
    Script sink = sink();
    try (Writer writer = open(sink).writer(IDS, APPEND);
        TaskWriter task = writer.taskFactory().open(0)) {
      try (var root = VectorSchemaRoot.create(IDS.toArrow(), allocator)) {
        task.write(root);
        for (int first = 0; first < 9; first += 3) {
          fill(root, first);
          task.write(root);
        }
      }
      assertThat(allocator.getAllocatedMemory()).isZero();
      assertThat(task.commit().rowCount()).isEqualTo(9);
    }
    assertThat(receivedFirsts(sink)).isEqualTo(idRange(0, 9));
  }

  @Test
  void theLibrarysOwnThreadMayReleaseAfterTheCommit() throws Throwable {
    Script sink =
        sink()
            .on("write", "take_stream pull -1 move_children")
            .on("commit_data_writer", "let_go_later");
    write(sink, refilling(2));
    await(() -> sink.ledger().steps().contains("let_go"));
    assertThat(receivedFirsts(sink)).isEqualTo(idRange(0, 6));
  }

  @Test
  void aStreamThatIsPulledAfterWriteSaysSo() throws IOException {
    Script sink = sink().on("write", "take_stream pull -1").on("commit_data_writer", "try_pull 1");
    write(sink, refilling(1));
    assertThat(sink.ledger().texts("input_error"))
        .containsExactly("the input is only there during Write");
  }

  static Stream<Arguments> failuresAndAnswers() {
    return Stream.of(
            new IOException("disk"), new IllegalStateException("bug"), new OutOfMemoryError("heap"))
        .flatMap(
            failure ->
                Stream.of("pull -1", "try_pull -1", "try_pull -1 try_pull -1")
                    .map(commands -> arguments(failure, commands)));
  }

  @ParameterizedTest
  @MethodSource("failuresAndAnswers")
  void theInputsOwnExceptionComesOutWhateverTheLibraryAnswers(Throwable failure, String commands) {
    Script sink = sink().on("write", commands);
    assertThatThrownBy(() -> write(sink, refilling(2, failure))).isSameAs(failure);
    assertThat(endings(sink)).containsExactly("abort_data_writer", "abort");
  }

  @ParameterizedTest
  @ValueSource(strings = {"silence", "pull 1", "take_stream pull 2"})
  void aLibraryThatStopsPullingLosesNoRowsInSilence(String commands) {
    Script sink = sink().on("write", commands);
    assertFails(
        CONTRACT_VIOLATED, () -> write(sink, refilling(3)), "before it had pulled every batch");
    assertThat(endings(sink)).containsExactly("abort_data_writer", "abort");
  }

  @Test
  void aFailureOnTheFirstBatchEndsAnEndlessInput() {
    Script sink = sink().on("write", "pull 1", fail("disk full"));
    assertFails(SOURCE_FAILED, () -> write(sink, refilling(Integer.MAX_VALUE)), "disk full");
    assertThat(endings(sink)).containsExactly("abort_data_writer", "abort");
  }

  static Stream<Arguments> answersAndStops() {
    return Stream.of("", "pull -1", fail("interrupted"))
        .flatMap(answer -> Stream.of("cancel", "close").map(stop -> arguments(answer, stop)));
  }

  @ParameterizedTest
  @MethodSource("answersAndStops")
  void anotherThreadStopsAWrite(String answer, String stop) throws Exception {
    Script sink = sink().on("write", "pull 1 await_interrupt sleep 20", answer);
    var cancellation = new Cancellation();
    try (Writer writer = open(sink).writer(IDS, APPEND);
        ArrowReader batches = refilling(3);
        TaskWriter task =
            writer.taskFactory().open(TaskContext.of(0, 0), cancellation, Discovery.standard());
        Threads thread = Threads.fixed(1)) {
      Future<?> writing =
          thread.submit(
              () -> assertFails(CANCELLED, () -> task.writeAll(batches), "was cancelled"));
      await(() -> sink.ledger().count("waiting_calls") == 1);
      if (stop.equals("cancel")) {
        cancellation.cancel();
      } else {
        task.close();
      }
      writing.get();
      assertFails(CLOSED, task::commit, "commit a task");
    }
    assertThat(sink.ledger().count("interrupts_seen")).isOne();
    assertThat(endings(sink)).containsExactly("abort_data_writer", "abort");
  }

  @Test
  void aCancelledTaskDoesNotCommit() {
    Script sink = sink();
    var cancellation = new Cancellation();
    try (Writer writer = open(sink).writer(IDS, APPEND);
        TaskWriter task =
            writer.taskFactory().open(TaskContext.of(0, 0), cancellation, Discovery.standard())) {
      cancellation.cancel();
      assertFails(CANCELLED, task::commit, "was cancelled");
    }
    assertThat(endings(sink)).containsExactly("abort_data_writer", "abort");
  }
}
