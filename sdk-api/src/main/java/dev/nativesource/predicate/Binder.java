package dev.nativesource.predicate;

import dev.nativesource.internal.binding.ColumnResolver;
import dev.nativesource.internal.binding.Domain;
import dev.nativesource.internal.binding.Names;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Checks predicates against one schema and types their literals. Not thread-safe. */
final class Binder {
  private final ColumnResolver columns;

  Binder(SourceSchema schema) {
    this.columns = new ColumnResolver(schema);
  }

  /** The predicate must be balanced. */
  Predicate bind(Predicate predicate) {
    Operator operator = predicate.operator();
    List<Expression> children = new ArrayList<>(predicate.children());
    children.replaceAll(child -> child instanceof Predicate inner ? bind(inner) : child);
    if (operator.isConnective() || operator == Operator.NOT) {
      children.replaceAll(child -> condition(operator, child));
    } else if (operator.isNullTest()) {
      children.forEach(this::typeOf);
    } else {
      bindComparison(operator, children);
    }
    return Predicate.of(operator, children);
  }

  /** Returns whether Spark could have sent this bound predicate to a library. */
  boolean isPushable(Expression expression) {
    if (expression instanceof Literal literal) {
      return switch (literal.type().kind()) {
        case YEAR_MONTH_INTERVAL, DAY_TIME_INTERVAL -> false;
        default -> !(literal.value() instanceof Number n) || Double.isFinite(n.doubleValue());
      };
    }
    if (!(expression instanceof Predicate predicate)) {
      return !hasCollation(typeOf(expression));
    }
    // Spark writes mixed types with a cast, and a search in bytes with a function of its own. The
    // contract has neither, so a library that met them could lose rows.
    List<Expression> operands = predicate.operands();
    ColumnType type = typeOf(operands.get(0));
    return (predicate.operator() != Operator.IN || operands.size() > 1)
        && (!predicate.operator().isSearch() || type.equals(ColumnType.STRING))
        && operands.stream().allMatch(each -> typeOf(each).equals(type) && isPushable(each));
  }

  private Expression condition(Operator operator, Expression child) {
    return switch (typeOf(child).kind()) {
      case BOOLEAN -> child;
      case NULL -> child instanceof Literal ? Literal.of(ColumnType.BOOLEAN, null) : child;
      default ->
          throw new IllegalArgumentException(
              operator.symbol() + " needs a boolean but found " + describe(child));
    };
  }

  private void bindComparison(Operator operator, List<Expression> children) {
    Expression subject =
        children.stream().filter(c -> !(c instanceof Literal)).findFirst().orElse(children.get(0));
    ColumnType target = typeOf(subject);
    children.replaceAll(child -> child instanceof Literal text ? Casts.parse(text, target) : child);
    Domain domain = commonDomain(operator, subject, children);
    if (target.kind() == ColumnType.Kind.NULL) {
      return;
    }
    // One floating-point candidate makes Spark compare all of an IN as doubles. So the literals
    // become doubles first, and take the column's type only if all of them can.
    boolean floating = domain == Domain.FLOATING;
    if (floating) {
      children.replaceAll(child -> child instanceof Literal n ? Casts.toDouble(n) : child);
      if (Domain.of(target) == Domain.EXACT
          && children.stream().filter(child -> !(child instanceof Literal)).count() > 1) {
        // The doubles decide how the columns compare with each other.
        return;
      }
    }
    List<Expression> narrowed = new ArrayList<>(children);
    narrowed.replaceAll(
        child ->
            child instanceof Literal literal
                ? Objects.requireNonNullElse(Casts.narrow(literal, target), literal)
                : child);
    if (!floating || narrowed.stream().allMatch(child -> typeOf(child).equals(target))) {
      children.clear();
      children.addAll(narrowed);
    }
  }

  private Domain commonDomain(Operator operator, Expression subject, List<Expression> children) {
    Domain common = domainOf(operator, subject);
    Expression witness = subject;
    for (Expression child : children) {
      Domain wider = common.with(domainOf(operator, child));
      if (wider == null) {
        throw new IllegalArgumentException(
            "Cannot compare " + describe(witness) + " with " + describe(child) + advice(witness));
      }
      witness = common == Domain.NULL ? child : witness;
      common = wider;
    }
    return common;
  }

  private Domain domainOf(Operator operator, Expression operand) {
    ColumnType type = typeOf(operand);
    Domain domain = Domain.of(type);
    if (domain == null) {
      throw new IllegalArgumentException(
          "Cannot compare %s: %s IS NULL and IS NOT NULL"
              .formatted(
                  describe(operand),
                  type instanceof ColumnType.Text
                      ? "a collation other than UTF8_BINARY allows only"
                      : "its type allows only"));
    }
    if (operator.isSearch() && !domain.isBytes() && domain != Domain.NULL) {
      throw new IllegalArgumentException(
          operator.symbol() + " needs strings or binaries but found " + describe(operand));
    }
    return domain;
  }

  private String advice(Expression subject) {
    return switch (typeOf(subject).kind()) {
      case DATE -> ". Give a date, such as '2024-01-31'";
      case TIMESTAMP -> ". Give an instant, with its zone, such as '2024-01-31T08:00:00Z'";
      case TIMESTAMP_NTZ -> ". Give a time without a zone, such as '2024-01-31T08:00:00'";
      default -> "";
    };
  }

  private String describe(Expression expression) {
    return (expression instanceof ColumnReference ? "column " : "")
        + Sql.brief(expression)
        + " of type "
        + Names.printable(typeOf(expression).toString());
  }

  private ColumnType typeOf(Expression expression) {
    if (expression instanceof ColumnReference column) {
      return columns.resolve(column.path()).type();
    }
    return expression instanceof Literal literal ? literal.type() : ColumnType.BOOLEAN;
  }

  private static boolean hasCollation(ColumnType type) {
    return type instanceof ColumnType.Text
        ? !type.equals(ColumnType.STRING)
        : Column.optional("", type).children().stream().anyMatch(c -> hasCollation(c.type()));
  }
}
