package dev.nativesource.benchmarks;

import static dev.nativesource.write.WriteMode.APPEND;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.nativesource.NativeSource;
import java.io.IOException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;

/**
 * A reader written to a sink that discards it. We copy and check each batch; the peer does neither.
 */
final class WriteBenchmark {
  private static final int BATCHES = 200;

  private final BareLibrary bare = new BareLibrary(Workspace.TEST_LIBRARY);
  private final BufferAllocator allocator;

  private interface Side {
    void write(Map<String, String> script, ArrowReader batches) throws IOException;
  }

  private WriteBenchmark(BufferAllocator allocator) {
    this.allocator = allocator;
  }

  static List<Result> run() throws Exception {
    try (var allocator = new RootAllocator()) {
      var benchmark = new WriteBenchmark(allocator);
      return List.of(benchmark.race("export", true), benchmark.race("export-prebuilt", false));
    }
  }

  private Result race(String name, boolean refills) throws Exception {
    Race.checkEqual(name, received(WriteBenchmark::ours, refills), received(this::peer, refills));
    return new Race(5, 15)
        .run(
            name,
            "Data.exportArrayStream",
            () -> lap(WriteBenchmark::ours, refills),
            () -> lap(this::peer, refills));
  }

  private Race.Lap lap(Side side, boolean refills) throws IOException {
    String ledger = UUID.randomUUID().toString();
    var batches = new GeneratedBatches(allocator, BATCHES, refills);
    long start = System.nanoTime();
    side.write(Map.of("on.write", "discard", "ledger", ledger), batches);
    long nanoseconds = System.nanoTime() - start;
    String rows = report(ledger, "rows_received").getFirst();
    Race.checkEqual("rows", rows, "" + (long) BATCHES * GeneratedBatches.ROWS);
    return new Race.Lap(nanoseconds, rows);
  }

  /** Returns the sums of what the library got. One batch, as the peer's changes with a refill. */
  private Object received(Side side, boolean refills) throws IOException {
    String ledger = UUID.randomUUID().toString();
    side.write(Map.of("ledger", ledger), new GeneratedBatches(allocator, 1, refills));
    Map<String, String> replay =
        Map.of(
            "arrow_schema",
            transcript(ledger, "received_schema"),
            "stream",
            "batch " + transcript(ledger, "received"));
    try (NativeSource source = open(replay);
        ArrowReader batches = source.scan(GeneratedBatches.SCHEMA).read(allocator)) {
      return Checksums.ofAllValues(batches);
    }
  }

  private String transcript(String ledger, String event) throws IOException {
    return new String(
        HexFormat.of().parseHex(report(ledger, event).getFirst().substring(1)), UTF_8);
  }

  /** Returns the values of a counter or an event in one of the library's ledgers. */
  private List<String> report(String ledger, String key) throws IOException {
    try (NativeSource source = open(Map.of("report", ledger));
        ArrowReader report = source.scan().read(allocator)) {
      report.loadNextBatch();
      return report
          .getVectorSchemaRoot()
          .getVector(0)
          .getObject(0)
          .toString()
          .lines()
          .filter(line -> line.startsWith(key + " "))
          .map(line -> line.substring(key.length() + 1))
          .toList();
    }
  }

  private static NativeSource open(Map<String, String> script) {
    var options = new HashMap<>(script);
    options.put("capabilities", "1 3");
    return NativeSource.open("test_library", options, Workspace.SAMPLES);
  }

  /** Writes a reader, and closes it. */
  static void ours(Map<String, String> script, ArrowReader batches) throws IOException {
    try (batches;
        NativeSource sink = open(script)) {
      sink.write(batches, APPEND);
    }
  }

  private void peer(Map<String, String> script, ArrowReader batches) {
    bare.write(script, batches, allocator);
  }
}
