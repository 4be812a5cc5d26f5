package dev.nativesource.predicate;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Restates a comparison with a time that lies between two microseconds, as a {@code java.time}
 * value may and no column's value does. Rounding that time would match other rows.
 */
final class FineTimes {
  private FineTimes() {}

  /** Returns the same test in whole microseconds, or null if it needs no change. */
  static @Nullable Predicate restate(Operator operator, List<? extends Expression> children) {
    if (children.size() < 2 || children.stream().noneMatch(FineTimes::isFine)) {
      return null;
    }
    Expression left = children.get(0);
    Expression right = children.get(1);
    if (operator == Operator.IN) {
      return in(left, children.subList(1, children.size()));
    }
    if (!isFine(left)) {
      return compare(operator, left, (Literal) right);
    }
    Literal first = (Literal) left;
    if (right instanceof Literal second && isFine(second)) {
      return Objects.equals(first.value(), second.value())
          ? Predicate.of(operator, extra(first), extra(second))
          : Predicate.of(operator, floor(first), floor(second));
    }
    return compare(mirrored(operator), right, first);
  }

  private static Predicate in(Expression subject, List<? extends Expression> candidates) {
    if (isFine(subject)) {
      return Predicates.or(candidates.stream().map(subject::equalTo).toList());
    }
    List<? extends Expression> whole = candidates.stream().filter(c -> !isFine(c)).toList();
    return whole.isEmpty() ? subject.equalTo(candidates.get(0)) : subject.in(whole);
  }

  private static Predicate compare(Operator operator, Expression subject, Literal fine) {
    Literal floor = floor(fine);
    return switch (operator) {
      case LESS_THAN, LESS_THAN_OR_EQUAL -> subject.lessThanOrEqualTo(floor);
      case GREATER_THAN, GREATER_THAN_OR_EQUAL -> subject.greaterThan(floor);
      case NOT_EQUAL -> subject.notEqualTo(floor).or(subject.equalTo(floor));
      // Never true, and null only where the operator would be.
      case EQUAL, NULL_SAFE_EQUAL ->
          Predicate.of(operator, subject, floor).and(subject.greaterThan(floor));
      // The binder refuses the other operators for a time.
      default -> Predicate.of(operator, subject, floor);
    };
  }

  private static Operator mirrored(Operator operator) {
    return switch (operator) {
      case LESS_THAN, LESS_THAN_OR_EQUAL -> Operator.GREATER_THAN;
      case GREATER_THAN, GREATER_THAN_OR_EQUAL -> Operator.LESS_THAN;
      default -> operator;
    };
  }

  private static boolean isFine(Expression expression) {
    return expression instanceof Literal literal && literal.extraNanoseconds() != 0;
  }

  private static Literal floor(Literal time) {
    return time.withExtraNanoseconds(0);
  }

  private static Literal extra(Literal time) {
    return Predicates.literal(time.extraNanoseconds());
  }
}
