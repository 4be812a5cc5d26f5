package dev.nativesource.predicate;

import dev.nativesource.schema.ColumnType;
import java.util.List;

/**
 * Restates a comparison of a column with a time that no value of the column equals, because it lies
 * between two of them or beyond them all. Rounding that time would match other rows. Left as it is,
 * the comparison could not be pushed.
 */
final class TimeComparisons {
  private TimeComparisons() {}

  /**
   * Returns the same test with literals of the column's type, if it compares one column with them.
   *
   * @param children operands whose literals already have the type, wherever it holds them
   * @param type the type of the column's literals
   */
  static Predicate restate(Operator operator, List<Expression> children, ColumnType type) {
    Expression left = children.get(0);
    Expression right = children.get(children.size() - 1);
    if (operator == Operator.IN) {
      return left instanceof ColumnReference
          ? in(left, children.subList(1, children.size()), type)
          : Predicate.of(operator, children);
    }
    if (left instanceof ColumnReference && isOutside(right, type)) {
      return compare(operator, left, (Literal) right, type);
    }
    if (right instanceof ColumnReference && isOutside(left, type)) {
      return compare(mirrored(operator), right, (Literal) left, type);
    }
    return Predicate.of(operator, children);
  }

  private static Predicate in(Expression column, List<Expression> candidates, ColumnType type) {
    List<Expression> possible = candidates.stream().filter(c -> !isOutside(c, type)).toList();
    return possible.isEmpty() && !candidates.isEmpty()
        ? compare(Operator.EQUAL, column, (Literal) candidates.get(0), type)
        : column.in(possible);
  }

  private static Predicate compare(
      Operator operator, Expression column, Literal time, ColumnType type) {
    Literal neighbor = Casts.floor(time, type);
    boolean below = neighbor.nanoseconds().compareTo(time.nanoseconds()) < 0;
    Predicate earlier = below ? column.lessThanOrEqualTo(neighbor) : column.lessThan(neighbor);
    Predicate later = below ? column.greaterThan(neighbor) : column.greaterThanOrEqualTo(neighbor);
    return switch (operator) {
      case LESS_THAN, LESS_THAN_OR_EQUAL -> earlier;
      case GREATER_THAN, GREATER_THAN_OR_EQUAL -> later;
      case NOT_EQUAL -> earlier.or(later);
      // Never true, and null only where the operator would be.
      case EQUAL, NULL_SAFE_EQUAL ->
          Predicate.of(operator, column, neighbor).and(column.greaterThan(neighbor));
      default -> throw new AssertionError(operator);
    };
  }

  private static Operator mirrored(Operator operator) {
    return switch (operator) {
      case LESS_THAN, LESS_THAN_OR_EQUAL -> Operator.GREATER_THAN;
      case GREATER_THAN, GREATER_THAN_OR_EQUAL -> Operator.LESS_THAN;
      default -> operator;
    };
  }

  private static boolean isOutside(Expression expression, ColumnType type) {
    return expression instanceof Literal literal
        && (literal.extraNanoseconds() != 0 || !literal.type().equals(type));
  }
}
