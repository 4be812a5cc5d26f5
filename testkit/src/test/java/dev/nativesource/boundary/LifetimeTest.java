package dev.nativesource.boundary;

import static dev.nativesource.error.ErrorCode.CLOSED;
import static dev.nativesource.predicate.Predicates.column;
import static dev.nativesource.schema.Column.optional;
import static dev.nativesource.schema.ColumnType.LONG;
import static dev.nativesource.schema.ColumnType.STRING;
import static dev.nativesource.testlibrary.RawArrays.ints;
import static dev.nativesource.testlibrary.RawArrays.list;
import static dev.nativesource.testlibrary.RawArrays.longs;
import static dev.nativesource.testlibrary.RawArrays.range;
import static dev.nativesource.testlibrary.RawArrays.strings;
import static dev.nativesource.testlibrary.RawArrays.struct;
import static dev.nativesource.testlibrary.Rows.drain;
import static dev.nativesource.testlibrary.Rows.firstColumn;
import static dev.nativesource.testlibrary.Rows.listOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.NativeSource;
import dev.nativesource.scan.Partition;
import dev.nativesource.scan.Reader;
import dev.nativesource.scan.Scan;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.testlibrary.Ledger;
import dev.nativesource.testlibrary.Lists;
import dev.nativesource.testlibrary.Logs;
import dev.nativesource.testlibrary.RawArray;
import dev.nativesource.testlibrary.Rows;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.testlibrary.TestLibrary;
import dev.nativesource.testlibrary.Threads;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.util.TransferPair;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Who owns handles and memory, and until when. */
class LifetimeTest extends BoundaryTest {
  private static final List<Object> ROW = listOf(1, "b", listOf(7), listOf(3));

  /** Returns two batches that take several allocations each. The second row is {@link #ROW}. */
  private Script mixed() {
    RawArray batch =
        struct(
            ints(9, 0, 1).slice(1, 2).named("n"),
            ints(0, 1).dictionary(strings("a", "b")).named("s"),
            list(range(5, 8).nullsAt(1), 0, 1, 2, 3).slice(1, 2).named("l"),
            struct(range(2, 4).named("x")).nullsAt(0).named("t"));
    return script()
        .declares(
            optional("n", LONG),
            optional("s", STRING),
            optional("l", arrayOf(LONG)),
            optional("t", structOf(optional("x", LONG))))
        .sends(batch, batch);
  }

  /** Returns how many of the caller's batches are still the library's. A worker sends copies. */
  private static long lent(int batches) {
    return TestLibrary.ISOLATED ? 0 : batches;
  }

  @Test
  void theLibrarysMemoryCountsAgainstTheAllocator() throws IOException {
    Script script = script().option("shape", "int64x16").option("batches", 3);
    long batchBytes = 16 * 8192 * Long.BYTES;
    try (ArrowReader reader = open(script).scan().read(allocator)) {
      while (reader.loadNextBatch()) {
        assertThat(allocator.getAllocatedMemory()).isBetween(batchBytes, batchBytes * 11 / 10);
      }
    }
    assertThat(script.ledger().count("peak_batches")).isOne();
    try (BufferAllocator small = allocator.newChildAllocator("small", 0, batchBytes / 2)) {
      assertThatThrownBy(() -> drain(open(script).scan().read(small)))
          .isInstanceOf(OutOfMemoryException.class)
          .hasMessageContaining("limit");
    }
  }

  /** It raises the limit in small steps, so that each allocation of a batch is once the last. */
  @ParameterizedTest
  @CsvSource({"false, 1", "true, 1", "true, 2"})
  void runningOutOfMemoryAnywhereInABatchReleasesItOnce(boolean filtered, int threads) {
    Scan all = open(mixed().option("partitions", 2)).scan().parallelism(threads);
    Scan scan = filtered ? all.where(column("s").equalTo("b")) : all;
    int failures = 0;
    for (long limit = 0; ; limit += 4, failures++) {
      try (BufferAllocator limited = allocator.newChildAllocator("limited", 0, limit)) {
        assertThat(drain(scan.read(limited))).hasSize(filtered ? 4 : 8).contains(ROW);
        break;
      } catch (OutOfMemoryException e) {
        assertThat(e).hasNoSuppressedExceptions().hasMessageContaining("limit");
      }
    }
    assertThat(failures).isGreaterThan(10);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void transferredVectorsOutliveTheirReaderAndSource(boolean toAnotherAllocator)
      throws IOException {
    Script script = mixed();
    List<ValueVector> kept = new ArrayList<>();
    try (BufferAllocator other = allocator.newChildAllocator("other", 0, Long.MAX_VALUE)) {
      try (BufferAllocator own = allocator.newChildAllocator("own", 0, Long.MAX_VALUE);
          NativeSource source = script.open();
          ArrowReader reader = source.scan().read(toAnotherAllocator ? own : other)) {
        while (reader.loadNextBatch()) {
          for (FieldVector vector : reader.getVectorSchemaRoot().getFieldVectors()) {
            TransferPair pair = vector.getTransferPair(other);
            pair.transfer();
            kept.add(pair.getTo());
          }
        }
      }
      assertThat(script.ledger().count("live_handles")).isZero();
      assertThat(script.ledger().count("live_batches")).isEqualTo(lent(2));
      for (int i = 0; i < kept.size(); i++) {
        assertThat(Lists.last(Rows.of(kept.get(i)))).isEqualTo(ROW.get(i % ROW.size()));
        kept.get(i).close();
      }
    }
  }

  @Test
  void aSliceAndAnUnloadedBatchOutliveTheNextBatch() throws IOException {
    try (ArrowReader reader = open(mixed()).scan().read(allocator)) {
      assertThat(reader.loadNextBatch()).isTrue();
      VectorSchemaRoot root = reader.getVectorSchemaRoot();
      try (VectorSchemaRoot slice = root.slice(1, 1);
          ArrowRecordBatch unloaded = new VectorUnloader(root).getRecordBatch();
          VectorSchemaRoot copy = VectorSchemaRoot.create(root.getSchema(), allocator)) {
        assertThat(drain(reader)).hasSize(2);
        new VectorLoader(copy).load(unloaded);
        assertThat(Rows.of(slice)).containsExactly(ROW);
        assertThat(Rows.of(copy)).hasSize(2).endsWith(ROW);
      }
    }
  }

  @Test
  void aBatchMayBeReleasedOnAnotherThread() throws Exception {
    Script script = ids().stream(idBatch(0, 2));
    TransferPair pair;
    try (ArrowReader reader = open(script).scan().read(allocator)) {
      assertThat(reader.loadNextBatch()).isTrue();
      pair = reader.getVectorSchemaRoot().getVector(0).getTransferPair(allocator);
      pair.transfer();
    }
    assertThat(script.ledger().count("live_batches")).isEqualTo(lent(1));
    try (Threads thread = Threads.virtualThreadPerTask()) {
      thread.submit(pair.getTo()::close).get();
    }
  }

  @Test
  void theNextBatchIsWholeAfterTheCallerClosedTheVectors() throws IOException {
    ColumnType twice = structOf(optional("a", LONG), optional("a", STRING));
    RawArray inner = struct(longs(1).named("a"), strings("x").named("a"));
    RawArray outer = struct(inner.named("s"), list(struct(longs(2).named("id")), 0, 1).named("l"));
    Column column =
        optional("c", structOf(optional("s", twice), optional("l", arrayOf(structOf(ID)))));
    try (ArrowReader reader = open(oneColumn(column, outer, outer, outer)).scan().read(allocator)) {
      for (int batch = 0; batch < 3; batch++) {
        assertThat(reader.loadNextBatch()).isTrue();
        assertThat(Rows.of(reader.getVectorSchemaRoot().getVector(0)))
            .containsExactly(listOf(listOf(1, "x"), listOf(listOf(2))));
        reader.getVectorSchemaRoot().close();
      }
    }
  }

  @Test
  void aNullThatTheCallerSetsStaysInItsColumnAndBatch() throws IOException {
    RawArray batch = struct(range(0, 2).named("a"), range(0, 2).named("b"));
    Script script = script().declares(optional("a", LONG), optional("b", LONG)).sends(batch, batch);
    try (ArrowReader reader = open(script).scan().read(allocator)) {
      VectorSchemaRoot root = reader.getVectorSchemaRoot();
      assertThat(reader.loadNextBatch()).isTrue();
      root.getVector("a").setNull(0);
      assertThat(Rows.of(root)).containsExactly(listOf(null, 0), listOf(1, 1));
      assertThat(reader.loadNextBatch()).isTrue();
      assertThat(Rows.of(root)).containsExactly(listOf(0, 0), listOf(1, 1));
    }
  }

  @Test
  void useAfterCloseIsRefusedAndClosingTwiceDoesNothing() throws IOException {
    NativeSource source = open(ids().stream(idBatch(0, 2)));
    Scan scan = source.scan();
    Reader reader = scan.reader();
    ArrowReader batches = scan.read(allocator);
    for (int time = 0; time < 2; time++) {
      batches.close();
      reader.close();
      source.close();
    }
    assertFails(CLOSED, batches::loadNextBatch, "reader is closed");
    assertFails(CLOSED, reader::planPartitions, "reader", "is closed");
    assertFails(CLOSED, source::schema, "source", "is closed");
    assertFails(CLOSED, source::scan, "source", "is closed");
    assertFails(CLOSED, () -> scan.read(allocator), "source", "is closed");
  }

  @Test
  void whatASourceOpenedWorksAfterItIsClosed() {
    NativeSource source = open(ids().option("partitions", 2).stream(idBatch(0, 2)));
    ArrowReader batches = source.scan().read(allocator);
    List<Partition> partitions;
    try (Reader reader = source.scan().reader()) {
      source.close();
      partitions = reader.planPartitions();
    }
    assertThat(firstColumn(batches)).isEqualTo(listOf(0, 1, 0, 1));
    assertThat(firstColumn(Lists.last(partitions).open(allocator))).isEqualTo(listOf(0, 1));
  }

  enum Abandoned {
    SOURCE,
    READER,
    PARTITION,
    SCAN,
    PARALLEL_SCAN
  }

  @ParameterizedTest
  @EnumSource
  void aCleanerFreesWhatWasNeverClosedAndWarns(Abandoned kind) throws Exception {
    Script script =
        script().option("shape", "int64x16").option("partitions", 2).option("batches", 9);
    Logs.clear();
    // Vectors are the caller's to close, because it may still read them without their reader.
    try (VectorSchemaRoot kept = abandon(kind, script)) {
      await(
          () -> {
            System.gc();
            Ledger ledger = script.ledger();
            return ledger.count("live_handles") == 0
                && ledger.count("live_batches") == lent(kept == null ? 0 : 1);
          });
      if (kept != null) {
        assertThat(Rows.of(kept.getVector(0))).isEqualTo(idRange(0, 8192));
      }
    }
    await(() -> allocator.getAllocatedMemory() == 0);
    assertThat(Logs.lines())
        .anyMatch(line -> line.matches("WARN .*test_library was never closed.*"));
  }

  /** Returns the batch that was loaded, if there is one. */
  private VectorSchemaRoot abandon(Abandoned kind, Script script) throws IOException {
    if (kind == Abandoned.SOURCE) {
      script.open();
      return null;
    }
    try (NativeSource source = script.open()) {
      Scan scan = source.scan().parallelism(kind == Abandoned.PARALLEL_SCAN ? 2 : 1);
      if (kind == Abandoned.READER) {
        scan.reader();
        return null;
      }
      ArrowReader reader =
          kind == Abandoned.PARTITION
              ? scan.partitions().get(0).open(allocator)
              : scan.read(allocator);
      assertThat(reader.loadNextBatch()).isTrue();
      return reader.getVectorSchemaRoot();
    }
  }
}
