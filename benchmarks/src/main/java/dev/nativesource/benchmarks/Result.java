package dev.nativesource.benchmarks;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** The medians of one case. Less is better, so the ratio is the peer's over ours. */
public record Result(String name, String peerName, double ours, double peer, String unit) {
  public static Result ofMedians(
      String name, String peerName, List<Double> ours, List<Double> peer, String unit) {
    return new Result(name, peerName, median(ours), median(peer), unit);
  }

  /** Returns the result with the lowest ratio. */
  public static Result worst(List<Result> results) {
    return Collections.min(results, Comparator.comparingDouble(Result::ratio));
  }

  /** Returns the cases that other JVMs have reported. */
  static List<Result> collected(String benchmark) throws IOException {
    try (MappingIterator<Result> results =
        new ObjectMapper().readerFor(Result.class).readValues(partialFile(benchmark).toFile())) {
      return results.readAll();
    }
  }

  private static Path partialFile(String benchmark) {
    return Workspace.BUILT.resolve(benchmark + ".partial");
  }

  private static double median(List<Double> samples) {
    List<Double> sorted = samples.stream().sorted().toList();
    return (sorted.get(sorted.size() / 2) + sorted.get((sorted.size() - 1) / 2)) / 2;
  }

  public Result named(String other) {
    return new Result(other, peerName, ours, peer, unit);
  }

  public double ratio() {
    return peer / ours;
  }

  public String line() {
    return String.format(
        Locale.ROOT,
        "%-24s %-36s %10.2f %-2s %10.2f %-2s %7.2f%n",
        name,
        peerName,
        ours,
        unit,
        peer,
        unit,
        ratio());
  }

  /**
   * Prints a table and writes the benchmark's file. A JVM that runs only some of the cases has the
   * property {@code partial}, and leaves them for {@link #collected}.
   */
  public static void report(String benchmark, List<Result> results) throws IOException {
    if (Boolean.getBoolean("partial")) {
      for (Result result : results) {
        Files.writeString(
            partialFile(benchmark), new ObjectMapper().writeValueAsString(result), CREATE, APPEND);
      }
      return;
    }
    System.out.printf(
        Locale.ROOT, "%n%-24s %-36s %13s %13s %7s%n", "case", "peer", "ours", "peer's", "ratio");
    List<Map<String, Object>> rows = new ArrayList<>();
    for (Result result : results) {
      System.out.print(result.line());
      rows.add(
          new TreeMap<>(
              Map.of("case", result.name, "peer", result.peerName, "ratio", result.ratio())));
    }
    Path directory = Files.createDirectories(Workspace.ROOT.resolve("benchmarks/results"));
    new ObjectMapper()
        .writerWithDefaultPrettyPrinter()
        .writeValue(directory.resolve(benchmark + ".json").toFile(), rows);
  }
}
