package dev.nativesource.predicate;

import dev.nativesource.schema.SourceSchema;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An operator applied to children, which is true, false or null for each row. An immutable value.
 * It crosses machines as {@linkplain PredicateJson JSON}.
 */
public final class Predicate implements Expression {
  /**
   * How many levels a predicate may have, its columns and literals included. A chain of n ANDs or
   * of n ORs counts as log2(n) levels. Each takes two levels of JSON, and parsers stop at 128.
   */
  public static final int MAX_DEPTH = 60;

  /** How many operators, columns and literals a predicate may have. */
  public static final int MAX_NODES = 10_000_000;

  private final Operator operator;
  private final List<Expression> children;
  private final int hash;
  private final int nodes;
  private final int depth;

  /** The depth when a chain counts as one level. It bounds recursion over {@link #operands}. */
  private final int nesting;

  private Predicate(Operator operator, List<Expression> children) {
    long nodes = 1;
    int depth = 2;
    int nesting = 2;
    for (Expression child : children) {
      if (child instanceof Predicate inner) {
        boolean chained = operator.isConnective() && inner.operator == operator;
        nodes += inner.nodes;
        depth = Math.max(depth, inner.depth + 1);
        nesting = Math.max(nesting, inner.nesting + (chained ? 0 : 1));
      } else {
        nodes++;
      }
    }
    if (nesting > MAX_DEPTH) {
      throw tooDeep();
    }
    if (nodes > MAX_NODES) {
      throw new IllegalArgumentException(
          "A predicate may have at most " + MAX_NODES + " nodes but found " + nodes);
    }
    this.operator = operator;
    this.children = children;
    this.hash = 31 * operator.symbol().hashCode() + children.hashCode();
    this.nodes = (int) nodes;
    this.depth = depth;
    this.nesting = nesting;
  }

  /** See {@link #of(Operator, List)}. */
  public static Predicate of(Operator operator, Expression... children) {
    return of(operator, List.of(children));
  }

  /**
   * Applies an operator, for code that translates another tree.
   *
   * @throws IllegalArgumentException if the number of children is wrong, or a limit is passed
   */
  public static Predicate of(Operator operator, List<? extends Expression> children) {
    String expected =
        switch (operator) {
          case IN -> children.isEmpty() ? "a value" : null;
          case IS_NULL, IS_NOT_NULL, NOT -> children.size() != 1 ? "one child" : null;
          default -> children.size() != 2 ? "two children" : null;
        };
    if (expected != null) {
      throw new IllegalArgumentException(
          operator.symbol() + " needs " + expected + " but found " + children.size());
    }
    return new Predicate(operator, List.copyOf(children));
  }

  public Operator operator() {
    return operator;
  }

  public List<Expression> children() {
    return children;
  }

  /**
   * Returns the children, with a chain of ANDs or of ORs flattened into one list. Recursion over
   * this, unlike over {@link #children}, stays within {@link #MAX_DEPTH} calls.
   */
  public List<Expression> operands() {
    if (!operator.isConnective()) {
      return children;
    }
    List<Expression> operands = new ArrayList<>();
    Deque<Expression> pending = new ArrayDeque<>(children);
    while (!pending.isEmpty()) {
      Expression next = pending.pop();
      if (next instanceof Predicate link && link.operator == operator) {
        pending.push(link.children.get(1));
        pending.push(link.children.get(0));
      } else {
        operands.add(next);
      }
    }
    return Collections.unmodifiableList(operands);
  }

  /**
   * Checks this predicate against a schema, and returns one with the same meaning that is ready to
   * push or evaluate. Its literals have their column's type wherever that keeps the meaning, and
   * its long chains are balanced. A comparison with a time that the column cannot hold is restated
   * with a neighboring time that it can. Binding the result again changes nothing.
   *
   * @throws IllegalArgumentException if a column is unknown, ambiguous or unsupported, if types
   *     cannot be compared, or if the predicate is deeper than {@link #MAX_DEPTH}
   */
  public Predicate bind(SourceSchema schema) {
    return new Binder(schema).bind(balanced()).balanced();
  }

  /** Splits this at its top-level ANDs. A bare boolean among them becomes {@code b = TRUE}. */
  public List<Predicate> conjuncts() {
    return operator == Operator.AND
        ? operands().stream().map(Predicate::from).toList()
        : List.of(this);
  }

  /** Returns the names of the top-level columns that this reads, in order of appearance. */
  public Set<String> columns() {
    Set<String> names = new LinkedHashSet<>();
    addColumns(names);
    return Collections.unmodifiableSet(names);
  }

  private void addColumns(Set<String> names) {
    for (Expression operand : operands()) {
      if (operand instanceof ColumnReference column) {
        names.add(column.path().get(0));
      } else if (operand instanceof Predicate inner) {
        inner.addColumns(names);
      }
    }
  }

  /** Returns an equivalent within {@link #MAX_DEPTH}, which is this if it already is. */
  Predicate balanced() {
    Predicate balanced = depth > MAX_DEPTH ? rebuild() : this;
    if (balanced.depth > MAX_DEPTH) {
      throw tooDeep();
    }
    return balanced;
  }

  private Predicate rebuild() {
    List<Expression> operands =
        operands().stream()
            .map(operand -> operand instanceof Predicate inner ? inner.rebuild() : operand)
            .toList();
    return operator.isConnective() ? from(join(operator, operands)) : of(operator, operands);
  }

  /** Joins one operand or more into a balanced tree, in their order. */
  static Expression join(Operator connective, List<? extends Expression> operands) {
    int size = operands.size();
    if (size == 1) {
      return operands.get(0);
    }
    int middle = (size + 1) / 2;
    return of(
        connective,
        join(connective, operands.subList(0, middle)),
        join(connective, operands.subList(middle, size)));
  }

  static Predicate from(Expression condition) {
    return condition instanceof Predicate predicate ? predicate : condition.equalTo(true);
  }

  static IllegalArgumentException tooDeep() {
    return new IllegalArgumentException(
        "A predicate may be nested at most " + MAX_DEPTH + " levels deep");
  }

  @Override
  public boolean equals(@Nullable Object other) {
    if (!(other instanceof Predicate that)) {
      return false;
    }
    // An unbound chain can be deeper than the call stack.
    Deque<Predicate> pairs = new ArrayDeque<>(List.of(this, that));
    while (!pairs.isEmpty()) {
      Predicate left = pairs.remove();
      Predicate right = pairs.remove();
      if (left.hash != right.hash
          || left.operator != right.operator
          || left.children.size() != right.children.size()) {
        return false;
      }
      for (int i = 0; i < left.children.size(); i++) {
        if (left.children.get(i) instanceof Predicate a
            && right.children.get(i) instanceof Predicate b) {
          pairs.add(a);
          pairs.add(b);
        } else if (!left.children.get(i).equals(right.children.get(i))) {
          return false;
        }
      }
    }
    return true;
  }

  @Override
  public int hashCode() {
    return hash;
  }

  @Override
  public String toString() {
    return Sql.predicate(this);
  }
}
