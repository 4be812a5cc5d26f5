package dev.nativesource.internal.check.suite;

import dev.nativesource.internal.check.host.Budget;
import dev.nativesource.internal.check.host.PartitionCursor;
import dev.nativesource.internal.check.host.Plan;
import dev.nativesource.internal.check.host.Planner;
import dev.nativesource.internal.check.request.Request;
import dev.nativesource.internal.check.rows.Counts;
import dev.nativesource.internal.check.rows.Digest;
import java.io.Serializable;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntFunction;

/**
 * Some partitions of a plain scan, with what each gave when it was read alone.
 *
 * @param scan what was planned, for messages
 */
record PartitionBaseline(String scan, Plan plan, Map<Integer, Digest> digests)
    implements Serializable {
  private static final int PARTITIONS = 16;

  /** Takes the first partition, the last, and others evenly between them. */
  static PartitionBaseline of(SourceUnderTest subject) {
    Planner planner = subject.planner();
    Plan plan = subject.plan(planner, subject.host());
    var baseline = new PartitionBaseline(planner.describe(Request.PLAIN), plan, new TreeMap<>());
    int partitions = plan.partitions().size();
    int chosen = Math.min(partitions, PARTITIONS);
    for (long i = 0; i < chosen && (i == 0 || subject.hasTime()); i++) {
      int partition = (int) (i * (partitions - 1) / Math.max(1, chosen - 1));
      baseline.digests.put(partition, baseline.read(subject, partition));
    }
    if (chosen == 0) {
      throw new SkipException("it plans no partitions");
    }
    return baseline;
  }

  Budget budget(SourceUnderTest subject) {
    return subject.bounds().budget(plan.schema(), 1);
  }

  String describe(int partition) {
    return "partition " + partition + " of " + scan;
  }

  Digest read(SourceUnderTest subject, int partition) {
    subject.trace().request(describe(partition));
    try (PartitionCursor cursor = plan.open(subject.host(), partition)) {
      return cursor.digest(budget(subject));
    }
  }

  /** Compares each partition with another read of it, and returns what that has covered. */
  String confirm(SourceUnderTest subject, String how, IntFunction<Digest> again) {
    int confirmed = 0;
    for (Map.Entry<Integer, Digest> first : digests.entrySet()) {
      Digest digest = again.apply(first.getKey());
      subject.trace().request(describe(first.getKey()));
      confirmed += first.getValue().confirm(digest, how) ? 1 : 0;
    }
    if (digests.values().stream().allMatch(Digest.EMPTY::equals)) {
      throw new SkipException("the partitions that were read have no rows");
    }
    if (confirmed == 0) {
      throw SkipException.tooLarge();
    }
    int all = plan.partitions().size();
    return (confirmed < all ? confirmed + " of " : "") + Counts.of(all, "partition");
  }
}
