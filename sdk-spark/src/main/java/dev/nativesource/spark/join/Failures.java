package dev.nativesource.spark.join;

import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Divide;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.MakeDecimal;
import org.apache.spark.sql.catalyst.expressions.Multiply;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.Subtract;
import org.apache.spark.sql.catalyst.expressions.UnscaledValue;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.types.NumericType;

/**
 * A library may drop only some rows of a key. An aggregate then makes a row that the query would
 * not have had, and though the join discards it, {@code sum(a) / sum(b)} might first fail on it.
 */
final class Failures {
  private static final List<Class<?>> HARMLESS =
      List.of(
          Attribute.class,
          Alias.class,
          Literal.class,
          GetStructField.class,
          SortOrder.class,
          HashPartitioning.class,
          And.class,
          Or.class,
          Not.class,
          IsNull.class,
          IsNotNull.class,
          BinaryComparison.class,
          Add.class,
          Subtract.class,
          Multiply.class,
          MakeDecimal.class,
          UnscaledValue.class,
          AggregateExpression.class,
          Count.class,
          Min.class,
          Max.class,
          Sum.class,
          Average.class);

  private Failures() {}

  /** Overflow does not count, which in a sum depends on the order of the rows anyway. */
  static boolean arePossible(List<Expression> expressions) {
    return expressions.stream().anyMatch(whole -> whole.exists(part -> !isHarmless(part)));
  }

  private static boolean isHarmless(Expression part) {
    if (part instanceof Cast cast) {
      return cast.child().dataType() instanceof NumericType
          && cast.dataType() instanceof NumericType;
    }
    return part instanceof Divide divide
        ? divide.right() instanceof Literal
        : HARMLESS.stream().anyMatch(type -> type.isInstance(part));
  }
}
