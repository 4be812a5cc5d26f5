package dev.nativesource.internal.filter;

import dev.nativesource.internal.binding.ColumnResolver;
import dev.nativesource.internal.binding.ComparedTypes;
import dev.nativesource.internal.binding.Domain;
import dev.nativesource.internal.binding.Names;
import dev.nativesource.internal.binding.TimeUnits;
import dev.nativesource.internal.filter.Operand.Values;
import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.predicate.Expression;
import dev.nativesource.predicate.Literal;
import dev.nativesource.predicate.Operator;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.ArrayData;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.arrow.memory.ArrowBuf;

/** Turns bound expressions into conditions, and picks the kernels for each comparison. */
final class ConditionCompiler {
  private final ColumnResolver resolver;

  ConditionCompiler(SourceSchema schema) {
    this.resolver = new ColumnResolver(schema);
  }

  Condition compile(Expression expression) {
    if (!(expression instanceof Predicate predicate)) {
      return compile(expression.equalTo(true));
    }
    List<Expression> operands = predicate.operands();
    return switch (predicate.operator()) {
      case AND -> Condition.and(operands.stream().map(this::compile).toList());
      case OR -> Condition.or(operands.stream().map(this::compile).toList());
      case NOT -> compile(operands.get(0)).not();
      case IS_NULL -> isNotNull(operands.get(0)).not();
      case IS_NOT_NULL -> isNotNull(operands.get(0));
      case STARTS_WITH -> search(ByteKernels::startsWith, operands);
      case ENDS_WITH -> search(ByteKernels::endsWith, operands);
      case CONTAINS -> search(ByteKernels::contains, operands);
      default -> comparison(predicate.operator(), operands);
    };
  }

  private Condition isNotNull(Expression expression) {
    Operand<?> operand;
    if (expression instanceof ColumnReference column) {
      operand = column(column, array -> array);
    } else if (expression instanceof Literal literal) {
      operand = constant(literal, same -> same);
    } else {
      operand = booleanOperand(expression);
    }
    return (columns, rows) -> Truth.among(rows, operand.open(columns, rows).present);
  }

  private Condition search(Kernels.Binary<Bytes> kernel, List<Expression> operands) {
    ByteKernels kernels = new ByteKernels();
    return test(kernel, operand(kernels, operands.get(0)), operand(kernels, operands.get(1)));
  }

  private Condition comparison(Operator operator, List<Expression> operands) {
    Domain domain = domainOf(operands);
    if (domain.isBytes() && operands.stream().filter(each -> !isShortConstant(each)).count() > 1) {
      return comparison(new ByteKernels(), operator, operands);
    }
    if (domain == Domain.EXACT) {
      return comparison(exactKernels(operator, operands), operator, operands);
    }
    if (domain.isTime() && !haveOneUnit(operands)) {
      // The nanoseconds of a far time do not fit in a key.
      return comparison(new DecimalKernels(0), operator, operands);
    }
    KeyKernels kernels = new KeyKernels(domain, 0);
    return comparison(
        kernels,
        each -> each instanceof Predicate ? booleanOperand(each) : operand(kernels, each),
        operator,
        operands);
  }

  private boolean haveOneUnit(List<Expression> times) {
    return times.stream().noneMatch(each -> each instanceof Literal l && l.extraNanoseconds() != 0)
        && times.stream().map(this::typeOf).map(TimeUnits::nanosecondsIn).distinct().count() == 1;
  }

  private static boolean isShortConstant(Expression operand) {
    if (!(operand instanceof Literal literal)) {
      return false;
    }
    Object value = literal.value();
    return value == null || new Bytes(value).isShort();
  }

  private Domain domainOf(List<Expression> operands) {
    Domain common = Domain.NULL;
    for (Expression operand : operands) {
      Domain own = Domain.of(typeOf(operand));
      common = own == null ? null : common.with(own);
      if (common == null) {
        throw new IllegalArgumentException("Cannot compare " + operand + ": bind predicates first");
      }
    }
    return common;
  }

  /** Picks 64-bit keys where they order every pair of operands, and 128 bits elsewhere. */
  private Kernels<?> exactKernels(Operator operator, List<Expression> operands) {
    boolean literalFirst = operator != Operator.IN && operands.get(0) instanceof Literal;
    int scale = Decimals.scaleOf(typeOf(operands.get(literalFirst ? 1 : 0)));
    boolean oneColumn = operands.stream().filter(each -> !(each instanceof Literal)).count() == 1;
    for (Expression operand : operands) {
      ColumnType type = typeOf(operand);
      boolean fits =
          operand instanceof Literal literal
              ? !(literal.value() instanceof Number number) || Decimals.isKey(number, scale)
              : Decimals.scaleOf(type) == scale
                  && !Decimals.has256Bits(type)
                  && (oneColumn || !Decimals.isWide(type));
      if (!fits) {
        return new DecimalKernels(scale);
      }
    }
    return new KeyKernels(Domain.EXACT, scale);
  }

  private <V> Condition comparison(
      Kernels<V> kernels, Operator operator, List<Expression> operands) {
    return comparison(kernels, each -> operand(kernels, each), operator, operands);
  }

  private static <V> Condition comparison(
      Kernels<V> kernels,
      Function<Expression, Operand<V>> compiler,
      Operator operator,
      List<Expression> operands) {
    Operand<V> left = compiler.apply(operands.get(0));
    if (operator == Operator.IN) {
      return in(kernels, compiler, left, operands.subList(1, operands.size()));
    }
    Operand<V> right = compiler.apply(operands.get(1));
    return switch (operator) {
      case EQUAL -> test(kernels::equal, left, right);
      case NOT_EQUAL -> test(kernels::equal, left, right).not();
      case LESS_THAN -> test(kernels::less, left, right);
      case GREATER_THAN_OR_EQUAL -> test(kernels::less, left, right).not();
      case GREATER_THAN -> test(kernels::less, right, left);
      case LESS_THAN_OR_EQUAL -> test(kernels::less, right, left).not();
      case NULL_SAFE_EQUAL -> nullSafeEqual(kernels, left, right);
      default -> throw new AssertionError(operator);
    };
  }

  private static <V> Condition test(Kernels.Binary<V> kernel, Operand<V> first, Operand<V> second) {
    return (columns, rows) -> first.open(columns, rows).test(kernel, second.open(columns, rows));
  }

  private static <V> Condition nullSafeEqual(
      Kernels<V> kernels, Operand<V> left, Operand<V> right) {
    return (columns, rows) -> {
      Values<V> a = left.open(columns, rows);
      Values<V> b = right.open(columns, rows);
      long[] bothNull = Masks.without(rows, Masks.or(a.present, b.present));
      return Truth.among(rows, Masks.or(bothNull, a.test(kernels::equal, b).yes));
    };
  }

  private static <V> Condition in(
      Kernels<V> kernels,
      Function<Expression, Operand<V>> compiler,
      Operand<V> subject,
      List<Expression> candidates) {
    if (candidates.isEmpty()) {
      return (columns, rows) -> new Truth(new long[rows.length], rows);
    }
    List<V> constants = new ArrayList<>();
    List<Operand<V>> others = new ArrayList<>();
    boolean hasNull = false;
    for (Expression candidate : candidates) {
      if (!(candidate instanceof Literal literal)) {
        others.add(compiler.apply(candidate));
        continue;
      }
      if (literal.value() == null) {
        hasNull = true;
      } else {
        constants.add(kernels.constant(literal));
      }
    }
    Kernels.Unary<V> lookup = kernels.memberOf(constants);
    boolean neverFalse = hasNull;
    return (columns, rows) -> {
      Values<V> values = subject.open(columns, rows);
      long[] none = new long[rows.length];
      long[] yes = values.reader == null ? none : lookup.apply(values.reader, values.present);
      long[] no = neverFalse ? none : Masks.without(values.present, yes);
      for (Operand<V> other : others) {
        Truth truth = values.test(kernels::equal, other.open(columns, rows));
        yes = Masks.or(yes, truth.yes);
        no = Masks.and(no, truth.no);
      }
      return new Truth(yes, no);
    };
  }

  private <V> Operand<V> operand(Kernels<V> kernels, Expression leaf) {
    ColumnType type = typeOf(leaf);
    if (leaf instanceof Literal literal) {
      return constant(literal, kernels::constant);
    }
    ColumnReference column = (ColumnReference) leaf;
    String path = Names.quote(column.path());
    return column(column, array -> kernels.column(array, type, path));
  }

  private Operand<Keys> booleanOperand(Expression expression) {
    Condition condition = compile(expression);
    return (columns, rows) -> {
      Truth truth = condition.evaluate(columns, rows);
      return new Values<>(Masks.or(truth.yes, truth.no), Keys.ofBits(truth.yes));
    };
  }

  private static <V> Operand<V> constant(Literal literal, Function<Literal, V> read) {
    if (literal.value() == null) {
      return alwaysNull();
    }
    V reader = read.apply(literal);
    return (columns, rows) -> new Values<>(rows, reader);
  }

  private <V> Operand<V> column(ColumnReference column, Function<ArrayData, V> read) {
    ColumnResolver.Resolved resolved = resolver.resolve(column.path());
    if (typeOf(column).kind() == ColumnType.Kind.NULL) {
      return alwaysNull();
    }
    int[] positions = resolved.positions().stream().mapToInt(Integer::intValue).toArray();
    return (columns, rows) -> {
      ArrayData array = columns.get(positions[0]);
      long[] present = present(array, rows);
      for (int level = 1; level < positions.length; level++) {
        array = array.child(positions[level]);
        present = present(array, present);
      }
      return new Values<>(present, read.apply(array));
    };
  }

  private static long[] present(ArrayData array, long[] rows) {
    ArrowBuf validity = array.validity();
    return validity == null ? rows : Masks.setIn(validity, rows);
  }

  private static <V> Operand<V> alwaysNull() {
    return (columns, rows) -> new Values<>(new long[rows.length], null);
  }

  private ColumnType typeOf(Expression expression) {
    if (expression instanceof ColumnReference column) {
      return ComparedTypes.stored(resolver.resolve(column.path()).type());
    }
    return expression instanceof Literal literal ? literal.type() : ColumnType.BOOLEAN;
  }
}
