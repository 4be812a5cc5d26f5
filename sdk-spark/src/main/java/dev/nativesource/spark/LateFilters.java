package dev.nativesource.spark;

import dev.nativesource.scan.RuntimeFilter;
import dev.nativesource.schema.SourceSchema;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Literal;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.types.StructType;

/**
 * Spark's runtime filters on their way to the tasks. Each partition refers to them and they may
 * have many keys, so they are broadcast, as bytes that any serializer of Spark's can take.
 */
record LateFilters(Broadcast<byte[]> bytes) implements Serializable {
  /** Leaves out those that the contract cannot express. Spark does not rely on any. */
  static List<RuntimeFilter> translate(
      Predicate[] predicates, StructType columns, SourceSchema schema) {
    return Stream.of(predicates)
        .flatMap(
            predicate ->
                keys(predicate, columns)
                    .or(() -> SparkPredicates.translate(predicate, schema).map(RuntimeFilter::of))
                    .stream())
        .toList();
  }

  private static Optional<RuntimeFilter> keys(Predicate predicate, StructType columns) {
    List<Expression> operands = List.of(predicate.children());
    if (!predicate.name().equals("IN")) {
      return Optional.empty();
    }
    List<Expression> values = operands.subList(1, operands.size());
    return SparkColumn.of(operands.get(0), columns)
        .filter(column -> SparkKeys.supports(column.type()))
        .filter(
            column ->
                values.stream()
                    .allMatch(
                        it -> it instanceof Literal<?> key && key.dataType().equals(column.type())))
        .map(
            column -> {
              var keys = new SparkKeys(column.type());
              values.forEach(key -> keys.add(((Literal<?>) key).value()));
              return keys.toFilter(column.reference());
            });
  }

  static LateFilters send(SparkSession session, List<RuntimeFilter> filters) {
    return new LateFilters(
        JavaSparkContext.fromSparkContext(session.sparkContext())
            .broadcast(SerializationUtils.serialize(filters.toArray(RuntimeFilter[]::new))));
  }

  List<RuntimeFilter> receive() {
    // Reading here finds the classes of this jar, which a library of Spark's would not.
    try (var input = new ObjectInputStream(new ByteArrayInputStream(bytes.value()))) {
      return List.of((RuntimeFilter[]) input.readObject());
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException("Cannot read the runtime filters of a scan", e);
    }
  }
}
