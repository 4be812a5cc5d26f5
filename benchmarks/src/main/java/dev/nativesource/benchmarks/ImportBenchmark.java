package dev.nativesource.benchmarks;

import dev.nativesource.NativeSource;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** The cost of bringing one pre-built batch into a root, and releasing the one before it. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH sets the fields.
public class ImportBenchmark {
  @Param("int64x16")
  public String shape;

  @Param("ours")
  public String side;

  private ArrowReader reader;

  /** The stream is endless, and lives as long as JMH's fork. */
  @Setup
  public void open() {
    reader = reader(shape, side, Integer.MAX_VALUE);
  }

  @Benchmark
  public int loadBatch() throws IOException {
    if (!reader.loadNextBatch()) {
      throw new IllegalStateException("The stream has ended");
    }
    return reader.getVectorSchemaRoot().getRowCount();
  }

  static List<Result> run() throws Exception {
    List<Result> results = new ArrayList<>();
    for (String shape : List.of("int64x16", "int64x200", "mixed16")) {
      try (ArrowReader ours = reader(shape, Jmh.OURS, 3);
          ArrowReader peer = reader(shape, Jmh.PEER, 3)) {
        Race.checkEqual(shape, Checksums.ofAllValues(ours), Checksums.ofAllValues(peer));
      }
      results.add(Jmh.race(ImportBenchmark.class, shape, "Data.importArrayStream"));
    }
    return results;
  }

  private static ArrowReader reader(String shape, String side, int batches) {
    var allocator = new RootAllocator();
    try (var source =
        NativeSource.open(
            "test_library", Map.of("shape", shape, "batches", "" + batches), Workspace.SAMPLES)) {
      if (side.equals(Jmh.OURS)) {
        return source.scan().read(allocator);
      }
      try (var stream = ArrowArrayStream.allocateNew(allocator)) {
        new BareLibrary(Workspace.TEST_LIBRARY)
            .read(source.scan().partitions().getFirst(), stream.memoryAddress());
        return Data.importArrayStream(allocator, stream);
      }
    }
  }
}
