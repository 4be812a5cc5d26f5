package dev.nativesource.trino.read;

import static io.trino.spi.expression.StandardFunctions.CAST_FUNCTION_NAME;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.DoubleType.DOUBLE;
import static io.trino.spi.type.RealType.REAL;
import static java.util.Objects.requireNonNull;

import dev.nativesource.scan.Aggregate;
import dev.nativesource.trino.catalog.NativeColumnHandle;
import dev.nativesource.trino.catalog.Table;
import io.trino.spi.connector.AggregateFunction;
import io.trino.spi.connector.AggregationApplicationResult;
import io.trino.spi.connector.Assignment;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.expression.Call;
import io.trino.spi.expression.ConnectorExpression;
import io.trino.spi.expression.Variable;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Type;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Takes over an aggregation whose result is Trino's own. Trino takes only final results from a
 * connector, so one split merges the library's partial ones. That is worse than Trino's own plan
 * unless the library does the work, so it is asked first.
 */
public final class Aggregates {
  private static final NativeColumnHandle COUNT_ROWS =
      new NativeColumnHandle(List.of(), BIGINT, Optional.of(Aggregate.Kind.COUNT));

  private Aggregates() {}

  public static Optional<AggregationApplicationResult<ConnectorTableHandle>> apply(
      NativeTableHandle scan,
      Table table,
      List<AggregateFunction> functions,
      Map<String, ColumnHandle> variables,
      List<List<ColumnHandle>> groupingSets,
      ScanPlanner planner) {
    if (!scan.givesEveryRow() || groupingSets.size() != 1) {
      return Optional.empty();
    }
    List<NativeColumnHandle> groupBy =
        groupingSets.getFirst().stream().map(NativeColumnHandle.class::cast).toList();
    if (!groupBy.stream().allMatch(key -> table.isUsable(key) && comparesAlike(key.type()))) {
      return Optional.empty();
    }
    Set<NativeColumnHandle> columns = new LinkedHashSet<>(groupBy);
    List<Assignment> assignments = new ArrayList<>();
    List<ConnectorExpression> results = new ArrayList<>();
    for (AggregateFunction function : functions) {
      NativeColumnHandle column =
          translate(function, variables).filter(table::isUsable).orElse(null);
      if (column == null) {
        return Optional.empty();
      }
      var value =
          new Variable(column.type() + " " + column.function() + column.path(), column.type());
      if (columns.add(column)) {
        assignments.add(new Assignment(value.getName(), column, column.type()));
      }
      Type type = function.getOutputType();
      results.add(
          type.equals(column.type()) ? value : new Call(type, CAST_FUNCTION_NAME, List.of(value)));
    }
    NativeTableHandle aggregated = scan.withColumns(List.copyOf(columns)).withGroups(groupBy);
    return planner.libraryTakes(aggregated)
        ? Optional.of(
            new AggregationApplicationResult<>(aggregated, results, assignments, Map.of(), false))
        : Optional.empty();
  }

  /** Trino's max passes over NaN, and its groups and bounds keep the sign of a zero. */
  private static boolean comparesAlike(Type type) {
    return Domains.isComparable(type) && !Domains.isFloating(type);
  }

  private static Optional<NativeColumnHandle> translate(
      AggregateFunction function, Map<String, ColumnHandle> variables) {
    List<ConnectorExpression> arguments = function.getArguments();
    if (function.isDistinct() || function.getFilter().isPresent() || arguments.size() > 1) {
      return Optional.empty();
    }
    if (arguments.isEmpty()) {
      return Optional.of(COUNT_ROWS).filter(_ -> function.getFunctionName().equals("count"));
    }
    var input =
        (NativeColumnHandle)
            requireNonNull(variables.get(((Variable) arguments.getFirst()).getName()));
    Type type = input.type();
    Aggregate.Kind kind =
        switch (function.getFunctionName()) {
          case "count" -> Aggregate.Kind.COUNT;
          case "min" -> comparesAlike(type) ? Aggregate.Kind.MIN : null;
          case "max" -> comparesAlike(type) ? Aggregate.Kind.MAX : null;
          case "sum" -> isNumber(type) ? Aggregate.Kind.SUM : null;
          default -> null;
        };
    // Trino too adds reals as doubles, and rounds the total.
    Type result = function.getOutputType().equals(REAL) ? DOUBLE : function.getOutputType();
    return Optional.ofNullable(kind)
        .map(it -> new NativeColumnHandle(input.path(), result, Optional.of(it)));
  }

  private static boolean isNumber(Type type) {
    return type.equals(BIGINT) || type instanceof DecimalType || Domains.isFloating(type);
  }

  /** Returns the grouping columns and then the aggregates. There is one, even if none is used. */
  static List<NativeColumnHandle> resultColumns(NativeTableHandle scan) {
    List<NativeColumnHandle> columns =
        Stream.concat(
                scan.groupBy().orElseThrow().stream(),
                scan.columns().stream().filter(column -> column.function().isPresent()))
            .toList();
    return columns.isEmpty() ? List.of(COUNT_ROWS) : columns;
  }

  static List<Aggregate> of(NativeTableHandle scan) {
    return resultColumns(scan).stream()
        .filter(column -> column.function().isPresent())
        .map(
            column ->
                column.path().isEmpty()
                    ? Aggregate.count()
                    : Aggregate.of(column.function().orElseThrow(), column.reference()))
        .toList();
  }
}
