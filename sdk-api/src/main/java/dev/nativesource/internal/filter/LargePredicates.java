package dev.nativesource.internal.filter;

import static java.util.Objects.requireNonNull;

import dev.nativesource.internal.binding.ByteStrings;
import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.predicate.Expression;
import dev.nativesource.predicate.Literal;
import dev.nativesource.predicate.Operator;
import dev.nativesource.predicate.Predicate;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the cost of a huge predicate from multiplying. A library gets its state again with each
 * partition, so it would parse a long {@code IN} list once for each. It gets a summary in its
 * place: a small predicate that is true wherever the large one is.
 */
public final class LargePredicates {
  private static final int MAX_SMALL_NODES = 1_000;

  /** What the partitions of a plan may parse in all, which takes about a second. */
  private static final long MAX_NODES_IN_PLAN = 1_000_000;

  /** A library may test each row against every range. */
  private static final int RANGES = 16;

  private LargePredicates() {}

  public static boolean isLarge(Predicate predicate) {
    return nodes(predicate) > MAX_SMALL_NODES;
  }

  /** Returns whether these are too large to repeat in so many partitions. */
  public static boolean needSummaries(List<Predicate> pushed, int partitions) {
    long nodes =
        pushed.stream().filter(LargePredicates::isLarge).mapToLong(LargePredicates::nodes).sum();
    return partitions > 1 && nodes * partitions > MAX_NODES_IN_PLAN;
  }

  /** Replaces each large one of some pushable predicates by its summary, or leaves it out. */
  public static List<Predicate> summarize(List<Predicate> pushable) {
    return pushable.stream().map(LargePredicates::summary).filter(Objects::nonNull).toList();
  }

  private static long nodes(Expression expression) {
    return expression instanceof Predicate predicate
        ? 1 + predicate.operands().stream().mapToLong(LargePredicates::nodes).sum()
        : 1;
  }

  private static @Nullable Predicate summary(Predicate predicate) {
    if (!isLarge(predicate)) {
      return predicate;
    }
    if (predicate.operator() == Operator.IN) {
      return ranges(predicate.children());
    }
    if (predicate.operator() != Operator.AND && predicate.operator() != Operator.OR) {
      return null;
    }
    List<Predicate> parts = new ArrayList<>();
    for (Expression operand : predicate.operands()) {
      Predicate part = summary(operand instanceof Predicate inner ? inner : operand.equalTo(true));
      if (part != null) {
        parts.add(part);
      } else if (predicate.operator() == Operator.OR) {
        return null;
      }
    }
    return parts.stream()
        .reduce((left, right) -> Predicate.of(predicate.operator(), left, right))
        .filter(joined -> !isLarge(joined))
        .orElse(null);
  }

  /** Covers the candidates of an {@code IN} with ranges that leave out the widest gaps. */
  private static @Nullable Predicate ranges(List<Expression> children) {
    List<Expression> candidates = children.subList(1, children.size());
    if (!(children.get(0) instanceof ColumnReference column)
        || !candidates.stream().allMatch(Literal.class::isInstance)) {
      return null;
    }
    List<Key> keys =
        candidates.stream()
            .map(Literal.class::cast)
            .filter(literal -> literal.value() != null)
            .map(Key::new)
            .sorted()
            .toList();
    if (keys.isEmpty()) {
      return null;
    }
    double[] gaps = new double[keys.size() - 1];
    Arrays.setAll(gaps, i -> keys.get(i).distanceTo(keys.get(i + 1)));
    IntStream widest =
        IntStream.range(0, gaps.length)
            .boxed()
            .sorted(Comparator.comparingDouble(i -> -gaps[i]))
            .limit(RANGES - 1)
            .mapToInt(i -> i);
    List<Predicate> ranges = new ArrayList<>();
    int first = 0;
    for (int last : IntStream.concat(widest, IntStream.of(gaps.length)).sorted().toArray()) {
      ranges.add(column.between(keys.get(first).literal, keys.get(last).literal));
      first = last + 1;
    }
    return ranges.stream().reduce(Predicate::or).orElseThrow();
  }

  /**
   * A literal in the contract's order. Strings, binaries and UUIDs have bytes, and all else a
   * number.
   */
  private static final class Key implements Comparable<Key> {
    final Literal literal;
    private final BigDecimal number;
    private final byte[] bytes;

    Key(Literal literal) {
      this.literal = literal;
      Object value = requireNonNull(literal.value());
      if (value instanceof Boolean flag) {
        value = flag ? 1 : 0;
      }
      bytes = value instanceof Number ? new byte[0] : ByteStrings.of(value);
      number = value instanceof Number ? new BigDecimal(value.toString()) : BigDecimal.ZERO;
    }

    @Override
    public int compareTo(Key other) {
      int order = number.compareTo(other.number);
      return order != 0 ? order : Arrays.compareUnsigned(bytes, other.bytes);
    }

    /** The sooner two strings differ, the more others lie between them. */
    double distanceTo(Key later) {
      int differing = Arrays.mismatch(bytes, later.bytes);
      return differing < 0 ? later.number.subtract(number).doubleValue() : 1.0 / (1 + differing);
    }
  }
}
