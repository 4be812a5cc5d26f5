package dev.nativesource.spark;

import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.scan.Aggregate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.aggregate.AggregateFunc;
import org.apache.spark.sql.connector.expressions.aggregate.Aggregation;
import org.apache.spark.sql.connector.expressions.aggregate.Avg;
import org.apache.spark.sql.connector.expressions.aggregate.Count;
import org.apache.spark.sql.connector.expressions.aggregate.CountStar;
import org.apache.spark.sql.connector.expressions.aggregate.Max;
import org.apache.spark.sql.connector.expressions.aggregate.Min;
import org.apache.spark.sql.connector.expressions.aggregate.Sum;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructType;

/**
 * Aggregates whose partial results give Spark the answer that the rows would.
 *
 * @param schema that of {@link PartialRows}
 */
record PushedAggregates(
    List<ColumnReference> groupBy, List<Aggregate> aggregates, StructType schema) {
  /** Spark sums in ten more digits, and has its own rule for what passes the 38 of a library. */
  private static final int MOST_SUMMED_DIGITS = DecimalType.MAX_PRECISION() - 10;

  /** Spark averages a shorter decimal as a double, and so rounds it in another way. */
  private static final int FEWEST_AVERAGED_DIGITS = 12;

  private static final List<DataType> FLOATING = List.of(DataTypes.FloatType, DataTypes.DoubleType);
  private static final List<DataType> SHORT = List.of(DataTypes.ByteType, DataTypes.ShortType);
  private static final List<DataType> LONG = List.of(DataTypes.IntegerType, DataTypes.LongType);

  private record Typed(Aggregate aggregate, DataType type) {}

  static Optional<PushedAggregates> translate(Aggregation aggregation, StructType table) {
    List<ColumnReference> groupBy = new ArrayList<>();
    List<Aggregate> aggregates = new ArrayList<>();
    var schema = new StructType();
    for (Expression expression : aggregation.groupByExpressions()) {
      SparkColumn column = SparkColumn.of(expression, table).orElse(null);
      if (column == null) {
        return Optional.empty();
      }
      schema = schema.add("group_" + groupBy.size(), column.type());
      groupBy.add(column.reference());
    }
    for (AggregateFunc function : aggregation.aggregateExpressions()) {
      Typed typed = translate(function, table).orElse(null);
      if (typed == null) {
        return Optional.empty();
      }
      String name = "aggregate_" + aggregates.size();
      schema = schema.add(name, typed.type());
      aggregates.add(typed.aggregate().as(name));
    }
    return Optional.of(new PushedAggregates(List.copyOf(groupBy), List.copyOf(aggregates), schema));
  }

  private static Optional<Typed> translate(AggregateFunc function, StructType table) {
    if (function instanceof CountStar) {
      return Optional.of(new Typed(Aggregate.count(), DataTypes.LongType));
    } else if (function instanceof Count count && !count.isDistinct()) {
      return typed(Aggregate.Kind.COUNT, count.column(), table);
    } else if (function instanceof Sum sum && !sum.isDistinct()) {
      return typed(Aggregate.Kind.SUM, sum.column(), table);
    } else if (function instanceof Min min) {
      return typed(Aggregate.Kind.MIN, min.column(), table);
    } else if (function instanceof Max max) {
      return typed(Aggregate.Kind.MAX, max.column(), table);
    }
    return Optional.empty();
  }

  private static Optional<Typed> typed(Aggregate.Kind kind, Expression input, StructType table) {
    return SparkColumn.of(input, table)
        .flatMap(
            column ->
                partialType(kind, column.type())
                    .map(type -> new Typed(Aggregate.of(kind, column.reference()), type)));
  }

  private static Optional<DataType> partialType(Aggregate.Kind kind, DataType input) {
    if (kind != Aggregate.Kind.SUM) {
      return Optional.of(kind == Aggregate.Kind.COUNT ? DataTypes.LongType : input);
    } else if (FLOATING.contains(input)) {
      return Optional.of(DataTypes.DoubleType);
    } else if (SHORT.contains(input) || LONG.contains(input)) {
      return Optional.of(DataTypes.LongType);
    }
    return Optional.of(input)
        .filter(it -> it instanceof DecimalType type && type.precision() <= MOST_SUMMED_DIGITS);
  }

  /**
   * Returns whether each average stays the same when Spark makes a sum and a count of it. That of
   * an {@code int} or a {@code bigint} is summed as a double, and the sum would overflow a long.
   */
  static boolean keepsAverages(Aggregation aggregation, StructType table) {
    return Stream.of(aggregation.aggregateExpressions())
        .flatMap(it -> it instanceof Avg avg ? SparkColumn.of(avg.column(), table).stream() : null)
        .map(SparkColumn::type)
        .noneMatch(
            type ->
                LONG.contains(type)
                    || (type instanceof DecimalType decimal
                        && decimal.precision() < FEWEST_AVERAGED_DIGITS));
  }
}
