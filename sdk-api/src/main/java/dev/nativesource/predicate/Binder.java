package dev.nativesource.predicate;

import dev.nativesource.internal.binding.ColumnResolver;
import dev.nativesource.internal.binding.ComparedTypes;
import dev.nativesource.internal.binding.Domain;
import dev.nativesource.internal.binding.Names;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.arrow.vector.types.pojo.ArrowType;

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
      return bindComparison(operator, children);
    }
    return Predicate.of(operator, children);
  }

  /** Returns whether the contract lets a library be offered this bound predicate. */
  boolean isPushable(Expression expression) {
    if (expression instanceof Literal literal) {
      return switch (literal.type().kind()) {
        case YEAR_MONTH_INTERVAL, DAY_TIME_INTERVAL -> false;
        default ->
            literal.extraNanoseconds() == 0
                && (!(literal.value() instanceof Number n) || Double.isFinite(n.doubleValue()));
      };
    }
    if (expression instanceof ColumnReference column) {
      ColumnResolver.Resolved resolved = columns.resolve(column.path());
      return !resolved.inExtension() && !hasCollation(resolved.type());
    }
    Predicate predicate = (Predicate) expression;
    List<Expression> operands = predicate.operands();
    Expression subject = subjectOf(operands);
    if (predicate.operator().isNullTest() && subject instanceof ColumnReference) {
      return isPushable(subject);
    }
    // Spark writes mixed types with a cast, and a search in bytes with a function of its own. The
    // contract has neither, so a library that met them could lose rows.
    ColumnType stored = ComparedTypes.stored(typeOf(subject));
    ColumnType ofLiterals = ComparedTypes.ofLiterals(stored);
    return (predicate.operator() != Operator.IN || operands.size() > 1)
        && (!predicate.operator().isSearch() || stored.equals(ColumnType.STRING))
        && operands.stream()
            .allMatch(
                each ->
                    ComparedTypes.stored(typeOf(each))
                            .equals(each instanceof Literal ? ofLiterals : stored)
                        && isPushable(each))
        && isComparedByLibraries(subject)
        && operands.stream().allMatch(it -> it instanceof Literal || isComparedByLibraries(it));
  }

  /** Only a column of a newer type shows that the library knows the literals of that type. */
  private boolean isComparedByLibraries(Expression operand) {
    ColumnType type = typeOf(operand);
    ColumnType.Kind stored = ComparedTypes.stored(type).kind();
    if (stored != ColumnType.Kind.ARROW && stored != ColumnType.Kind.EXTENSION) {
      return true;
    }
    return operand instanceof ColumnReference
        && (type instanceof ColumnType.Extension
            ? type.equals(ColumnType.UUID)
            : type.arrowType() instanceof ArrowType.Timestamp
                || type.arrowType() instanceof ArrowType.Time);
  }

  private static Expression subjectOf(List<Expression> operands) {
    return operands.stream()
        .filter(c -> !(c instanceof Literal))
        .findFirst()
        .orElse(operands.get(0));
  }

  private Expression condition(Operator operator, Expression child) {
    return switch (ComparedTypes.stored(typeOf(child)).kind()) {
      case BOOLEAN -> child;
      case NULL -> child instanceof Literal ? Literal.of(ColumnType.BOOLEAN, null) : child;
      default ->
          throw new IllegalArgumentException(
              operator.symbol() + " needs a boolean but found " + describe(child));
    };
  }

  private Predicate bindComparison(Operator operator, List<Expression> children) {
    Expression subject = subjectOf(children);
    ColumnType target = ComparedTypes.ofLiterals(typeOf(subject));
    children.replaceAll(child -> child instanceof Literal text ? Casts.parse(text, target) : child);
    Domain domain = commonDomain(operator, subject, children);
    if (target.kind() == ColumnType.Kind.NULL) {
      return Predicate.of(operator, children);
    }
    // One floating-point candidate makes Spark compare all of an IN as doubles. So the literals
    // become doubles first, and take the column's type only if all of them can.
    boolean floating = domain == Domain.FLOATING;
    if (floating) {
      children.replaceAll(child -> child instanceof Literal n ? Casts.toDouble(n) : child);
      if (Domain.of(target) == Domain.EXACT
          && children.stream().filter(child -> !(child instanceof Literal)).count() > 1) {
        // The doubles decide how the columns compare with each other.
        return Predicate.of(operator, children);
      }
    }
    List<Expression> narrowed = new ArrayList<>(children);
    narrowed.replaceAll(
        child ->
            child instanceof Literal literal
                ? Objects.requireNonNullElse(Casts.narrow(literal, target), literal)
                : child);
    if (domain.isTime()) {
      return TimeComparisons.restate(operator, narrowed, target);
    }
    boolean staysDouble =
        floating
            && narrowed.stream()
                .anyMatch(child -> !ComparedTypes.ofLiterals(typeOf(child)).equals(target));
    return Predicate.of(operator, staysDouble ? children : narrowed);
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
                  ComparedTypes.stored(type) instanceof ColumnType.Text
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
    ColumnType type = ComparedTypes.stored(typeOf(subject));
    if (type.equals(ColumnType.DATE)) {
      return ". Give a date, such as '2024-01-31'";
    }
    if (type.equals(ColumnType.UUID)) {
      return ". Give a UUID, such as '123e4567-e89b-12d3-a456-426614174000'";
    }
    return switch (Objects.requireNonNull(Domain.of(type))) {
      case INSTANT -> ". Give an instant, with its zone, such as '2024-01-31T08:00:00Z'";
      case LOCAL_TIME -> ". Give a time without a zone, such as '2024-01-31T08:00:00'";
      case TIME_OF_DAY -> ". Give a time of day, such as '08:30:00'";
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

  private static boolean hasCollation(ColumnType column) {
    ColumnType type = ComparedTypes.stored(column);
    return type instanceof ColumnType.Text
        ? !type.equals(ColumnType.STRING)
        : Column.optional("", type).children().stream().anyMatch(c -> hasCollation(c.type()));
  }
}
