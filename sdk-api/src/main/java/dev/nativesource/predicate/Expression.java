package dev.nativesource.predicate;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A node of a filter. Expressions are immutable values, and {@code toString} gives SQL.
 *
 * <p>A parameter of type {@code Object} takes another expression, or any value that {@link
 * Predicates#literal} takes. As in SQL, a comparison with null is null, which keeps no row.
 */
public sealed interface Expression permits ColumnReference, Literal, Predicate {
  default Predicate equalTo(@Nullable Object other) {
    return apply(Operator.EQUAL, other);
  }

  default Predicate notEqualTo(@Nullable Object other) {
    return apply(Operator.NOT_EQUAL, other);
  }

  /** Returns SQL's {@code <=>}, for which null equals null and nothing else. */
  default Predicate nullSafeEqualTo(@Nullable Object other) {
    return apply(Operator.NULL_SAFE_EQUAL, other);
  }

  default Predicate lessThan(@Nullable Object other) {
    return apply(Operator.LESS_THAN, other);
  }

  default Predicate lessThanOrEqualTo(@Nullable Object other) {
    return apply(Operator.LESS_THAN_OR_EQUAL, other);
  }

  default Predicate greaterThan(@Nullable Object other) {
    return apply(Operator.GREATER_THAN, other);
  }

  default Predicate greaterThanOrEqualTo(@Nullable Object other) {
    return apply(Operator.GREATER_THAN_OR_EQUAL, other);
  }

  /** Returns a test for a range that includes both its ends. */
  default Predicate between(@Nullable Object low, @Nullable Object high) {
    return greaterThanOrEqualTo(low).and(lessThanOrEqualTo(high));
  }

  /** Returns a test for equality with any candidate. Without candidates, it is false. */
  default Predicate in(@Nullable Object... candidates) {
    return in(Arrays.<@Nullable Object>asList(candidates));
  }

  /** Returns a test for equality with any candidate. Without candidates, it is false. */
  default Predicate in(Collection<?> candidates) {
    List<Expression> children = new ArrayList<>(candidates.size() + 1);
    children.add(this);
    for (Object candidate : candidates) {
      children.add(expression(candidate));
    }
    return Predicate.of(Operator.IN, children);
  }

  default Predicate isNull() {
    return Predicate.of(Operator.IS_NULL, this);
  }

  default Predicate isNotNull() {
    return Predicate.of(Operator.IS_NOT_NULL, this);
  }

  default Predicate startsWith(@Nullable Object prefix) {
    return apply(Operator.STARTS_WITH, prefix);
  }

  default Predicate endsWith(@Nullable Object suffix) {
    return apply(Operator.ENDS_WITH, suffix);
  }

  default Predicate contains(@Nullable Object part) {
    return apply(Operator.CONTAINS, part);
  }

  default Predicate and(Expression other) {
    return Predicate.of(Operator.AND, this, other);
  }

  default Predicate or(Expression other) {
    return Predicate.of(Operator.OR, this, other);
  }

  private Predicate apply(Operator operator, @Nullable Object other) {
    return Predicate.of(operator, this, expression(other));
  }

  private static Expression expression(@Nullable Object value) {
    return value instanceof Expression expression ? expression : Predicates.literal(value);
  }
}
