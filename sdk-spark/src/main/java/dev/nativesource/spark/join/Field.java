package dev.nativesource.spark.join;

import dev.nativesource.spark.version.Scala;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/** A column of a plan, or a field of its structs. */
record Field(ExprId column, List<String> path) {
  private static final List<DataType> INTEGERS =
      List.of(DataTypes.ByteType, DataTypes.ShortType, DataTypes.IntegerType, DataTypes.LongType);

  /** Returns the field whose values an expression gives unchanged, though perhaps wider. */
  static Optional<Field> of(Expression expression) {
    if (expression instanceof Attribute attribute) {
      return Optional.of(new Field(attribute.exprId(), List.of()));
    } else if (expression instanceof Alias alias) {
      return of(alias.child());
    } else if (expression instanceof GetStructField get) {
      String name = get.childSchema().fields()[get.ordinal()].name();
      return of(get.child()).map(struct -> struct.inner(List.of(name)));
    } else if (expression instanceof Cast cast
        && INTEGERS.contains(cast.child().dataType())
        && INTEGERS.indexOf(cast.child().dataType()) <= INTEGERS.indexOf(cast.dataType())) {
      return of(cast.child());
    }
    return Optional.empty();
  }

  /** Returns the field from which one of these expressions makes this. */
  Optional<Field> before(scala.collection.Seq<? extends NamedExpression> expressions) {
    return Scala.asJava(expressions).stream()
        .filter(named -> named.exprId().equals(column))
        .findFirst()
        .flatMap(named -> of((Expression) named))
        .map(origin -> origin.inner(path));
  }

  /** Returns the column's position in a plan's output, or -1. */
  int indexIn(SparkPlan plan) {
    return Scala.asJava(plan.output()).stream().map(Attribute::exprId).toList().indexOf(column);
  }

  /** Returns the names that lead to this from a column of some name. */
  List<String> from(String name) {
    return Stream.concat(Stream.of(name), path.stream()).toList();
  }

  private Field inner(List<String> names) {
    return new Field(column, Stream.concat(path.stream(), names.stream()).toList());
  }
}
