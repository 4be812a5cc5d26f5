package dev.nativesource.benchmarks.trino;

import dev.nativesource.NativeSource;
import dev.nativesource.benchmarks.Race;
import dev.nativesource.benchmarks.Result;
import dev.nativesource.benchmarks.Workspace;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.ToLongFunction;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;

/** The case {@code trino} of the benchmark {@code engines}. */
public final class Main {
  private static final String CASE = "trino";
  private static final int THREADS = 2;

  private Main() {}

  public static void main(String[] arguments) throws Exception {
    var pages = new PageScan();
    // The threads outlive a scan, as those of a Trino worker do.
    try (ExecutorService threads = Executors.newFixedThreadPool(THREADS)) {
      Race.checkEqual(
          CASE, pages.sum(threads, Checksums::ofAllValues), plainScan(Checksums::ofAllValues));
      Result result =
          new Race(10, 15)
              .run(
                  CASE,
                  "the plain Java scan",
                  Race.timed(() -> pages.sum(threads, Checksums::ofFirstColumn)),
                  Race.timed(() -> plainScan(Checksums::ofFirstColumn)));
      Result.report("engines", List.of(result));
    }
  }

  private static long plainScan(ToLongFunction<VectorSchemaRoot> function) throws IOException {
    try (var source =
            NativeSource.open(
                "native_parquet",
                Map.of("path", Workspace.LINEITEM.toString()),
                Workspace.SAMPLES);
        var allocator = new RootAllocator();
        ArrowReader batches = source.scan().parallelism(THREADS).read(allocator)) {
      long sum = 0;
      while (batches.loadNextBatch()) {
        sum += function.applyAsLong(batches.getVectorSchemaRoot());
      }
      return sum;
    }
  }
}
