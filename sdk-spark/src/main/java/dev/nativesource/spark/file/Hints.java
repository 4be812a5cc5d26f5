package dev.nativesource.spark.file;

import dev.nativesource.predicate.Predicate;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spark.SparkPredicates;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Literal;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Translates the filters that Spark gives a file format. They hold Java's values and bare names, to
 * which some of a query's do not convert exactly. Those are left out, or rows would be lost.
 */
final class Hints {
  /** Before this, java.sql's calendar and time zones differ from Spark's. */
  private static final long FIRST_EXACT_DAY = LocalDate.of(1900, 1, 2).toEpochDay();

  private static final int REPLACEMENT_CHARACTER = 0xFFFD;

  private Hints() {}

  static List<Predicate> of(List<Filter> filters, SourceSchema schema) {
    return filters.stream().flatMap(filter -> translate(filter, schema).stream()).toList();
  }

  private static Optional<Predicate> translate(Filter filter, SourceSchema schema) {
    org.apache.spark.sql.connector.expressions.filter.Predicate predicate;
    try {
      predicate = filter.toV2();
    } catch (RuntimeException noSuchLiteral) {
      return Optional.empty();
    }
    return hasExactValues(predicate)
            && !readsNanoseconds(predicate, schema)
            && keepsNames(filter, predicate, schema)
        ? SparkPredicates.translate(predicate, schema)
        : Optional.empty();
  }

  private static boolean hasExactValues(Expression expression) {
    if (!(expression instanceof Literal<?> literal)) {
      return Stream.of(expression.children()).allMatch(Hints::hasExactValues);
    }
    if (literal.value() instanceof Integer days && literal.dataType().equals(DataTypes.DateType)) {
      return days >= FIRST_EXACT_DAY && !isSkipped(days - 1);
    }
    if (literal.value() instanceof Long micros
        && literal.dataType().equals(DataTypes.TimestampType)) {
      return micros >= TimeUnit.DAYS.toMicros(FIRST_EXACT_DAY);
    }
    // It may stand for bytes that were not UTF-8.
    return !(literal.value() instanceof UTF8String text)
        || text.toString().indexOf(REPLACEMENT_CHARACTER) < 0;
  }

  /** A filter's timestamps are cut to microseconds, whatever the column's type. */
  private static boolean readsNanoseconds(Expression predicate, SourceSchema schema) {
    return Stream.of(predicate.references())
        .flatMap(reference -> find(schema.columns(), List.of(reference.fieldNames())))
        .anyMatch(
            type ->
                type instanceof ColumnType.Arrow
                    && type.arrowType() instanceof ArrowType.Timestamp);
  }

  private static Stream<ColumnType> find(List<Column> columns, List<String> path) {
    return columns.stream()
        .filter(column -> column.name().equals(path.get(0)))
        .flatMap(
            column ->
                path.size() == 1
                    ? Stream.of(column.type())
                    : find(column.children(), path.subList(1, path.size())));
  }

  /** A day that the JVM's zone lacks, as Samoa lacks 30 December 2011, arrives as the next. */
  private static boolean isSkipped(int day) {
    return DateTimeUtils.fromJavaDate(DateTimeUtils.toJavaDate(day)) != day;
  }

  /** Spark parses each name, so that a filter on the column "a " would be one on "a". */
  private static boolean keepsNames(Filter filter, Expression predicate, SourceSchema schema) {
    Set<List<String>> parsed =
        Stream.of(predicate.references())
            .map(reference -> List.of(reference.fieldNames()))
            .collect(Collectors.toSet());
    return Stream.of(filter.references())
        .filter(name -> schema.columns().stream().anyMatch(column -> column.name().equals(name)))
        .allMatch(name -> parsed.contains(List.of(name)));
  }
}
