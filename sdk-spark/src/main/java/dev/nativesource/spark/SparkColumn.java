package dev.nativesource.spark;

import dev.nativesource.predicate.ColumnReference;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** A column, or a field of its structs, with the type that Spark reads it as. */
record SparkColumn(ColumnReference reference, DataType type) {
  /** Returns nothing for any other expression, or if the column has an unreadable part. */
  static Optional<SparkColumn> of(Expression expression, StructType table) {
    if (!(expression instanceof NamedReference named)) {
      return Optional.empty();
    }
    DataType type = table;
    for (String name : named.fieldNames()) {
      List<StructField> found =
          type instanceof StructType struct
              ? Stream.of(struct.fields()).filter(field -> field.name().equals(name)).toList()
              : List.of();
      if (found.size() != 1 || Unreadable.isIn(found.get(0).dataType())) {
        return Optional.empty();
      }
      type = found.get(0).dataType();
    }
    return Optional.of(new SparkColumn(new ColumnReference(List.of(named.fieldNames())), type));
  }
}
