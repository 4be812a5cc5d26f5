package dev.nativesource.internal.compute;

import dev.nativesource.internal.binding.ColumnResolver;
import dev.nativesource.internal.binding.ComparedTypes;
import dev.nativesource.internal.binding.Domain;
import dev.nativesource.internal.binding.Names;
import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.scan.Aggregate;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Grouping columns and aggregates, checked against the columns that they read. Immutable. */
public final class Aggregation {
  private static final ColumnType WIDE_SUM = ColumnType.of(new ArrowType.Decimal(76, 0, 256));

  private final List<ColumnReference> groupBy;
  private final List<Aggregate> aggregates;
  private final SourceSchema partialSchema;
  private final SourceSchema resultSchema;

  /**
   * Binds an aggregation.
   *
   * @throws IllegalArgumentException if a column is unknown, or its type does not fit its use
   */
  public Aggregation(
      List<ColumnReference> groupBy, List<Aggregate> aggregates, SourceSchema table) {
    if (groupBy.isEmpty() && aggregates.isEmpty()) {
      throw new IllegalArgumentException("expected a grouping column or an aggregate");
    }
    this.groupBy = List.copyOf(groupBy);
    this.aggregates = List.copyOf(aggregates);
    var columns = new ColumnResolver(table);
    List<Column> partial = new ArrayList<>();
    List<Column> result = new ArrayList<>();
    for (ColumnReference column : groupBy) {
      ColumnType type = comparableType(columns, column, "group by");
      partial.add(Column.optional("group_" + partial.size(), type));
      result.add(Column.optional(String.join("_", column.path()), type));
    }
    for (Aggregate aggregate : aggregates) {
      String name = "aggregate_" + (partial.size() - groupBy.size());
      boolean nullable = aggregate.kind() != Aggregate.Kind.COUNT;
      partial.add(new Column(name, typeOf(aggregate, columns, widest(0)), nullable));
      result.add(
          new Column(aggregate.name(), typeOf(aggregate, columns, ColumnType.LONG), nullable));
    }
    partialSchema = new SourceSchema(partial);
    resultSchema = new SourceSchema(result);
  }

  /** Returns the type of a column, or says why its values have no order. */
  public static ColumnType comparableType(
      ColumnResolver columns, ColumnReference column, String use) {
    ColumnType type = columns.resolve(column.path()).type();
    if (Domain.of(type) == null) {
      throw new IllegalArgumentException(
          "cannot %s %s: values of type %s cannot be compared"
              .formatted(use, column, Names.printable(type.toString())));
    }
    return type;
  }

  private static ColumnType typeOf(
      Aggregate aggregate, ColumnResolver columns, ColumnType sumOfIntegers) {
    if (aggregate.kind() == Aggregate.Kind.COUNT) {
      aggregate.column().ifPresent(column -> columns.resolve(column.path()));
      return ColumnType.LONG;
    }
    ColumnReference column = aggregate.column().orElseThrow();
    if (aggregate.kind() != Aggregate.Kind.SUM) {
      return comparableType(columns, column, "find the bounds of");
    }
    ColumnType type = ComparedTypes.stored(columns.resolve(column.path()).type());
    if (Domain.of(type) == Domain.FLOATING) {
      return ColumnType.DOUBLE;
    }
    return switch (type.kind()) {
      case BYTE, SHORT, INTEGER, LONG -> sumOfIntegers;
      case DECIMAL -> widest(((ColumnType.Decimal) type).scale());
      default ->
          throw new IllegalArgumentException(
              "cannot sum %s: expected numbers of up to 38 digits but found %s"
                  .formatted(column, Names.printable(type.toString())));
    };
  }

  private static ColumnType widest(int scale) {
    return new ColumnType.Decimal(ColumnType.Decimal.MAX_PRECISION, scale);
  }

  public List<ColumnReference> groupBy() {
    return groupBy;
  }

  public List<Aggregate> aggregates() {
    return aggregates;
  }

  /** Returns the columns of the partial rows that a library sends. */
  public SourceSchema partialSchema() {
    return partialSchema;
  }

  public SourceSchema resultSchema() {
    return resultSchema;
  }

  /** Returns the reduction of rows with these columns, which hold all that is read. */
  public Reduction ofRows(SourceSchema rows) {
    return reduction(rows, false);
  }

  /** Returns the reduction of a library's partial rows. */
  public Reduction ofPartialRows() {
    return reduction(partialSchema, true);
  }

  private Reduction reduction(SourceSchema input, boolean partial) {
    // One thread's sum may pass 38 digits although the total does not.
    List<Column> columns = new ArrayList<>(partialSchema.columns());
    for (int i = 0; i < aggregates.size(); i++) {
      Column column = columns.get(groupBy.size() + i);
      if (aggregates.get(i).kind() == Aggregate.Kind.SUM
          && column.type() instanceof ColumnType.Decimal) {
        columns.set(groupBy.size() + i, column.withType(WIDE_SUM));
      }
    }
    var between = new SourceSchema(columns);
    return (stage, allocator) ->
        switch (stage) {
          case ONLY -> new Aggregator(this, input, partial, resultSchema, allocator);
          case FIRST -> new Aggregator(this, input, partial, between, allocator);
          case LAST -> new Aggregator(this, between, true, resultSchema, allocator);
        };
  }

  /** Returns every column that is read. */
  public List<ColumnReference> columns() {
    return columns(aggregates.stream());
  }

  /** Returns the columns whose values matter, which leaves out those that are only counted. */
  public List<ColumnReference> comparedColumns() {
    return columns(aggregates.stream().filter(it -> it.kind() != Aggregate.Kind.COUNT));
  }

  private List<ColumnReference> columns(Stream<Aggregate> some) {
    return Stream.concat(groupBy.stream(), some.flatMap(it -> it.column().stream())).toList();
  }

  @Override
  public String toString() {
    return aggregates + (groupBy.isEmpty() ? "" : " by " + groupBy);
  }
}
