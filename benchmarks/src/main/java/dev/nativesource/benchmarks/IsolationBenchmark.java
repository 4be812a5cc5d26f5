package dev.nativesource.benchmarks;

import dev.nativesource.discovery.Discovery;
import dev.nativesource.discovery.Isolation;
import java.io.IOException;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;

/** All of lineitem from a worker, against the same scan in process. */
final class IsolationBenchmark {
  private static final Race RACE = new Race(20, 21);
  private static final Discovery IN_PROCESS = Workspace.SAMPLES;
  private static final Discovery ISOLATED = IN_PROCESS.withIsolation(Isolation.inWorker());

  private IsolationBenchmark() {}

  static List<Result> run() throws Exception {
    try (var allocator = new RootAllocator()) {
      Race.checkEqual(
          "lineitem",
          scan(ISOLATED, 2, allocator, Checksums::ofAllValues),
          scan(IN_PROCESS, 2, allocator, Checksums::ofAllValues));
      return List.of(race("lineitem", 2, allocator), race("lineitem-1-thread", 1, allocator));
    }
  }

  private static Result race(String name, int threads, BufferAllocator allocator) throws Exception {
    return RACE.run(
        name,
        "the same scan in process",
        Race.timed(() -> scan(ISOLATED, threads, allocator, Checksums::ofFirstColumn)),
        Race.timed(() -> scan(IN_PROCESS, threads, allocator, Checksums::ofFirstColumn)));
  }

  private static <T> T scan(
      Discovery discovery, int threads, BufferAllocator allocator, ScanBenchmark.Drain<T> drain)
      throws IOException {
    return ScanBenchmark.scan(discovery, Workspace.LINEITEM, threads, allocator, drain);
  }
}
