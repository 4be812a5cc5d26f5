package dev.nativesource.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs the two sides of a JMH benchmark in turns, each turn in a JVM of its own. */
final class Jmh {
  static final String OURS = "ours";
  static final String PEER = "peer";

  private static final int TURNS = 2;

  private Jmh() {}

  /** The benchmark has the parameters {@code shape} and {@code side}. */
  static Result race(Class<?> benchmark, String shape, String peerName) throws RunnerException {
    List<Double> ours = new ArrayList<>();
    List<Double> peer = new ArrayList<>();
    for (int turn = 0; turn < TURNS; turn++) {
      ours.addAll(fork(benchmark, shape, OURS));
      peer.addAll(fork(benchmark, shape, PEER));
    }
    return Result.ofMedians(shape, peerName, ours, peer, "us");
  }

  private static List<Double> fork(Class<?> benchmark, String shape, String side)
      throws RunnerException {
    var options =
        new OptionsBuilder()
            .include(benchmark.getName())
            .param("shape", shape)
            .param("side", side)
            .mode(Mode.AverageTime)
            .timeUnit(TimeUnit.MICROSECONDS)
            .forks(1)
            .warmupIterations(3)
            .warmupTime(TimeValue.seconds(1))
            .measurementIterations(5)
            .measurementTime(TimeValue.milliseconds(400))
            .shouldFailOnError(true)
            .verbosity(VerboseMode.SILENT);
    return new Runner(options.build())
        .runSingle().getBenchmarkResults().stream()
            .flatMap(result -> result.getIterationResults().stream())
            .map(iteration -> iteration.getPrimaryResult().getScore())
            .toList();
  }
}
