package dev.nativesource.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.RootAllocator;

/**
 * The peak resident memory of a JVM that does a job, and of one that does ten times as much. Linux
 * only.
 */
public final class MemoryBenchmark {
  private MemoryBenchmark() {}

  static List<Result> run() throws Exception {
    List<Result> results = new ArrayList<>();
    for (String job : List.of("scan", "write")) {
      results.add(
          new Result(
              job + "-10x",
              "the same job on a tenth of the data",
              peakOf(job, 10),
              peakOf(job, 1),
              "MB"));
    }
    return results;
  }

  private static double peakOf(String job, int times) throws Exception {
    List<String> command =
        new ArrayList<>(
            List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    // Left alone, the collector sizes the heap by the machine and the running time, not by the
    // need.
    command.addAll(
        List.of(
            "-Xmx32m",
            "-cp",
            System.getProperty("java.class.path"),
            MemoryBenchmark.class.getName(),
            job,
            "" + times));
    Process child =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    try (var output = child.inputReader(UTF_8)) {
      return Long.parseLong(output.readLine()) / 1024.0;
    }
  }

  private static Path copiesOfLineitem(int times) throws IOException {
    Path copies = Files.createDirectories(Workspace.BUILT.resolve("lineitem-" + times));
    for (int i = 0; i < times; i++) {
      Files.deleteIfExists(copies.resolve(i + ".parquet"));
      Files.createLink(copies.resolve(i + ".parquet"), Workspace.LINEITEM);
    }
    return copies;
  }

  /** Does a job some number of times over, and prints the process's peak in kilobytes. */
  public static void main(String[] arguments) throws IOException {
    int times = Integer.parseInt(arguments[1]);
    try (var allocator = new RootAllocator()) {
      if (arguments[0].equals("write")) {
        WriteBenchmark.ours(
            Map.of("on.write", "discard"), new GeneratedBatches(allocator, 1000 * times, true));
      } else {
        ScanBenchmark.scan(copiesOfLineitem(times), 2, allocator);
      }
    }
    Files.readAllLines(Path.of("/proc/self/status")).stream()
        .filter(line -> line.startsWith("VmHWM:"))
        .forEach(line -> System.out.println(line.replaceAll("\\D", "")));
  }
}
