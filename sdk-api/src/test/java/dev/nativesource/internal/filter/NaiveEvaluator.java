package dev.nativesource.internal.filter;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.predicate.Expression;
import dev.nativesource.predicate.Literal;
import dev.nativesource.predicate.Operator;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.schema.ColumnType;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** SQL's rules, applied to one row of an unbound predicate in the plainest way. */
final class NaiveEvaluator {
  private static final Map<ColumnType, Long> UNITS = new ConcurrentHashMap<>();

  private NaiveEvaluator() {}

  static Literal evaluate(Expression expression, Map<String, Literal> row) {
    if (expression instanceof Predicate predicate) {
      List<Literal> values = predicate.children().stream().map(c -> evaluate(c, row)).toList();
      return Literal.of(ColumnType.BOOLEAN, apply(predicate.operator(), values));
    }
    return expression instanceof ColumnReference column
        ? row.get(column.path().get(0))
        : (Literal) expression;
  }

  private static Boolean apply(Operator operator, List<Literal> values) {
    boolean doubles =
        values.stream()
            .anyMatch(v -> List.of(ColumnType.FLOAT, ColumnType.DOUBLE).contains(v.type()));
    Literal a = values.get(0);
    Literal b = values.get(values.size() - 1);
    return switch (operator) {
      case IS_NULL -> a.value() == null;
      case IS_NOT_NULL -> a.value() != null;
      case NOT -> a.value() == null ? null : Boolean.valueOf(!(Boolean) a.value());
      case AND -> any(false, values.stream().map(Literal::value).toList());
      case OR -> any(true, values.stream().map(Literal::value).toList());
      case IN -> {
        List<Object> results = new ArrayList<>();
        values.stream().skip(1).forEach(c -> results.add(test(Operator.EQUAL, a, c, doubles)));
        yield any(true, results);
      }
      case NULL_SAFE_EQUAL ->
          (a.value() == null || b.value() == null)
              ? (a.value() == null && b.value() == null)
              : compare(a, b, doubles) == 0;
      default -> test(operator, a, b, doubles);
    };
  }

  private static Boolean any(boolean decisive, List<Object> values) {
    if (values.contains(decisive)) {
      return decisive;
    }
    return values.contains(null) ? null : Boolean.valueOf(!decisive);
  }

  private static Boolean test(Operator operator, Literal a, Literal b, boolean doubles) {
    if (a.value() == null || b.value() == null) {
      return null;
    }
    return switch (operator) {
      case EQUAL -> compare(a, b, doubles) == 0;
      case NOT_EQUAL -> compare(a, b, doubles) != 0;
      case LESS_THAN -> compare(a, b, doubles) < 0;
      case LESS_THAN_OR_EQUAL -> compare(a, b, doubles) <= 0;
      case GREATER_THAN -> compare(a, b, doubles) > 0;
      case GREATER_THAN_OR_EQUAL -> compare(a, b, doubles) >= 0;
      case STARTS_WITH -> bytes(a).startsWith(bytes(b));
      case ENDS_WITH -> bytes(a).endsWith(bytes(b));
      case CONTAINS -> bytes(a).contains(bytes(b));
      default -> throw new AssertionError(operator);
    };
  }

  private static int compare(Literal a, Literal b, boolean doubles) {
    if (a.value() instanceof Boolean flag) {
      return flag.compareTo((Boolean) b.value());
    }
    if (a.value() instanceof Number x && b.value() instanceof Number y) {
      return doubles
          ? Double.compare(x.doubleValue() + 0.0, y.doubleValue() + 0.0)
          : exact(a).compareTo(exact(b));
    }
    return bytes(a).compareTo(bytes(b));
  }

  private static BigDecimal exact(Literal number) {
    return new BigDecimal(number.value().toString())
        .multiply(BigDecimal.valueOf(nanosecondsIn(number.type())))
        .add(BigDecimal.valueOf(number.extraNanoseconds()));
  }

  /** Goes by the type's name, which the code under test does not. */
  static long nanosecondsIn(ColumnType type) {
    return UNITS.computeIfAbsent(
        type,
        unused -> {
          String name = type.toString();
          if (!name.matches("(time|duration|interval day).*")) {
            return name.equals("date") ? 86_400_000_000_000L : 1;
          }
          int digits = name.contains("(") ? name.charAt(name.indexOf('(') + 1) - '0' : 6;
          return (long) Math.pow(10, 9 - digits);
        });
  }

  /** One character for each byte. */
  private static String bytes(Literal text) {
    return new String(Table.bytes(text.value()), ISO_8859_1);
  }
}
