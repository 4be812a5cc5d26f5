package dev.nativesource.boundary;

import static dev.nativesource.error.ErrorCode.CANCELLED;
import static dev.nativesource.testlibrary.Commands.fail;
import static dev.nativesource.testlibrary.Rows.drain;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.nativesource.Cancellation;
import dev.nativesource.TaskContext;
import dev.nativesource.error.CancelledException;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.scan.Partition;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.scan.Scan;
import dev.nativesource.testlibrary.Logs;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.testlibrary.Threads;
import java.io.IOException;
import java.util.List;
import java.util.OptionalLong;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Stopping a read from another thread, and what {@code is_interrupted} says. */
class CancellationTest extends BoundaryTest {
  private final Threads threads = Threads.fixed(16);
  private final Cancellation cancellation = new Cancellation();
  private final ReadOptions cancellable = ReadOptions.defaults().withCancellation(cancellation);

  @AfterEach
  void stopThreads() {
    threads.close();
  }

  private static void awaitBlockedCalls(Script script, int calls) throws InterruptedException {
    await(() -> script.ledger().count("waiting_calls") == calls);
  }

  private static void assertCancelled(Future<?> read) {
    assertThatThrownBy(read::get)
        .cause()
        .isInstanceOf(CancelledException.class)
        .hasMessageContaining("test_library could not");
  }

  /** A library may answer an interrupt with the end of its stream, an error or one more batch. */
  static Stream<Arguments> answersAndThreads() {
    return Stream.of("", fail("interrupted"), idBatch(0, 1))
        .flatMap(answer -> Stream.of(arguments(answer, 1), arguments(answer, 2)));
  }

  /** The sleep leaves time for a release that does not wait, which the ledger would count. */
  private Script blocking(String answer) {
    return ids().option("partitions", 2).stream("await_interrupt sleep 50", answer);
  }

  @ParameterizedTest
  @MethodSource("answersAndThreads")
  void closeInterruptsGetNextAndWaitsForIt(String answer, int parallelism) throws Exception {
    Script script = blocking(answer);
    ArrowReader reader = open(script).scan().parallelism(parallelism).read(allocator);
    Future<Boolean> read = threads.submit(reader::loadNextBatch);
    awaitBlockedCalls(script, parallelism);
    reader.close();
    assertThat(script.ledger().count("interrupts_seen")).isEqualTo(parallelism);
    assertThat(script.ledger().count("live_streams")).isZero();
    // The threads of a parallel scan may block before the caller has asked for a batch.
    assertThatThrownBy(read::get).cause().hasMessageMatching(".*(was cancelled|is closed)");
  }

  @ParameterizedTest
  @MethodSource("answersAndThreads")
  void cancelInterruptsGetNext(String answer, int parallelism) throws Exception {
    Script script = blocking(answer);
    Scan scan = open(script).scan().parallelism(parallelism).withOptions(cancellable);
    Future<?> read = threads.submit(() -> rows(scan));
    awaitBlockedCalls(script, parallelism);
    cancellation.cancel();
    assertCancelled(read);
    assertThat(script.ledger().count("interrupts_seen")).isEqualTo(parallelism);
  }

  @ParameterizedTest
  @MethodSource("answersAndThreads")
  void interruptingTheCallerInterruptsGetNext(String answer, int parallelism) throws Exception {
    Script script = blocking(answer);
    Scan scan = open(script).scan().parallelism(parallelism);
    var caller = new CompletableFuture<Thread>();
    Future<Boolean> stillInterrupted =
        threads.submit(
            () -> {
              caller.complete(Thread.currentThread());
              assertFails(CANCELLED, () -> rows(scan), "test_library");
              return Thread.interrupted();
            });
    awaitBlockedCalls(script, parallelism);
    caller.get().interrupt();
    assertThat(stillInterrupted.get()).isTrue();
    assertThat(script.ledger().count("interrupts_seen")).isEqualTo(parallelism);
  }

  @ParameterizedTest
  @ValueSource(strings = {"open_partition", "read", "get_schema"})
  void cancelReachesALibrarysOwnThreadWhileAPartitionOpens(String step) throws Exception {
    Script script = ids().on(step, "on_thread await_interrupt");
    Partition partition = open(script).scan().partitions().get(0);
    Future<?> read = threads.submit(() -> drain(partition.open(allocator, cancellable)));
    awaitBlockedCalls(script, 1);
    cancellation.cancel();
    assertCancelled(read);
    assertThat(script.ledger().count("interrupts_seen")).isOne();
  }

  @Test
  void cancelStopsALibraryThatNeverAsks() throws IOException {
    Script script = ids().stream(idBatch(0, 1), idBatch(1, 2));
    Scan scan = open(script).scan().withOptions(cancellable);
    try (ArrowReader reader = scan.read(allocator)) {
      assertThat(reader.loadNextBatch()).isTrue();
      cancellation.cancel();
      assertFails(CANCELLED, reader::loadNextBatch, "cancelled");
    }
    assertFails(CANCELLED, () -> rows(scan), "cancelled");
    assertThat(script.ledger().count("batches_sent")).isOne();
  }

  @Test
  void closingAReaderLeavesTheCallersSignalAlone() {
    Scan scan = open(ids().stream(idBatch(0, 1))).scan().withOptions(cancellable);
    assertThat(rows(scan)).isEqualTo(rows(scan)).hasSize(1);
    assertThat(cancellation.isCancelled()).isFalse();
  }

  @Test
  void aConditionThatThrowsInAnUpcallDoesNotEndTheJvm() throws Exception {
    Thread caller = Thread.currentThread();
    Cancellation broken =
        Cancellation.when(
            () -> {
              if (!Thread.currentThread().equals(caller)) {
                throw new IllegalStateException("broken condition");
              }
              return false;
            });
    var task = new TaskContext(0, 0, 0, 0, OptionalLong.of(41));
    Script script = ids().stream("on_thread ask_interrupted 41", idBatch(0, 1));
    Logs.clear();
    assertThat(
            rows(
                open(script)
                    .scan()
                    .withOptions(ReadOptions.defaults().withTask(task).withCancellation(broken))))
        .hasSize(1);
    assertThat(Logs.lines()).anyMatch(line -> line.startsWith("WARN") && line.contains("task 41"));
  }

  private boolean isInterrupted(long id) {
    Script asking = script().on("open_source", "ask_interrupted " + id);
    open(asking);
    return asking.ledger().details("interrupted").get(0)[0] != 0;
  }

  @Test
  void aTaskIsInterruptedOnceItHasEndedAndAForeignOneNever() throws IOException {
    Script script = ids().option("partitions", 2);
    List<Partition> partitions = open(script).scan().partitions();
    drain(partitions.get(0).open(allocator));
    try (ArrowReader live = partitions.get(1).open(allocator)) {
      List<Messages.TaskContext> tasks =
          script.ledger().requests("open_partition", Messages.TaskContext.parser());
      assertThat(tasks).map(Messages.TaskContext::getPartitionId).containsExactly(0, 1);
      assertThat(tasks)
          .map(task -> isInterrupted(task.getTaskAttemptId()))
          .containsExactly(true, false);
      assertThat(live.loadNextBatch()).isFalse();
    }
    assertThat(isInterrupted(123_456)).isFalse();
    assertThat(isInterrupted(-1)).isFalse();
  }

  @Test
  void anEnginesTaskLivesUntilItsLastReaderCloses() throws IOException {
    Script script = ids();
    Partition partition = open(script).scan().partitions().get(0);
    var options = ReadOptions.defaults().withTask(new TaskContext(1, 2, 3, 4, OptionalLong.of(42)));
    ArrowReader first = partition.open(allocator, options);
    ArrowReader second = partition.open(allocator, options);
    first.close();
    assertThat(isInterrupted(42)).isFalse();
    second.close();
    assertThat(isInterrupted(42)).isTrue();
    assertThat(script.ledger().requests("open_partition", Messages.TaskContext.parser()))
        .containsOnly(
            Messages.TaskContext.newBuilder()
                .setStageId(1)
                .setStageAttemptNumber(2)
                .setPartitionId(3)
                .setAttemptNumber(4)
                .setTaskAttemptId(42)
                .build());
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void closeMayRaceWithAReaderAtAnyPoint(int parallelism) throws Exception {
    Script script = script().option("shape", "mixed16").option("partitions", 20_000);
    Scan scan = open(script.option("batches", 200)).scan().parallelism(parallelism);
    var random = new Random(1);
    for (int round = 0; round < 40; round++) {
      ArrowReader reader = scan.read(allocator);
      Future<?> read =
          threads.submit(
              () -> {
                while (reader.loadNextBatch()) {
                  Thread.onSpinWait();
                }
                return null;
              });
      LockSupport.parkNanos(random.nextInt(2_000_000));
      Future<?> otherClose =
          threads.submit(
              () -> {
                reader.close();
                return null;
              });
      reader.close();
      otherClose.get();
      assertThatThrownBy(read::get).cause().hasMessageMatching(".*(was cancelled|is closed)");
      assertThat(allocator.getAllocatedMemory()).isZero();
    }
  }
}
