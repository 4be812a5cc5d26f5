package dev.nativesource.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/** Times our side and a peer in turns, so that a change in the machine's load hits both. */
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
    List<Double> ourTimes = new ArrayList<>();
    List<Double> peerTimes = new ArrayList<>();
    for (int round = -warmUps; round < rounds; round++) {
      // Who goes second finds the code that both share warmer.
      boolean oursFirst = round % 2 == 0;
      Lap first = (oursFirst ? ours : peer).call();
      Lap second = (oursFirst ? peer : ours).call();
      Lap ourLap = oursFirst ? first : second;
      Lap peerLap = oursFirst ? second : first;
      checkEqual(name, ourLap.answer(), peerLap.answer());
      if (round >= 0) {
        ourTimes.add(ourLap.nanoseconds() / 1e6);
        peerTimes.add(peerLap.nanoseconds() / 1e6);
      }
    }
    return Result.ofMedians(name, peerName, ourTimes, peerTimes, "ms");
  }
}
