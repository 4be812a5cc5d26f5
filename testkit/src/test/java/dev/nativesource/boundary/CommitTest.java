package dev.nativesource.boundary;

import static dev.nativesource.error.ErrorCode.CLOSED;
import static dev.nativesource.error.ErrorCode.CONTRACT_VIOLATED;
import static dev.nativesource.error.ErrorCode.INVALID_ARGUMENT;
import static dev.nativesource.error.ErrorCode.SOURCE_FAILED;
import static dev.nativesource.error.ErrorCode.UNSUPPORTED_OPERATION;
import static dev.nativesource.testlibrary.Commands.fail;
import static dev.nativesource.testlibrary.Commands.reply;
import static dev.nativesource.write.WriteMode.APPEND;
import static dev.nativesource.write.WriteMode.TRUNCATE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.NativeSource;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.internal.protobuf.ByteString;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.testlibrary.ChildJvm;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.testlibrary.TestLibrary;
import dev.nativesource.write.CommitMessage;
import dev.nativesource.write.Epoch;
import dev.nativesource.write.TaskWriter;
import dev.nativesource.write.TaskWriterFactory;
import dev.nativesource.write.Writer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The contract's rules for commits and aborts. */
class CommitTest extends SinkTest {
  private static final Epoch EPOCH = new Epoch("query", 7);

  @Test
  void aCommitNamesOneAttemptForEachPartition() throws IOException {
    Script sink = sink();
    try (Writer writer = open(sink).writer(IDS, TRUNCATE)) {
      TaskWriterFactory factory = writer.taskFactory();
      finish(factory, 1, 0);
      writer.commit(List.of(finish(factory, 0, 0), finish(factory, 1, 1)));
      assertFails(CLOSED, () -> writer.abort(List.of()), "is closed");
    }
    var opened = sink.ledger().request("open_writer", Messages.OpenRequest.parser()).getWriter();
    assertThat(opened.getMode()).isEqualTo(Messages.WriteMode.WRITE_MODE_TRUNCATE);
    assertThat(opened.getQueryId()).isEmpty();
    assertThat(sink.ledger().texts("task_epoch")).containsOnly("-1");
    assertThat(commitOf(sink).getEpochId()).isEqualTo(-1);
    assertThat(tasks(commitOf(sink).getMessagesList())).containsExactly("0/0", "1/1");
    assertThat(endings(sink)).doesNotContain("abort", "abort_data_writer");
  }

  @Test
  void anEpochMayBeSetLate() throws IOException {
    Script sink = sink();
    try (Writer writer = open(sink).writer(IDS, APPEND, EPOCH)) {
      CommitMessage early = finish(writer.taskFactory(), 0, 0);
      CommitMessage late = finish(writer.taskFactory().withEpochId(8), 0, 1);
      writer.setEpochId(8);
      assertFails(INVALID_ARGUMENT, () -> writer.commit(List.of(early)), "epoch 8", "epoch 7");
      assertFails(INVALID_ARGUMENT, () -> writer.taskCommitted(early), "epoch 8", "epoch 7");
      writer.commit(List.of(late));
    }
    assertThat(sink.ledger().texts("task_epoch")).containsExactly("7", "8");
    assertThat(commitOf(sink).getEpochId()).isEqualTo(8);
  }

  @Test
  void aTaskWithoutRowsStillWritesOnce() {
    Script sink = sink();
    try (Writer writer = open(sink).writer(IDS, APPEND);
        TaskWriter task = writer.taskFactory().open(0)) {
      assertThat(task.commit().rowCount()).isZero();
    }
    assertThat(sink.ledger().steps()).containsSequence("write", "commit_data_writer");
  }

  @Test
  void closingAbortsWhatHasNotCommitted() throws IOException {
    Script sink = sink();
    try (Writer writer = open(sink).writer(IDS, APPEND);
        ArrowReader batches = refilling(1);
        TaskWriter unfinished = writer.taskFactory().open(0)) {
      unfinished.writeAll(batches);
      writer.taskCommitted(finish(writer.taskFactory(), 1, 0));
    }
    assertThat(endings(sink)).containsExactly("commit_data_writer", "abort_data_writer", "abort");
    assertThat(tasks(abortOf(sink).getMessagesList())).containsExactly("-", "1/0");
  }

  @ParameterizedTest
  @CsvSource({
    "open_writer, ''",
    "serialize, ''",
    "open_data_writer, abort",
    "write, abort_data_writer abort",
    "commit_data_writer, commit_data_writer abort_data_writer abort",
    "commit, commit_data_writer commit abort"
  })
  void aFailedStepAbortsWhatWasBegun(String step, String expected) {
    Script sink = sink().on(step, fail("broken"));
    assertFails(SOURCE_FAILED, () -> write(sink, refilling(1)), "broken");
    assertThat(String.join(" ", endings(sink))).isEqualTo(expected);
  }

  @Test
  void aFailedAbortDoesNotHideTheFailedCommit() {
    Script sink = sink().on("commit", fail("first")).on("abort", fail("second"));
    assertFails(SOURCE_FAILED, () -> write(sink, refilling(1)), "first")
        .satisfies(
            failure -> assertThat(failure.getSuppressed()[0]).hasMessageContaining("second"));
    assertThat(tasks(abortOf(sink).getMessagesList())).containsExactly("0/0");
  }

  @ParameterizedTest
  @CsvSource({"commit_data_writer, commit_data_writer abort", "commit, commit_data_writer commit"})
  void aCommitThatReturnedZeroIsNeverAborted(String step, String expected) {
    Script sink = sink().on(step, "reply xff");
    assertFails(CONTRACT_VIOLATED, () -> write(sink, refilling(1)), "cannot be decoded");
    assertThat(String.join(" ", endings(sink))).isEqualTo(expected);
  }

  @Test
  void anAbortRunsWithMissingForeignAndUndecodableMessages() throws IOException {
    Script sink = sink();
    try (Writer writer = open(sink).writer(IDS, APPEND, EPOCH)) {
      TaskWriterFactory factory = writer.taskFactory();
      var garbage =
          Messages.CommitDataWriterReply.newBuilder().setMessage(ByteString.copyFromUtf8("?"));
      Script odd =
          sink()
              .on(
                  "commit_data_writer",
                  reply(Messages.CallReply.newBuilder().setCommitDataWriter(garbage)));
      try (Writer other = open(odd).writer(IDS, APPEND, EPOCH)) {
        writer.abort(
            Arrays.asList(
                null,
                finish(factory, 1, 0),
                finish(factory.withEpochId(6), 2, 0),
                finish(other.taskFactory(), 3, 0)));
      }
    }
    assertThat(abortOf(sink).getEpochId()).isEqualTo(7);
    assertThat(tasks(abortOf(sink).getMessagesList())).containsExactly("-", "1/0", "-", "?");
  }

  @Test
  void aFailedCommitCanBeDetachedAndTriedAgain() throws IOException {
    Script failing = sink().on("commit", fail("busy"));
    Script sound = sink();
    try (Writer first = open(failing).writer(IDS, APPEND, EPOCH);
        Writer second = open(sound).writer(IDS, APPEND, EPOCH)) {
      List<CommitMessage> messages = List.of(finish(first.taskFactory(), 0, 0));
      assertFails(SOURCE_FAILED, () -> first.commit(messages), "busy");
      first.detach();
      second.commit(messages);
    }
    assertThat(endings(failing)).doesNotContain("abort");
    assertThat(tasks(commitOf(sound).getMessagesList())).containsExactly("0/0");
  }

  @Test
  void anotherProcessFinishesADetachedWrite(@TempDir Path directory) throws IOException {
    Script sink = sink();
    TaskWriterFactory factory;
    try (Writer writer = open(sink).writer(IDS, APPEND, EPOCH)) {
      factory = writer.taskFactory();
      writer.detach();
    }
    Files.write(directory.resolve("factory"), factory.toBytes());
    Files.write(directory.resolve("message"), finish(factory, 0, 2).toBytes());
    assertThat(
            new ChildJvm()
                .in(directory)
                .run(
                    Finisher.class,
                    List.of(TestLibrary.file().toString(), System.getProperty("repository.root"))))
        .isEqualTo("7 [0/2, 1/0]");
    assertThat(endings(sink)).containsExactly("commit_data_writer");
  }

  /** Runs a second task from the stored factory, and commits it with the stored message. */
  public static final class Finisher {
    private Finisher() {}

    public static void main(String[] arguments) throws IOException {
      System.setProperty("repository.root", arguments[1]);
      var factory = TaskWriterFactory.fromBytes(Files.readAllBytes(Path.of("factory")));
      Script sink =
          new Script().in(Discovery.ofLibrary(Path.of(arguments[0]))).option("capabilities", 4);
      try (NativeSource source = sink.open();
          Writer writer = source.writer(factory.schema(), APPEND, EPOCH);
          TaskWriter task = factory.open(1)) {
        writer.commit(
            List.of(
                CommitMessage.fromBytes(Files.readAllBytes(Path.of("message"))), task.commit()));
      }
      System.out.println(
          commitOf(sink).getEpochId() + " " + tasks(commitOf(sink).getMessagesList()));
    }
  }

  @Test
  void undeclaredOperationsNeverReachTheLibrary() {
    Script appender = ids().option("capabilities", 3);
    Script reader = ids();
    assertFails(UNSUPPORTED_OPERATION, () -> open(appender).writer(IDS, TRUNCATE), "TRUNCATE");
    assertFails(
        UNSUPPORTED_OPERATION, () -> open(appender).writer(IDS, APPEND, EPOCH), "STREAMING_WRITE");
    assertFails(UNSUPPORTED_OPERATION, () -> open(reader).writer(IDS, APPEND), "BATCH_WRITE");
    assertFails(UNSUPPORTED_OPERATION, () -> open(reader).stream(), "MICRO_BATCH_READ");
    assertThat(appender.ledger().steps()).containsOnly("open_source");
    assertThat(reader.ledger().steps()).doesNotContain("open_writer", "open_stream_reader");
  }
}
