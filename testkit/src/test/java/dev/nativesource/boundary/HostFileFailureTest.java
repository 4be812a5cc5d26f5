package dev.nativesource.boundary;

import static dev.nativesource.error.ErrorCode.CANCELLED;
import static dev.nativesource.error.ErrorCode.FILE_ACCESS_FAILED;
import static dev.nativesource.error.ErrorCode.SOURCE_FAILED;
import static dev.nativesource.internal.wire.FileMessages.FailureKind.FAILURE_KIND_ACCESS_DENIED;
import static dev.nativesource.internal.wire.FileMessages.FailureKind.FAILURE_KIND_CANCELLED;
import static dev.nativesource.internal.wire.FileMessages.FailureKind.FAILURE_KIND_NOT_FOUND;
import static dev.nativesource.internal.wire.FileMessages.FailureKind.FAILURE_KIND_OTHER;
import static dev.nativesource.internal.wire.FileMessages.FailureKind.FAILURE_KIND_UNSUPPORTED;
import static dev.nativesource.testlibrary.Commands.fail;
import static dev.nativesource.testlibrary.FileCommands.createFile;
import static dev.nativesource.testlibrary.FileCommands.delete;
import static dev.nativesource.testlibrary.FileCommands.finishFile;
import static dev.nativesource.testlibrary.FileCommands.inBackground;
import static dev.nativesource.testlibrary.FileCommands.list;
import static dev.nativesource.testlibrary.FileCommands.must;
import static dev.nativesource.testlibrary.FileCommands.openFile;
import static dev.nativesource.testlibrary.FileCommands.readFile;
import static dev.nativesource.testlibrary.FileCommands.rename;
import static dev.nativesource.testlibrary.FileCommands.status;
import static dev.nativesource.testlibrary.FileCommands.writeFile;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.nativesource.Cancellation;
import dev.nativesource.NativeSource;
import dev.nativesource.TaskContext;
import dev.nativesource.internal.wire.FileMessages.Failure;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.scan.Scan;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.write.TaskWriter;
import dev.nativesource.write.WriteMode;
import dev.nativesource.write.Writer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.WritableByteChannel;
import java.nio.file.AccessDeniedException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a user and a library see of a file system that fails, stalls or is not wanted any more. */
class HostFileFailureTest extends LentFilesTest {
  private static final Duration BRIEF = Duration.ofMillis(100);

  private final Semaphore resume = new Semaphore(0);

  @AfterEach
  void letStalledCallsEnd() {
    resume.release(100);
  }

  private void readAll() {
    run(must(openFile(FILE)), must(readFile(1, 0, 10)), idBatch(0, 1));
  }

  private void failOn(String call, IOException failure) {
    io.before(
        call,
        () -> {
          throw failure;
        });
  }

  private void hangOn(String call) {
    io.before(call, new CountDownLatch(1)::await);
  }

  /** A look-up must not be what times out on a slow machine. */
  private void stallBrieflyFrom(String call) {
    io.before(call, () -> io.stallsAfter(BRIEF));
  }

  @ParameterizedTest
  @ValueSource(strings = {"status", "open", "read"})
  void anIoExceptionIsTheCauseOfAnErrorThatNamesTheFile(String call) {
    var failure = new IOException("token expired\n\0 \ud800 é " + "x".repeat(5000));
    failOn(call, failure);

    assertFails(FILE_ACCESS_FAILED, this::readAll, "the library says", FILE, "token expired")
        .cause()
        .isSameAs(failure);
  }

  @Test
  void anUncheckedExceptionOrAnErrorIsItself() {
    var unchecked = new IllegalArgumentException("no credentials");
    io.before(
        "read",
        () -> {
          throw unchecked;
        });
    assertThatThrownBy(this::readAll).isSameAs(unchecked);

    var error = new NoClassDefFoundError("a provider");
    io.before(
        "status",
        () -> {
          throw error;
        });
    assertThatThrownBy(lent().on("open_source", must(status(FILE)))::open).isSameAs(error);
  }

  @Test
  void theLibraryLearnsTheKindOfAFailure() {
    failOn("list", new AccessDeniedException(OUT));
    io.before(
        "create",
        () -> {
          throw new UnsupportedOperationException();
        });
    failOn("delete", new IOException());

    assertThat(failures(run(openFile(OUT), list(OUT, true), createFile(OUT), delete(OUT))))
        .allMatch(failure -> failure.getMessage().contains(OUT))
        .map(Failure::getKind)
        .containsExactly(
            FAILURE_KIND_NOT_FOUND,
            FAILURE_KIND_ACCESS_DENIED,
            FAILURE_KIND_UNSUPPORTED,
            FAILURE_KIND_OTHER);
  }

  @Test
  void aFailureThatTheLibraryHandledIsNotBlamedForItsOwn() {
    assertFails(SOURCE_FAILED, () -> run(openFile(OUT), fail("bad magic")), "bad magic");
  }

  @Test
  void aFailedReadNeverPassesForADamagedFile() {
    var failure = new IOException("connection reset");
    failOn("read", failure);

    assertFails(
            FILE_ACCESS_FAILED,
            () -> run(openFile(FILE), readFile(1, 0, 4), fail("bad magic")),
            "bad magic",
            FILE)
        .cause()
        .isSameAs(failure);
  }

  @Test
  void aReadThatIsShortOrLongFails() {
    io.readsWith((bytes, range) -> range.target().write(bytes.limit(9)));
    assertFails(FILE_ACCESS_FAILED, this::readAll, FILE, "expected 10 bytes at offset 0 but got 9");

    io.readsWith(
        (bytes, range) -> {
          range.target().write(bytes);
          assertThatIOException().isThrownBy(() -> range.target().write(ByteBuffer.allocate(1)));
        });
    assertFails(FILE_ACCESS_FAILED, this::readAll, FILE, "but got more");
  }

  @Test
  void aStalledReadThatResumesCannotTouchTheLibrary() throws Exception {
    var late = new CompletableFuture<Throwable>();
    stallBrieflyFrom("read");
    io.readsWith(
        (bytes, range) -> {
          resume.acquireUninterruptibly();
          late.complete(catchThrowable(() -> range.target().write(bytes)));
        });

    assertFails(FILE_ACCESS_FAILED, this::readAll, FILE, "stalled for 100 ms");
    resume.release();

    assertThat(late.get()).isInstanceOf(ClosedChannelException.class);
  }

  @Test
  void aTargetIsClosedAfterAGoodReadToo() {
    var targets = new CopyOnWriteArrayList<WritableByteChannel>();
    io.readsWith(
        (bytes, range) -> {
          targets.add(range.target());
          range.target().write(bytes);
        });

    readAll();

    assertThat(targets).singleElement().matches(target -> !target.isOpen());
  }

  @ParameterizedTest
  @ValueSource(strings = {"open", "create", "write"})
  void whatAStalledCallHoldsIsFreedWhenItReturns(String call) throws InterruptedException {
    io.before(
        call,
        () -> {
          io.stallsAfter(BRIEF);
          resume.acquireUninterruptibly();
        });
    String commands =
        call.equals("open")
            ? must(openFile(FILE))
            : must(createFile(OUT)) + " " + must(writeFile(1, "x"));

    assertFails(FILE_ACCESS_FAILED, () -> run(commands), "stalled");
    assertThat(io.calls).doesNotContain("close", "abort");
    resume.release();

    await(() -> io.calls.contains(call.equals("open") ? "close" : "abort"));
    assertThat(io.files).doesNotContainKey(OUT);
  }

  @ParameterizedTest
  @ValueSource(strings = {"write", "finish"})
  void aFailedUploadIsAbortedAndCannotBeFinished(String call) {
    var failure = new IOException("slow down");
    io.before(
        call,
        () -> {
          io.before(call, () -> {});
          throw failure;
        });

    assertFails(
            FILE_ACCESS_FAILED,
            () -> run(createFile(OUT), writeFile(1, "a"), writeFile(1, "b"), must(finishFile(1))),
            OUT)
        .cause()
        .isSameAs(failure);
    assertThat(io.calls).containsOnlyOnce("abort");
    assertThat(io.files).doesNotContainKey(OUT);
  }

  @ParameterizedTest
  @CsvSource({"status, signal", "open, signal", "read, signal", "read, interrupt", "read, close"})
  void aCancelledTaskEndsItsReads(String call, String how) throws Exception {
    var cancellation = new Cancellation();
    Thread self = Thread.currentThread();
    Script script = lent().stream(must(openFile(FILE)), "on_thread", must(readFile(1, 0, 10)));
    Scan scan =
        open(script).scan().withOptions(ReadOptions.defaults().withCancellation(cancellation));
    try (ArrowReader reader = scan.read(allocator)) {
      var stopped = new CompletableFuture<Throwable>();
      ThrowingCallable stop =
          switch (how) {
            case "signal" -> cancellation::cancel;
            case "interrupt" -> self::interrupt;
            default -> reader::close;
          };
      io.before(
          call,
          () -> {
            new Thread(() -> stopped.complete(catchThrowable(stop))).start();
            new CountDownLatch(1).await();
          });

      assertFails(CANCELLED, reader::loadNextBatch);

      assertThat(Thread.interrupted()).isEqualTo(how.equals("interrupt"));
      assertThat(stopped.get()).isNull();
    }
    await(() -> io.calls.contains("interrupted " + call));
    assertThat(failures(script)).map(Failure::getKind).containsExactly(FAILURE_KIND_CANCELLED);
  }

  @Test
  void anInterruptEndsTheListingOfAPlanAndNotItsSource() {
    Script script = lent();
    NativeSource source =
        open(
            script.on(
                "infer_schema", must(list(OUT, true)), script.options().get("on.infer_schema")));
    Thread self = Thread.currentThread();
    io.before(
        "list",
        () -> {
          self.interrupt();
          new CountDownLatch(1).await();
        });

    assertFails(CANCELLED, source::schema);

    assertThat(Thread.interrupted()).isTrue();
    io.before("list", () -> {});
    assertThat(source.schema()).isEqualTo(IDS);
  }

  @Test
  void closingAReaderEndsWhatTheLibraryReadsAhead() throws Exception {
    hangOn("read");
    Script script = lent().stream(openFile(FILE), inBackground(readFile(1, 0, 10)), idBatch(0, 1));

    try (ArrowReader reader = open(script).scan().read(allocator)) {
      assertThat(reader.loadNextBatch()).isTrue();
      await(() -> io.calls.contains("read"));
    }

    assertThat(failures(script)).map(Failure::getKind).containsExactly(FAILURE_KIND_CANCELLED);
  }

  @Test
  void aCancelledTaskCanCleanUp() {
    Script script =
        lent().on("abort_data_writer", must(list("mem://bucket", true)), must(delete(FILE)));
    var cancellation = new Cancellation();
    try (Writer writer = open(script).writer(IDS, WriteMode.APPEND)) {
      TaskWriter task = writer.taskFactory().open(TaskContext.of(0, 0), cancellation, lending);
      cancellation.cancel();
      task.close();
    }

    assertThat(io.files).isEmpty();
  }

  @Test
  void anInterruptDoesNotCutACommitShort() throws IOException {
    Thread self = Thread.currentThread();
    io.before("create", self::interrupt);
    Script script =
        lent().on("commit", must(createFile(OUT)), must(writeFile(1, "all")), must(finishFile(1)));

    try (Writer writer = open(script).writer(IDS, WriteMode.APPEND)) {
      writer.commit(List.of(finish(writer.taskFactory(), 0, 0)));
    }

    assertThat(Thread.interrupted()).isTrue();
    assertThat(io.files).containsEntry(OUT, "all");
  }

  @Test
  void aCommitThatTheStoreFailsIsAborted() {
    var denied = new IllegalStateException("denied");
    io.before(
        "rename",
        () -> {
          throw denied;
        });
    Script script = lent().on("commit", must(rename(FILE, OUT)));

    assertThatThrownBy(() -> write(script, refilling(1))).isSameAs(denied);

    assertThat(endings(script)).containsExactly("commit_data_writer", "commit", "abort");
  }
}
