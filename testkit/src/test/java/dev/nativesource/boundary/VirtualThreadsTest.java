package dev.nativesource.boundary;

import static dev.nativesource.error.ErrorCode.CANCELLED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.Cancellation;
import dev.nativesource.NativeSource;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.scan.Scan;
import dev.nativesource.testlibrary.ChildJvm;
import dev.nativesource.testlibrary.OneCarrierMain;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.testlibrary.TestLibrary;
import dev.nativesource.testlibrary.Threads;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A virtual thread leaves its carrier during a call, and notices nothing else. */
@EnabledForJreRange(min = JRE.JAVA_21)
class VirtualThreadsTest extends SinkTest {
  private final Threads threads = Threads.virtualThreadPerTask();

  @AfterEach
  void stopThreads() {
    threads.close();
  }

  private <T> T virtually(Callable<T> work) throws Exception {
    return threads.submit(work).get();
  }

  @Test
  void noEntryIntoALibraryHoldsTheCarrier(@TempDir Path gate) throws Exception {
    Process pipes = new ProcessBuilder("mkfifo", "ask", "answer").directory(gate.toFile()).start();
    assertThat(pipes.waitFor()).isZero();
    Path library = TestLibrary.file("-DGATED", "-finstrument-functions");
    ChildJvm jvm =
        new ChildJvm()
            .withVariable("GATE", gate.toString())
            .withFlag("-Disolated=" + TestLibrary.ISOLATED)
            .withFlag("-Drepository.root=" + System.getProperty("repository.root"))
            .withFlag("-Djdk.virtualThreadScheduler.parallelism=1")
            .withFlag("-Djdk.virtualThreadScheduler.maxPoolSize=1");
    assertThat(jvm.run(OneCarrierMain.class, List.of(library.toString()))).isEqualTo("16384 rows");
  }

  /** Interrupts work once the library waits for that. The work must keep its interrupt status. */
  private void assertInterruptReaches(Script script, Callable<?> work) throws Exception {
    var caller = new CompletableFuture<Thread>();
    Future<Boolean> stillInterrupted =
        threads.submit(
            () -> {
              caller.complete(Thread.currentThread());
              assertFails(CANCELLED, work::call, "was cancelled");
              return Thread.interrupted();
            });
    await(() -> script.ledger().count("waiting_calls") == 1);
    caller.get().interrupt();
    assertThat(stillInterrupted.get()).isTrue();
    assertThat(script.ledger().count("interrupts_seen")).isOne();
  }

  @ParameterizedTest
  @ValueSource(strings = {"await_interrupt", "on_thread await_interrupt"})
  void anInterruptReachesARead(String waiting) throws Exception {
    Script script = ids().stream(waiting, idBatch(0, 1));
    Scan scan = open(script).scan();
    assertInterruptReaches(script, () -> rows(scan));
    assertThat(virtually(() -> firsts(open(ids().stream(idBatch(0, 2))).scan())))
        .isEqualTo(idRange(0, 2));
  }

  @Test
  void anInterruptReachesAWriteAndItsAborts() throws Exception {
    Script sink = sink().on("write", "pull 1 await_interrupt pull -1");
    assertInterruptReaches(sink, () -> write(sink, refilling(3)));
    assertThat(endings(sink)).containsExactly("abort_data_writer", "abort");
  }

  @Test
  void cancellationReachesARead() throws Exception {
    var cancellation = new Cancellation();
    Script script = ids().stream("await_interrupt");
    Scan scan =
        open(script).scan().withOptions(ReadOptions.defaults().withCancellation(cancellation));
    Future<?> read = threads.submit(() -> assertFails(CANCELLED, () -> rows(scan)));
    await(() -> script.ledger().count("waiting_calls") == 1);
    cancellation.cancel();
    read.get();
  }

  @Test
  void aWritePullsItsBatchesOnTheCallersThread() throws Throwable {
    Script sink = sink();
    Set<Thread> pullers = ConcurrentHashMap.newKeySet();
    Thread caller =
        virtually(
            () -> {
              write(sink, noting(pullers, open(ids().stream(idBatch(0, 2), idBatch(2, 5)))));
              return Thread.currentThread();
            });
    assertThat(pullers).containsExactly(caller);
    assertThat(receivedFirsts(sink)).isEqualTo(idRange(0, 5));
  }

  private ArrowReader noting(Set<Thread> pullers, NativeSource source) {
    ArrowReader batches = source.scan().read(allocator);
    return new ArrowReader(allocator) {
      @Override
      public boolean loadNextBatch() throws IOException {
        pullers.add(Thread.currentThread());
        return batches.loadNextBatch();
      }

      @Override
      public VectorSchemaRoot getVectorSchemaRoot() throws IOException {
        return batches.getVectorSchemaRoot();
      }

      @Override
      public long bytesRead() {
        return 0;
      }

      @Override
      protected void closeReadSource() throws IOException {
        batches.close();
      }

      @Override
      protected Schema readSchema() {
        return IDS.toArrow();
      }
    };
  }

  @Test
  void aWriteThrowsWhatItsInputThrew() {
    for (Throwable failure : List.of(new IOException("input"), new StackOverflowError())) {
      StackTraceElement[] frames = failure.getStackTrace();
      assertThatThrownBy(() -> virtually(() -> write(sink(), refilling(2, failure))))
          .cause()
          .isSameAs(failure);
      assertThat(failure.getStackTrace()).isEqualTo(frames);
    }
  }

  @Test
  void aStackTraceLeadsFromTheFailureToTheCaller() throws Exception {
    Scan scan = open(ids().stream(idBatch(0, 1000))).scan();
    try (var tiny = new RootAllocator(1000);
        ArrowReader batches = scan.read(tiny)) {
      assertThatThrownBy(() -> virtually(() -> batches.loadNextBatch()))
          .cause()
          .isInstanceOf(OutOfMemoryException.class)
          .satisfies(
              failure ->
                  assertThat(failure.getStackTrace())
                      .extracting(StackTraceElement::getClassName)
                      .containsSubsequence(
                          "org.apache.arrow.memory.BaseAllocator", getClass().getName()));
    }
  }

  /** That is more calls than the pool gives a thread without waiting. */
  @Test
  @Tag(TestLibrary.IN_PROCESS)
  void callsThatWaitForEachOtherAllGetAThread() throws Exception {
    int count = 270;
    Scan scan = open(ids().stream("await_streams " + count, idBatch(0, 1))).scan();
    for (Future<List<Object>> read :
        threads.invokeAll(Collections.<Callable<List<Object>>>nCopies(count, () -> firsts(scan)))) {
      assertThat(read.get()).isEqualTo(idRange(0, 1));
    }
  }

  @Test
  @Tag(TestLibrary.IN_PROCESS)
  void idleThreadsKeepNoClassLoaderAndEnd() throws Exception {
    Script script = ids().stream(idBatch(0, 1));
    List<Thread> pool =
        virtually(
            () -> {
              rows(script);
              return poolThreads();
            });
    assertThat(pool)
        .isNotEmpty()
        .allMatch(thread -> thread.isDaemon() && thread.getContextClassLoader() == null);
    for (Thread thread : pool) {
      thread.join();
    }
  }

  private static List<Thread> poolThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().startsWith("nativesource-call-"))
        .toList();
  }
}
