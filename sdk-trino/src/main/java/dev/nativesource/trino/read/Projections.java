package dev.nativesource.trino.read;

import static io.trino.spi.expression.StandardFunctions.CAST_FUNCTION_NAME;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.IntegerType.INTEGER;
import static io.trino.spi.type.SmallintType.SMALLINT;
import static io.trino.spi.type.TinyintType.TINYINT;

import dev.nativesource.trino.catalog.NativeColumnHandle;
import dev.nativesource.trino.catalog.Table;
import io.trino.plugin.base.projection.ApplyProjectionUtil;
import io.trino.spi.connector.Assignment;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ProjectionApplicationResult;
import io.trino.spi.expression.Call;
import io.trino.spi.expression.ConnectorExpression;
import io.trino.spi.expression.FieldDereference;
import io.trino.spi.expression.Variable;
import io.trino.spi.type.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Makes a scan read only the columns and fields that some projections use. It also takes over casts
 * of integers to {@code bigint}, since Trino puts one between a scan and each sum of them.
 */
public final class Projections {
  private static final Set<Type> NARROW_INTEGERS = Set.of(TINYINT, SMALLINT, INTEGER);

  private final Table table;
  private final Map<String, ColumnHandle> inputs;
  private final Map<NativeColumnHandle, Variable> outputs = new LinkedHashMap<>();
  private final Map<ConnectorExpression, Variable> replacements = new HashMap<>();

  private Projections(Table table, Map<String, ColumnHandle> inputs) {
    this.table = table;
    this.inputs = inputs;
  }

  public static Optional<ProjectionApplicationResult<ConnectorTableHandle>> apply(
      NativeTableHandle scan,
      Table table,
      List<ConnectorExpression> projections,
      Map<String, ColumnHandle> variables) {
    var found = new Projections(table, variables);
    if (scan.groupBy().isEmpty()) {
      projections.forEach(found::collect);
    }
    return found.replacements.keySet().stream().allMatch(Variable.class::isInstance)
        ? prune(scan, projections, variables)
        : Optional.of(found.rewrite(scan, projections));
  }

  private static Optional<ProjectionApplicationResult<ConnectorTableHandle>> prune(
      NativeTableHandle scan,
      List<ConnectorExpression> projections,
      Map<String, ColumnHandle> variables) {
    Set<ColumnHandle> needed = Set.copyOf(variables.values());
    List<NativeColumnHandle> columns = scan.columns().stream().filter(needed::contains).toList();
    if (columns.equals(scan.columns())) {
      return Optional.empty();
    }
    List<Assignment> assignments = new ArrayList<>();
    variables.forEach(
        (name, column) ->
            assignments.add(new Assignment(name, column, ((NativeColumnHandle) column).type())));
    return Optional.of(
        new ProjectionApplicationResult<>(
            scan.withColumns(columns), projections, assignments, false));
  }

  private ProjectionApplicationResult<ConnectorTableHandle> rewrite(
      NativeTableHandle scan, List<ConnectorExpression> projections) {
    List<Assignment> assignments = new ArrayList<>();
    outputs.forEach(
        (column, variable) ->
            assignments.add(new Assignment(variable.getName(), column, column.type())));
    return new ProjectionApplicationResult<>(
        scan.withColumns(List.copyOf(outputs.keySet())),
        projections.stream()
            .map(it -> ApplyProjectionUtil.replaceWithNewVariables(it, replacements))
            .toList(),
        assignments,
        false);
  }

  /** Finds the largest parts of an expression that the scan can give. */
  private void collect(ConnectorExpression expression) {
    Optional<NativeColumnHandle> column = resolve(expression);
    if (column.isEmpty()) {
      expression.getChildren().forEach(this::collect);
      return;
    }
    String name = column.get() + "#" + outputs.size();
    replacements.put(
        expression, outputs.computeIfAbsent(column.get(), it -> new Variable(name, it.type())));
  }

  private Optional<NativeColumnHandle> resolve(ConnectorExpression expression) {
    return switch (expression) {
      case Variable variable ->
          Optional.ofNullable((NativeColumnHandle) inputs.get(variable.getName()));
      case FieldDereference field ->
          resolve(field.getTarget()).flatMap(struct -> table.field(struct, field.getField()));
      case Call call
          when call.getFunctionName().equals(CAST_FUNCTION_NAME) && call.getType().equals(BIGINT) ->
          resolve(call.getArguments().getFirst())
              .filter(column -> NARROW_INTEGERS.contains(column.type()))
              .map(column -> NativeColumnHandle.of(column.path(), BIGINT));
      default -> Optional.empty();
    };
  }
}
