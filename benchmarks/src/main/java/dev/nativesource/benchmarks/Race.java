package dev.nativesource.benchmarks;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;

/** Times our side and its peers in turns, so that a change in the machine's load hits all. */
public record Race(int warmUps, int rounds) {
  /** One run: how long it took, and an answer that both sides must agree on. */
  public record Lap(long nanoseconds, Object answer) {}

  public static Callable<Lap> timed(Callable<?> work) {
    return () -> {
      long start = System.nanoTime();
      Object answer = work.call();
      return new Lap(System.nanoTime() - start, answer);
    };
  }

  public static void checkEqual(String name, Object ours, Object peer) {
    if (!ours.equals(peer)) {
      throw new IllegalStateException(
          "In case " + name + ", we give " + ours + " and the peer gives " + peer);
    }
  }

  public Result run(String name, String peerName, Callable<Lap> ours, Callable<Lap> peer)
      throws Exception {
    return run(name, ours, Map.of(peerName, peer));
  }

  /** Returns the result against the fastest of the peers, which are given by name. */
  public Result run(String name, Callable<Lap> ours, Map<String, Callable<Lap>> peers)
      throws Exception {
    return Collections.min(
        runAgainstEach(name, ours, peers), Comparator.comparingDouble(Result::peer));
  }

  /** Returns a result for each of the peers, in the order of their names. */
  public List<Result> runAgainstEach(
      String name, Callable<Lap> ours, Map<String, Callable<Lap>> peers) throws Exception {
    List<Runner> runners = new ArrayList<>(List.of(new Runner("ours", ours)));
    new TreeMap<>(peers).forEach((peerName, peer) -> runners.add(new Runner(peerName, peer)));
    for (int round = -warmUps; round < rounds; round++) {
      // Who goes later finds the code that all share warmer.
      Object[] answers = new Object[runners.size()];
      for (int turn = 0; turn < runners.size(); turn++) {
        int at = Math.floorMod(round + turn, runners.size());
        Lap lap = runners.get(at).work().call();
        answers[at] = lap.answer();
        if (round >= 0) {
          runners.get(at).times().add(lap.nanoseconds() / 1e6);
        }
      }
      for (Object answer : answers) {
        checkEqual(name, answers[0], answer);
      }
    }
    return runners.stream()
        .skip(1)
        .map(peer -> Result.ofMedians(name, peer.name, runners.getFirst().times, peer.times, "ms"))
        .toList();
  }

  private record Runner(String name, Callable<Lap> work, List<Double> times) {
    Runner(String name, Callable<Lap> work) {
      this(name, work, new ArrayList<>());
    }
  }
}
