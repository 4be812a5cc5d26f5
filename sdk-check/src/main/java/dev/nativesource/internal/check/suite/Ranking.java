package dev.nativesource.internal.check.suite;

import dev.nativesource.internal.check.request.Leaf;
import dev.nativesource.internal.check.rows.Rows;
import dev.nativesource.internal.check.rows.Sample;
import dev.nativesource.internal.check.rows.Values;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.scan.SortKey;
import dev.nativesource.schema.SourceSchema;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Holds the rows that sort first among those that a library sends against the sample's first. */
final class Ranking {
  private final Comparator<List<@Nullable Object>> order;
  private final int limit;
  private final List<Leaf> sentLeaves;
  private final List<List<@Nullable Object>> expected;

  /** The last of the best is at the head. */
  private final PriorityQueue<List<@Nullable Object>> best;

  Ranking(
      Sample sample, List<Predicate> conditions, List<SortKey> keys, int limit, SourceSchema sent) {
    this.limit = limit;
    order = Values.order(keys);
    best = new PriorityQueue<>(order.reversed());
    sentLeaves = Leaf.all(sent, keys.stream().map(SortKey::column));
    List<Leaf> leaves = Leaf.all(sample.schema(), keys.stream().map(SortKey::column));
    sample.forEachMatch(conditions, (part, matches) -> keep(leaves, part.rows(), matches));
    expected = sorted();
    best.clear();
  }

  /** Takes the rows of a batch at these positions. */
  void accept(Rows rows, int[] matches) {
    keep(sentLeaves, rows, matches);
  }

  private void keep(List<Leaf> leaves, Rows rows, int[] matches) {
    IntFunction<List<@Nullable Object>> keys = Leaf.keysIn(leaves, rows);
    for (int row : matches) {
      List<@Nullable Object> key = keys.apply(row);
      if (best.size() < limit) {
        best.add(key);
      } else if (order.compare(key, best.element()) < 0) {
        best.remove();
        best.add(key);
      }
    }
  }

  private List<List<@Nullable Object>> sorted() {
    return best.stream().sorted(order).toList();
  }

  /** Says what the rows so far lack. Rows beyond the sample may sort before its own. */
  Optional<String> shortfall() {
    List<List<@Nullable Object>> found = sorted();
    for (int i = 0; i < expected.size(); i++) {
      if (i == found.size() || order.compare(found.get(i), expected.get(i)) > 0) {
        return Optional.of(
            "expected %s in place %d of the order but found %s"
                .formatted(
                    Leaf.describe(sentLeaves, expected.get(i)),
                    i + 1,
                    i == found.size() ? "no row" : Leaf.describe(sentLeaves, found.get(i))));
      }
    }
    return Optional.empty();
  }
}
