package dev.nativesource.cli.sql;

import dev.nativesource.predicate.Expression;
import dev.nativesource.predicate.Literal;
import dev.nativesource.schema.ColumnType;

/** An expression with its type, which decides how a literal beside it is read. */
record Operand(Expression expression, ColumnType type) {
  static Operand of(Literal literal) {
    return new Operand(literal, literal.type());
  }
}
