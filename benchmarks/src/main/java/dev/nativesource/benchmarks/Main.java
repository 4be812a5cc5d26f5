package dev.nativesource.benchmarks;

import java.util.List;

/** Runs one benchmark by name, prints its table and stores its ratios. */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) throws Exception {
    String name = arguments[0];
    List<Result> results =
        switch (name) {
          case "import" -> ImportBenchmark.run();
          case "java-scan" -> ScanBenchmark.run();
          case "shapes" -> ShapesBenchmark.run(List.of(arguments).subList(1, arguments.length));
          case "records" -> RecordsBenchmark.run();
          case "write" -> WriteBenchmark.run();
          case "memory" -> MemoryBenchmark.run();
          case "isolation" -> IsolationBenchmark.run();
          case "growth" -> GrowthBenchmark.run();
          case "engines" -> Result.collected(name);
          default -> throw new IllegalArgumentException("There is no benchmark " + name);
        };
    Result.report(name, results);
  }
}
