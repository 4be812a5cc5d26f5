package dev.nativesource.spark;

import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.predicate.Expression;
import dev.nativesource.predicate.Literal;
import dev.nativesource.predicate.Operator;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.predicate.PredicateJson;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spark.version.NewerTypes;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Translates Spark's predicates, whose names and meanings are the contract's. */
public final class SparkPredicates {
  private static final Map<String, Operator> OPERATORS =
      Stream.of(Operator.values())
          .collect(Collectors.toMap(Operator::symbol, operator -> operator));

  private SparkPredicates() {}

  /** Returns the predicate if a library can be offered it. */
  public static Optional<Predicate> translate(
      org.apache.spark.sql.connector.expressions.filter.Predicate predicate, SourceSchema schema) {
    try {
      return convert(predicate) instanceof Predicate converted
          ? Optional.of(converted.bind(schema))
              .filter(bound -> PredicateJson.isPushable(bound, schema))
          : Optional.empty();
    } catch (IllegalArgumentException untranslatable) {
      return Optional.empty();
    }
  }

  private static Expression convert(
      org.apache.spark.sql.connector.expressions.Expression expression) {
    if (expression instanceof org.apache.spark.sql.connector.expressions.Literal<?> literal) {
      return literal(literal.dataType(), literal.value());
    }
    if (expression instanceof NamedReference reference) {
      return new ColumnReference(List.of(reference.fieldNames()));
    }
    if (expression instanceof org.apache.spark.sql.connector.expressions.filter.Predicate predicate
        && OPERATORS.containsKey(predicate.name())) {
      return Predicate.of(
          OPERATORS.get(predicate.name()),
          Stream.of(predicate.children()).map(SparkPredicates::convert).toList());
    }
    throw new IllegalArgumentException("The contract has no such expression");
  }

  private static Literal literal(DataType type, @Nullable Object value) {
    if (NewerTypes.timeDigits(type).isPresent()) {
      // Spark counts nanoseconds at any precision, and binding gives them the column's unit.
      return Literal.of(ColumnType.parse("time(9)"), value);
    }
    ColumnType ours = SparkTypes.typeFromSpark(type);
    if (!ours.equals(ours.basic())) {
      throw new IllegalArgumentException("Spark holds such values in a form of its own");
    }
    return Literal.of(ours, value(value));
  }

  private static @Nullable Object value(@Nullable Object value) {
    if (value instanceof UTF8String text) {
      if (!UTF8String.fromString(text.toString()).equals(text)) {
        throw new IllegalArgumentException("JSON cannot hold a string that is not UTF-8");
      }
      return text.toString();
    }
    return value instanceof Decimal decimal ? decimal.toJavaBigDecimal() : value;
  }
}
