package dev.nativesource.flink.table;

import dev.nativesource.flink.source.NativeFlinkSource;
import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.scan.Aggregate;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.table.expressions.AggregateExpression;
import org.apache.flink.table.expressions.FieldReferenceExpression;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;

/** Translates the aggregates for which a library gives Flink's own answer. */
final class Aggregates {
  /** The planner's classes are hidden from connectors. It offers an average as Sum0 and Count. */
  private static final Pattern BUILT_IN =
      Pattern.compile(
          "org\\.apache\\.flink\\.table\\.planner\\.functions\\.aggfunctions\\.(\\w+)AggFunction(\\$.*)?");

  /**
   * Flink's decimal sum turns null when it overflows, and starts again at the next row. With this
   * many digits, that takes over ten billion rows in one group.
   */
  private static final int MAX_SUMMED_DIGITS = 28;

  private Aggregates() {}

  /** Returns the source of the partial aggregates, if they are safe and the library takes them. */
  static Optional<NativeFlinkSource> push(
      NativeFlinkSource source,
      List<int[]> groupingSets,
      List<AggregateExpression> calls,
      RowType produced) {
    int[] keys = groupingSets.get(0);
    if (groupingSets.size() > 1
        || produced.getFieldCount() != keys.length + calls.size()
        || mayMeanExpressions(keys, calls)) {
      return Optional.empty();
    }
    List<ColumnReference> groupBy = new ArrayList<>();
    for (int key : keys) {
      if (!comparesAlike(produced.getTypeAt(groupBy.size()))) {
        return Optional.empty();
      }
      groupBy.add(source.reference(key));
    }
    List<Aggregate> aggregates = new ArrayList<>();
    Set<Integer> zeroIfEmpty = new HashSet<>();
    for (AggregateExpression call : calls) {
      int position = keys.length + aggregates.size();
      Optional<Aggregate> aggregate = translate(source, call, produced.getTypeAt(position));
      if (aggregate.isEmpty()) {
        return Optional.empty();
      }
      aggregates.add(aggregate.get());
      if (function(call).equals("Sum0")) {
        zeroIfEmpty.add(position);
      }
    }
    return source.aggregate(groupBy, aggregates, produced, zeroIfEmpty);
  }

  /**
   * When all aggregates are counts, the planner drops the expressions beneath them, and offers
   * whichever columns have their positions: {@code COUNT(NULLIF(a, 1))} arrives as {@code
   * COUNT(a)}, and {@code GROUP BY a % 2} as {@code GROUP BY a}.
   */
  private static boolean mayMeanExpressions(int[] keys, List<AggregateExpression> calls) {
    return calls.stream().allMatch(call -> function(call).startsWith("Count"))
        && (keys.length > 0 || calls.stream().anyMatch(call -> !call.getArgs().isEmpty()));
  }

  private static String function(AggregateExpression call) {
    Matcher name = BUILT_IN.matcher(call.getFunctionDefinition().getClass().getName());
    return name.matches() ? name.group(1) : "";
  }

  private static Optional<Aggregate> translate(
      NativeFlinkSource source, AggregateExpression call, LogicalType accumulator) {
    if (call.isDistinct() || call.isApproximate() || call.getFilterExpression().isPresent()) {
      return Optional.empty();
    }
    String function = function(call);
    if (call.getArgs().size() != 1) {
      return function.equals("Count1") ? Optional.of(Aggregate.count()) : Optional.empty();
    }
    FieldReferenceExpression argument = call.getArgs().get(0);
    LogicalType type = argument.getOutputDataType().getLogicalType();
    Optional<Aggregate.Kind> kind =
        switch (function) {
          case "Count" -> Optional.of(Aggregate.Kind.COUNT);
          case "Min" -> Optional.of(Aggregate.Kind.MIN).filter(min -> comparesAlike(type));
          case "Max" -> Optional.of(Aggregate.Kind.MAX).filter(max -> comparesAlike(type));
          case "Sum" -> Optional.of(Aggregate.Kind.SUM).filter(sum -> addsExactly(type));
          // Flink's Sum of nothing but -0.0 keeps the sign, which a library need not. Sum0 drops
          // it.
          case "Sum0" ->
              Optional.of(Aggregate.Kind.SUM)
                  .filter(sum -> addsExactly(type) || accumulator.is(LogicalTypeRoot.DOUBLE));
          default -> Optional.empty();
        };
    return kind.map(it -> Aggregate.of(it, source.reference(argument.getFieldIndex())));
  }

  /** Flink groups -0.0 apart from 0.0, and whether NaN is a bound depends on the order of rows. */
  private static boolean comparesAlike(LogicalType type) {
    return type.isAnyOf(LogicalTypeFamily.EXACT_NUMERIC, LogicalTypeFamily.TIMESTAMP)
        || type.isAnyOf(LogicalTypeRoot.BOOLEAN, LogicalTypeRoot.VARCHAR, LogicalTypeRoot.DATE);
  }

  private static boolean addsExactly(LogicalType type) {
    return type instanceof DecimalType decimal
        ? decimal.getPrecision() <= MAX_SUMMED_DIGITS
        : type.is(LogicalTypeFamily.INTEGER_NUMERIC);
  }
}
