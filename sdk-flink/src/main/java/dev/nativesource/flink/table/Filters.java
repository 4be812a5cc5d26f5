package dev.nativesource.flink.table;

import static dev.nativesource.predicate.Predicates.column;
import static java.time.temporal.ChronoUnit.MICROS;

import dev.nativesource.predicate.Operator;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.predicate.Predicates;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.table.expressions.CallExpression;
import org.apache.flink.table.expressions.FieldReferenceExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.expressions.ValueLiteralExpression;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/**
 * Translates Flink's filters. A predicate must be true for every row that Flink would keep. It may
 * be true for more unless it {@link #isExact is exact}, because Flink then filters again.
 */
final class Filters {
  private static final Map<FunctionDefinition, Operator> COMPARISONS =
      Map.of(
          BuiltInFunctionDefinitions.EQUALS, Operator.EQUAL,
          BuiltInFunctionDefinitions.NOT_EQUALS, Operator.NOT_EQUAL,
          BuiltInFunctionDefinitions.LESS_THAN, Operator.LESS_THAN,
          BuiltInFunctionDefinitions.LESS_THAN_OR_EQUAL, Operator.LESS_THAN_OR_EQUAL,
          BuiltInFunctionDefinitions.GREATER_THAN, Operator.GREATER_THAN,
          BuiltInFunctionDefinitions.GREATER_THAN_OR_EQUAL, Operator.GREATER_THAN_OR_EQUAL);
  private static final Pattern PREFIX = Pattern.compile("([^%_\\\\]+)%");

  /** How many digits of a decimal every way of making a double from it agrees on. */
  private static final int EXACT_DIGITS = 15;

  /** Whether a {@code NOT} encloses this part, so that extra rows would become missing rows. */
  private final boolean negated;

  private Filters(boolean negated) {
    this.negated = negated;
  }

  static Optional<Predicate> translate(ResolvedExpression filter) {
    try {
      return new Filters(false).condition(filter);
    } catch (IllegalArgumentException beyondTheContract) {
      // It is too deep, or has a value such as half a surrogate pair.
      return Optional.empty();
    }
  }

  /**
   * Returns whether the translation of this filter keeps no other rows either. Only floating point
   * does: the contract finds NaN greater than a number.
   */
  static boolean isExact(ResolvedExpression filter) {
    return !filter.getOutputDataType().getLogicalType().is(LogicalTypeFamily.APPROXIMATE_NUMERIC)
        && filter.getResolvedChildren().stream().allMatch(Filters::isExact);
  }

  private Optional<Predicate> condition(ResolvedExpression expression) {
    if (expression instanceof FieldReferenceExpression field) {
      return Optional.of(column(field.getName()).equalTo(true));
    }
    if (!(expression instanceof CallExpression call)) {
      return Optional.empty();
    }
    FunctionDefinition function = call.getFunctionDefinition();
    List<ResolvedExpression> children = call.getResolvedChildren();
    if (function.equals(BuiltInFunctionDefinitions.AND)) {
      return all(children).map(Predicates::and);
    }
    if (function.equals(BuiltInFunctionDefinitions.OR)) {
      return all(children).map(Predicates::or);
    }
    if (function.equals(BuiltInFunctionDefinitions.NOT)) {
      return new Filters(true).condition(children.get(0)).map(Predicates::not);
    }
    if (children.size() == 1 && children.get(0) instanceof FieldReferenceExpression field) {
      return nullTest(function, field);
    }
    return children.size() == 2
        ? binary(function, children.get(0), children.get(1))
        : Optional.empty();
  }

  private Optional<List<Predicate>> all(List<ResolvedExpression> expressions) {
    List<Predicate> predicates = new ArrayList<>();
    expressions.forEach(expression -> condition(expression).ifPresent(predicates::add));
    return predicates.size() == expressions.size() ? Optional.of(predicates) : Optional.empty();
  }

  private static Optional<Predicate> nullTest(
      FunctionDefinition function, FieldReferenceExpression field) {
    if (function.equals(BuiltInFunctionDefinitions.IS_NULL)) {
      return Optional.of(column(field.getName()).isNull());
    }
    return function.equals(BuiltInFunctionDefinitions.IS_NOT_NULL)
        ? Optional.of(column(field.getName()).isNotNull())
        : Optional.empty();
  }

  private Optional<Predicate> binary(
      FunctionDefinition function, ResolvedExpression left, ResolvedExpression right) {
    Operator operator = COMPARISONS.get(function);
    if (left instanceof FieldReferenceExpression field
        && right instanceof ValueLiteralExpression literal) {
      if (function.equals(BuiltInFunctionDefinitions.LIKE)) {
        return prefix(field, literal);
      }
      if (operator != null) {
        return value(field, operator, literal)
            .map(v -> Predicate.of(operator, column(field.getName()), Predicates.literal(v)));
      }
    }
    if (operator != null
        && left instanceof ValueLiteralExpression literal
        && right instanceof FieldReferenceExpression field) {
      return value(field, operator, literal)
          .map(v -> Predicate.of(operator, Predicates.literal(v), column(field.getName())));
    }
    return Optional.empty();
  }

  private static Optional<Predicate> prefix(
      FieldReferenceExpression field, ValueLiteralExpression pattern) {
    return pattern
        .getValueAs(String.class)
        .filter(text -> field.getOutputDataType().getLogicalType().is(LogicalTypeRoot.VARCHAR))
        .map(PREFIX::matcher)
        .filter(Matcher::matches)
        .map(match -> column(field.getName()).startsWith(match.group(1)));
  }

  /** Returns the value to compare a column with, if that is safe. */
  private Optional<?> value(
      FieldReferenceExpression field, Operator operator, ValueLiteralExpression literal) {
    boolean ordering = operator != Operator.EQUAL && operator != Operator.NOT_EQUAL;
    return switch (field.getOutputDataType().getLogicalType().getTypeRoot()) {
      case BOOLEAN -> literal.getValueAs(Boolean.class);
      case TINYINT, SMALLINT, INTEGER, BIGINT, DECIMAL -> exactNumber(literal);
      // Flink may compare a float column as floats or as doubles.
      case FLOAT -> inexactNumber(literal).filter(value -> (double) value.floatValue() == value);
      case DOUBLE -> inexactNumber(literal);
      // Flink orders strings by UTF-16 at times, which agrees with UTF-8 below the surrogates.
      case VARCHAR ->
          literal
              .getValueAs(String.class)
              .filter(text -> !ordering || text.chars().allMatch(c -> c < Character.MIN_SURROGATE));
      case DATE ->
          is(literal, LogicalTypeRoot.DATE)
              ? literal.getValueAs(LocalDate.class)
              : Optional.empty();
      case TIME_WITHOUT_TIME_ZONE ->
          literal
              .getValueAs(LocalTime.class)
              .filter(time -> is(literal, LogicalTypeRoot.TIME_WITHOUT_TIME_ZONE));
      // A literal of a zoned type has been through the session's time zone, so it is left out.
      case TIMESTAMP_WITHOUT_TIME_ZONE ->
          literal
              .getValueAs(LocalDateTime.class)
              .filter(time -> time.equals(time.truncatedTo(MICROS)));
      default -> Optional.empty();
    };
  }

  private static boolean is(ValueLiteralExpression literal, LogicalTypeRoot type) {
    return literal.getOutputDataType().getLogicalType().is(type);
  }

  private static Optional<BigDecimal> exactNumber(ValueLiteralExpression literal) {
    return literal.getOutputDataType().getLogicalType().is(LogicalTypeFamily.EXACT_NUMERIC)
        ? literal.getValueAs(BigDecimal.class)
        : Optional.empty();
  }

  /**
   * NaN is above every number in the contract, and unordered in Flink, so the contract keeps more
   * rows. Zero is left out because Flink's {@code NOT IN} tells -0.0 from it.
   */
  private Optional<Double> inexactNumber(ValueLiteralExpression literal) {
    Optional<Double> value =
        is(literal, LogicalTypeRoot.DOUBLE)
            ? literal.getValueAs(Double.class)
            : exactNumber(literal)
                .filter(number -> number.precision() <= EXACT_DIGITS)
                .filter(number -> number.scale() <= EXACT_DIGITS)
                .map(BigDecimal::doubleValue);
    return value.filter(number -> !negated && number != 0 && Double.isFinite(number));
  }
}
