package dev.nativesource.worker;

import static dev.nativesource.error.ErrorCode.CANCELLED;
import static dev.nativesource.error.ErrorCode.COMMIT_OUTCOME_UNKNOWN;
import static dev.nativesource.error.ErrorCode.WORKER_LOST;
import static dev.nativesource.testlibrary.Commands.log;
import static dev.nativesource.testlibrary.Rows.firstColumn;
import static dev.nativesource.worker.Workers.assertFails;
import static dev.nativesource.worker.Workers.await;
import static dev.nativesource.write.WriteMode.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.Cancellation;
import dev.nativesource.NativeSource;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.discovery.Isolation;
import dev.nativesource.scan.Partition;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.scan.Scan;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.stream.MicroBatchStream;
import dev.nativesource.testlibrary.Commands;
import dev.nativesource.testlibrary.Logs;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.testlibrary.TestLibrary;
import dev.nativesource.write.CommitMessage;
import dev.nativesource.write.TaskWriter;
import dev.nativesource.write.Writer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What callers see when a worker crashes or has to be killed. */
class LossTest extends IsolatedTest {
  private static final String HANG = log(3, "hanging") + " sleep 600000";

  /** Only for tests of the grace time: a slow machine can outlast it with an honest call. */
  private static final Isolation IMPATIENT = ISOLATION.withGraceTime(Duration.ofMillis(1500));

  private static Script impatient() {
    return ids().in(TestLibrary.discovery().withIsolation(IMPATIENT));
  }

  /** A ledger dies with its worker, so this sink logs its aborts. */
  private static Script sink() {
    return ids().on("abort", log(3, "aborted")).on("abort_data_writer", log(3, "aborted"));
  }

  private long write(Script sink) throws IOException {
    try (NativeSource source = ids().open();
        ArrowReader batches = source.scan().read(allocator);
        NativeSource target = sink.open()) {
      return target.write(batches, APPEND);
    }
  }

  private static CommitMessage emptyTask(Writer writer) {
    try (TaskWriter task = writer.taskFactory().open(0)) {
      return task.commit();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "segfault, died of SIGSEGV in [libspark_datasource_test_library",
    "on_thread segfault, died of SIGSEGV",
    "abort, died of SIGABRT",
    "exit 0, exited with status 0"
  })
  void aCrashNamesItsSignalAndTheLastOutput(String crash, String summary) {
    String output = "first words\n" + "filler\n".repeat(30) + "last words";
    assertFails(
            WORKER_LOST,
            () -> read(ids().stream(BATCH, log(2, "last log"), print(output), crash)),
            "test_library could not read a partition: its worker process",
            summary)
        .hasMessageNotContaining("first words")
        .hasMessageEndingWith("filler\nlast words");
    assertThat(logged("last log")).isOne();
  }

  @Test
  void aLibraryThatCrashesWhileItLoadsIsReported(@TempDir Path directory) throws IOException {
    Path library = directory.resolve(TestLibrary.FILE_NAME);
    Path source = directory.resolve("crash.c");
    Files.writeString(
        source,
        """
        #include <stdio.h>
        #include <stdlib.h>
        __attribute__((constructor)) void f(void) { puts("never flushed"); abort(); }
        """);
    TestLibrary.compile(library, List.of(source.toString()));
    Script script = ids().in(TestLibrary.discovery(library).withIsolation(ISOLATION));
    assertFails(WORKER_LOST, script::open, "could not be loaded", "SIGABRT", "never flushed");
  }

  @Test
  void aCrashFailsTheOtherTasksButNotWhatPlannedThem() throws IOException {
    Script script = ids().option("partitions", 2).stream(0, BATCH, BATCH).stream(1, "segfault");
    try (NativeSource source = script.open();
        MicroBatchStream stream = source.stream();
        ArrowReader bystander = source.scan().partitions().getFirst().open(allocator)) {
      assertThat(bystander.loadNextBatch()).isTrue();
      var partitions = source.scan().partitions();
      assertFails(WORKER_LOST, () -> firstColumn(partitions.getLast().open(allocator)), "SIGSEGV");
      assertThat(bystander.getVectorSchemaRoot().getVector(0).getObject(1)).isEqualTo(1L);
      assertFails(WORKER_LOST, bystander::loadNextBatch, "SIGSEGV");
      assertThat(stream.planPartitions(stream.initialOffset(), stream.latestOffset())).hasSize(2);
      assertThat(firstColumn(partitions.getFirst().open(allocator))).hasSize(4);
    }
  }

  @Test
  void handlesEndWithTheirWorkerButASourceStillOpensNewOnes() throws Exception {
    try (NativeSource source = sink().open();
        MicroBatchStream stream = source.stream();
        Writer writer = source.writer(SourceSchema.of(ID), APPEND)) {
      List<CommitMessage> messages = List.of(emptyTask(writer));
      Workers.killAll();
      assertFails(WORKER_LOST, stream::latestOffset, "give its latest offset", "died of SIGKILL");
      assertFails(WORKER_LOST, () -> writer.commit(messages), "could not commit", "SIGKILL");
      assertThat(firstColumn(source.scan().read(allocator))).isEqualTo(IDS);
      try (MicroBatchStream fresh = source.stream()) {
        assertThat(fresh.latestOffset()).isNotEqualTo(fresh.initialOffset());
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"write", "commit_data_writer"})
  void aWriteIsAbortedAfterItsTaskCrashed(String step) {
    assertFails(WORKER_LOST, () -> write(sink().on(step, "segfault")), "SIGSEGV")
        .hasNoSuppressedExceptions();
    assertThat(logged("aborted")).isOne();
  }

  @Test
  void aTaskThatCrashedCanBeTriedAgain(@TempDir Path directory) {
    String once = "segfault_once " + Commands.text(directory.resolve("crashed").toString());
    try (NativeSource source = sink().on("write", once, "discard").open();
        Writer writer = source.writer(SourceSchema.of(ID), APPEND)) {
      assertFails(WORKER_LOST, () -> emptyTask(writer), "SIGSEGV");
      writer.commit(List.of(emptyTask(writer)));
    }
    assertThat(logged("aborted")).isZero();
  }

  @Test
  void aCommitThatCrashedHasAnUnknownOutcomeAndIsNotAborted() {
    assertFails(
            COMMIT_OUTCOME_UNKNOWN,
            () -> write(sink().on("commit", "abort")),
            "could not commit: the outcome is unknown",
            "SIGABRT")
        .hasNoSuppressedExceptions();
    assertThat(logged("aborted")).isZero();
  }

  @Test
  void aCrashInCloseIsLogged() {
    ids().on("close", "abort").open().close();
    assertThat(Logs.lines()).anyMatch(line -> line.matches("(?s)WARN .*not close.*SIGABRT.*"));
  }

  @Test
  void aCallThatIgnoresCancellationEndsAfterTheGraceTime() throws Exception {
    var cancellation = new Cancellation();
    try (NativeSource source = impatient().stream(HANG).open();
        var threads = Executors.newCachedThreadPool()) {
      Scan scan = source.scan();
      Scan cancellable = scan.withOptions(ReadOptions.defaults().withCancellation(cancellation));
      Future<?> bystander =
          threads.submit(
              () ->
                  assertFails(
                      WORKER_LOST,
                      () -> firstColumn(scan.read(allocator)),
                      "was killed because a call went on for 1.5 s after its task was cancelled"));
      Future<?> cancelled =
          threads.submit(
              () ->
                  assertFails(
                      CANCELLED, () -> firstColumn(cancellable.read(allocator)), "for 1.5 s"));
      await(() -> logged("hanging") == 2);
      long start = System.nanoTime();
      cancellation.cancel();
      cancelled.get();
      assertThat(System.nanoTime() - start).isGreaterThan(IMPATIENT.graceTime().toNanos());
      bystander.get();
    }
    assertThat(read(impatient())).isEqualTo(IDS);
  }

  @Test
  void anInterruptEndsPlanningToo() throws Exception {
    var stillInterrupted = new CompletableFuture<Boolean>();
    Thread caller =
        Thread.ofPlatform()
            .uncaughtExceptionHandler(
                (_, failure) -> stillInterrupted.completeExceptionally(failure))
            .start(
                () -> {
                  assertFails(
                      CANCELLED, () -> read(impatient().on("plan_partitions", HANG)), "was killed");
                  stillInterrupted.complete(Thread.interrupted());
                });
    await(() -> logged("hanging") == 1);
    caller.interrupt();
    assertThat(stillInterrupted.get()).isTrue();
  }

  @Test
  void aSlowCallIsLeftAloneUnlessItIsCancelled() {
    assertThat(read(impatient().stream("sleep 1800", BATCH))).isEqualTo(IDS);
  }

  @ParameterizedTest
  @ValueSource(strings = {"commit", "abort"})
  void anInterruptNeverEndsACommitOrAnAbort(String step) {
    try (NativeSource source = impatient().on(step, "sleep 1800", log(3, "settled")).open();
        Writer writer = source.writer(SourceSchema.of(ID), APPEND)) {
      List<CommitMessage> messages = List.of(emptyTask(writer));
      Thread.currentThread().interrupt();
      if (step.equals("commit")) {
        writer.commit(messages);
      } else {
        writer.abort(messages);
      }
      assertThat(Thread.interrupted()).isTrue();
    }
    assertThat(logged("settled")).isOne();
  }

  @Test
  void bystandersOfASlowCloseAreToldSo() throws IOException {
    // Far below the sleep, so that even a host that stalls sees the time run out.
    Discovery hasty =
        TestLibrary.discovery().withIsolation(ISOLATION.withGraceTime(Duration.ofMillis(100)));
    try (NativeSource other = ids().in(hasty).stream(BATCH, BATCH).open();
        ArrowReader bystander = other.scan().read(allocator)) {
      assertThat(bystander.loadNextBatch()).isTrue();
      Partition partition;
      try (NativeSource source = ids().in(hasty).on("close", "sleep 2000").open()) {
        partition = source.scan().partitions().getFirst();
      }
      partition.open(allocator).close();
      assertFails(WORKER_LOST, bystander::loadNextBatch, "a handle took more than 0.1 s to close");
    }
  }

  @Test
  void aCancellationEndsALoadThatHangsAndTheWaitForIt(@TempDir Path directory) throws Exception {
    Path library = directory.resolve(TestLibrary.FILE_NAME);
    Path flag = directory.resolve("hang");
    Path source = directory.resolve("hang.c");
    Files.writeString(
        source,
        """
        #include <stdio.h>
        #include <unistd.h>
        __attribute__((constructor)) void hang(void) {
          if (unlink("%s") == 0) { puts("hanging"); sleep(600); }
        }
        """
            .formatted(flag));
    TestLibrary.compileWith(library, List.of(source.toString()));
    Partition partition;
    try (NativeSource planner =
        ids().in(Discovery.ofLibrary(library).withIsolation(IMPATIENT)).open()) {
      partition = planner.scan().partitions().getFirst();
    }
    Files.createFile(flag);
    var first = new Cancellation();
    var second = new Cancellation();
    try (var threads = Executors.newCachedThreadPool()) {
      Future<?> loading = threads.submit(() -> assertCancelled(partition, first, "was killed"));
      await(() -> logged("hanging") == 1);
      var waiting =
          new FutureTask<>(
              () -> assertCancelled(partition, second, "waited for its library to load"), true);
      Thread waiter = Thread.ofPlatform().start(waiting);
      await(() -> waiter.getState() == Thread.State.TIMED_WAITING || waiting.isDone());
      second.cancel();
      waiting.get();
      first.cancel();
      loading.get();
    }
    assertThat(firstColumn(partition.open(allocator))).isEqualTo(IDS);
  }

  private void assertCancelled(Partition partition, Cancellation cancellation, String words) {
    ReadOptions options = ReadOptions.defaults().withCancellation(cancellation);
    assertFails(CANCELLED, () -> firstColumn(partition.open(allocator, options)), words);
  }
}
