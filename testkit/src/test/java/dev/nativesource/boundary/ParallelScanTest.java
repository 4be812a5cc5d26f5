package dev.nativesource.boundary;

import static dev.nativesource.error.ErrorCode.CONTRACT_VIOLATED;
import static dev.nativesource.error.ErrorCode.SOURCE_FAILED;
import static dev.nativesource.predicate.Predicates.column;
import static dev.nativesource.testlibrary.Commands.batch;
import static dev.nativesource.testlibrary.Commands.fail;
import static dev.nativesource.testlibrary.RawArrays.longs;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.scan.Scan;
import dev.nativesource.testlibrary.Script;
import java.io.IOException;
import java.util.List;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Scans that read several partitions at once. */
class ParallelScanTest extends BoundaryTest {
  /** Returns a script in which partition p has the ids from 10p to 10p + 9, in two batches. */
  private Script tens(int partitions) {
    Script script = ids().option("partitions", partitions);
    for (int p = 0; p < partitions; p++) {
      script.stream(p, idBatch(10L * p, 10L * p + 4), idBatch(10L * p + 4, 10L * p + 10));
    }
    return script;
  }

  private Script endless() {
    return script().option("shape", "int64x16").option("partitions", 8).option("batches", 1L << 40);
  }

  @AfterEach
  void theScansThreadsEnd() throws InterruptedException {
    await(
        () ->
            Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().startsWith("nativesource-test_library")));
  }

  @Test
  void oneThreadReadsThePartitionsInOrderAndOneAtATime() {
    Script script = tens(7);
    assertThat(firsts(open(script).scan())).isEqualTo(idRange(0, 70));
    assertThat(script.ledger().count("peak_streams")).isOne();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 50})
  void everyRowComesOnceAndInItsPartitionsOrder(int threads) {
    List<Object> ids = firsts(open(tens(7)).scan().parallelism(threads));
    assertThat(ids).containsExactlyInAnyOrderElementsOf(idRange(0, 70));
    for (int p = 0; p < 7; p++) {
      assertThat(ids).containsSubsequence(idRange(10L * p, 10L * p + 10));
    }
  }

  @Test
  void itReadsAsManyPartitionsAtOnceAsItWasAskedTo() {
    Script script = tens(7).on("get_schema", "await_streams 3");
    assertThat(rows(open(script).scan().parallelism(3))).hasSize(70);
    assertThat(script.ledger().count("peak_streams")).isEqualTo(3);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 13, 54, 55, 99})
  void theLimitCountsMatchingRowsOfAllPartitions(int limit) {
    Scan scan = open(tens(7)).scan().parallelism(3).where(column("id").greaterThan(15));
    assertThat(firsts(scan.limit(limit)))
        .hasSize(Math.min(limit, 54))
        .doesNotHaveDuplicates()
        .isSubsetOf(idRange(16, 70));
  }

  @Test
  void aFailureStopsTheOtherPartitionsAndIsTheOneReported() {
    Script script =
        ids().option("partitions", 9).stream("await_interrupt", fail("only interrupted")).stream(
            1, "await_streams 3", idBatch(0, 1), fail("the real cause"));
    Scan scan = open(script).scan().parallelism(3);
    assertFails(SOURCE_FAILED, () -> rows(scan), "the real cause");
    assertThat(script.ledger().details("open_partition")).hasSize(3);
  }

  @Test
  void aMalformedBatchOrAFailedOpenFailsTheScan() {
    Scan malformed = open(tens(7).stream(5, batch(longs(1).nullsAt(0)))).scan().parallelism(3);
    assertFails(CONTRACT_VIOLATED, () -> rows(malformed), "column id");
    Scan unopened = open(tens(7).on("open_partition", fail("no such file"))).scan().parallelism(3);
    assertFails(SOURCE_FAILED, () -> rows(unopened), "no such file");
  }

  /** A batch has 1 MiB. */
  @ParameterizedTest
  @CsvSource({"8, 0", "256, 4", "100000, 16"})
  void aSlowCallerHoldsTheLibraryBack(long limitMebibytes, int spareBatches) throws Exception {
    allocator.setLimit(limitMebibytes << 20);
    long batchBytes = 16 * 8192 * Long.BYTES;
    Script script = endless();
    try (ArrowReader reader = open(script).scan().parallelism(3).read(allocator)) {
      for (int batch = 0; batch < 30; batch++) {
        assertThat(reader.loadNextBatch()).isTrue();
        Thread.sleep(3);
      }
      await(() -> allocator.getPeakMemoryAllocation() / batchBytes > 2 + spareBatches);
    }
    assertThat(allocator.getPeakMemoryAllocation() / batchBytes)
        .isBetween(2L, 2 * 3 + 1L + spareBatches);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 20})
  void closingEarlyReleasesWhatWasReadAhead(int batches) throws IOException {
    Script script = endless();
    try (ArrowReader reader = open(script).scan().parallelism(4).read(allocator)) {
      for (int batch = 0; batch < batches; batch++) {
        assertThat(reader.loadNextBatch()).isTrue();
      }
    }
    assertThat(script.ledger().count("live_batches")).isZero();
    assertThat(script.ledger().count("live_handles")).as("the source alone").isOne();
  }

  @Test
  void aLimitEndsAnEndlessScan() {
    assertThat(rows(open(endless()).scan().parallelism(4).select().limit(20_000))).hasSize(20_000);
  }
}
