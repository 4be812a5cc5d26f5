package dev.nativesource.boundary;

import static dev.nativesource.error.ErrorCode.CANCELLED;
import static dev.nativesource.error.ErrorCode.INVALID_ARGUMENT;
import static dev.nativesource.error.ErrorCode.SOURCE_FAILED;
import static dev.nativesource.error.ErrorCode.UNSUPPORTED_OPERATION;
import static dev.nativesource.internal.wire.Extensions.Extension.EXTENSION_PARTITIONED_WRITES_VALUE;
import static dev.nativesource.testlibrary.Commands.fail;
import static dev.nativesource.write.WriteMode.APPEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.Cancellation;
import dev.nativesource.NativeSource;
import dev.nativesource.internal.wire.Extensions.OpenRequestCompanion;
import dev.nativesource.scan.Scan;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.write.Epoch;
import dev.nativesource.write.WriteOptions;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Writes with {@link WriteOptions}: several threads, and columns to partition by. */
class ParallelWriteTest extends SinkTest {
  private static final WriteOptions THREE_THREADS = WriteOptions.defaults().withParallelism(3);

  private long write(Script sink, ArrowReader batches, WriteOptions options) throws IOException {
    try (batches) {
      return open(sink).write(batches, APPEND, options);
    }
  }

  /** Partition p has the ids from 10p to 10p + 9. */
  private Script tens(int partitions) {
    Script script = ids().option("partitions", partitions);
    for (int p = 0; p < partitions; p++) {
      script.stream(p, idBatch(10L * p, 10L * p + 10));
    }
    return script;
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 200})
  void eachRowOfARefilledRootArrivesOnce(int batches) throws Throwable {
    Script sink = sink();
    var reported = new AtomicLong();
    Set<Thread> readers = ConcurrentHashMap.newKeySet();
    WriteOptions options =
        THREE_THREADS.withProgress(
            rows -> {
              reported.addAndGet(rows);
              readers.add(Thread.currentThread());
            });
    assertThat(write(sink, refilling(batches), options)).isEqualTo(3L * batches);
    assertThat(reported).hasValue(3L * batches);
    assertThat(readers).isSubsetOf(Thread.currentThread());
    assertThat(receivedFirsts(sink)).containsExactlyInAnyOrderElementsOf(idRange(0, 3L * batches));
    assertThat(tasks(commitOf(sink).getMessagesList())).containsExactly("0/0", "1/0", "2/0");
  }

  @Test
  void aScanIsSharedOutByPartitionUnlessItHasALimit() throws Throwable {
    Scan scan = open(tens(7)).scan();
    Script whole = sink();
    assertThat(open(whole).write(scan, APPEND, THREE_THREADS)).isEqualTo(70);
    assertThat(receivedFirsts(whole)).containsExactlyInAnyOrderElementsOf(idRange(0, 70));
    assertThat(tasks(commitOf(whole).getMessagesList())).containsExactly("0/0", "1/0", "2/0");

    Script limited = sink();
    assertThat(open(limited).write(scan.limit(25), APPEND, THREE_THREADS)).isEqualTo(25);
    assertThat(receivedFirsts(limited)).isEqualTo(idRange(0, 25));
  }

  @Test
  void theReadersFailureAbortsEveryTask() {
    Script sink = sink();
    var failure = new IOException("disk");
    assertThatThrownBy(() -> write(sink, refilling(50, failure), THREE_THREADS)).isSameAs(failure);
    assertThat(endings(sink)).doesNotContain("commit", "commit_data_writer").endsWith("abort");
  }

  @ParameterizedTest
  @ValueSource(strings = {"open_data_writer", "write", "commit_data_writer"})
  void aTasksFailureAbortsTheWrite(String step) {
    Script sink = sink().on(step, fail("no room"));
    assertFails(SOURCE_FAILED, () -> write(sink, refilling(50), THREE_THREADS), "no room");
    assertThat(endings(sink)).doesNotContain("commit").endsWith("abort");
  }

  @Test
  void aFailureOnAnotherThreadStopsTheCallersEndlessTask() {
    Script sink = sink();
    Scan endless =
        open(script()
                .option("shape", "string1")
                .option("partitions", 2)
                .option("batches", 1L << 40))
            .scan();
    Thread caller = Thread.currentThread();
    var failure = new IllegalStateException("bug");
    WriteOptions options =
        THREE_THREADS.withProgress(
            rows -> {
              if (!Thread.currentThread().equals(caller)) {
                throw failure;
              }
            });
    assertThatThrownBy(() -> open(sink).write(endless, APPEND, options)).isSameAs(failure);
    assertThat(endings(sink)).doesNotContain("commit").endsWith("abort");
  }

  @Test
  void aSignalAbortsTheWrite() {
    Script sink = sink();
    var stop = new Cancellation();
    WriteOptions options = THREE_THREADS.withCancellation(stop).withProgress(rows -> stop.cancel());
    assertFails(CANCELLED, () -> write(sink, refilling(Integer.MAX_VALUE), options));
    assertThat(endings(sink)).doesNotContain("commit").endsWith("abort");
  }

  @Test
  void aSinkThatDoesNotPartitionIsNotAsked() {
    Script sink = sink();
    WriteOptions options = WriteOptions.defaults().withPartitionBy("id");
    assertFails(
        UNSUPPORTED_OPERATION, () -> write(sink, refilling(1), options), "PARTITIONED_WRITE");
    assertThat(sink.ledger().steps()).doesNotContain("open_writer");
  }

  @Test
  void aSinkThatPartitionsGetsDistinctColumnsOfTheSchema() {
    Script script = sink().option("extensions", EXTENSION_PARTITIONED_WRITES_VALUE);
    NativeSource sink = open(script);
    assertFails(
        INVALID_ARGUMENT, () -> sink.writer(IDS, APPEND, List.of("ID")), "ID", "found 0 in id");
    assertFails(INVALID_ARGUMENT, () -> sink.writer(IDS, APPEND, List.of("id", "id")), "twice");
    sink.writer(IDS, APPEND, List.of("id"), new Epoch("query", 0)).close();
    assertThat(
            script
                .ledger()
                .request("open_writer", OpenRequestCompanion.parser())
                .getPartitionColumnsList())
        .containsExactly("id");
  }
}
