package dev.nativesource.internal.check.suite;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.internal.check.host.Budget;
import dev.nativesource.internal.check.host.HostExchange;
import dev.nativesource.internal.check.host.Plan;
import dev.nativesource.internal.check.host.Planner;
import dev.nativesource.internal.check.request.Clause;
import dev.nativesource.internal.check.request.Leaf;
import dev.nativesource.internal.check.request.Request;
import dev.nativesource.internal.check.rows.Rows;
import dev.nativesource.internal.check.rows.Sample;
import dev.nativesource.internal.check.rows.Total;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.predicate.Predicates;
import dev.nativesource.scan.Aggregate;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.spi.Fault;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Merges a library's partial rows, and holds them against the sample's groups. Of a larger source,
 * they must have at least the sample's groups, counts and bounds.
 */
final class AggregateComparison implements Verdict {
  private final Sample sample;
  private final List<Aggregate> functions;
  private final Plan plan;
  private final Budget budget;
  private final List<Leaf> groupBy;
  private final List<Leaf> partial;
  private final Map<List<@Nullable Object>, List<Total>> expected = new LinkedHashMap<>();
  private final Map<List<@Nullable Object>, List<Total>> found = new LinkedHashMap<>();
  private boolean decided;

  private AggregateComparison(
      Sample sample,
      List<Predicate> predicates,
      Clause.Aggregates clause,
      Plan plan,
      Budget budget) {
    this.sample = sample;
    this.plan = plan;
    this.budget = budget;
    functions = clause.functions();
    groupBy = Leaf.all(sample.schema(), clause.groupBy().stream());
    partial = Leaf.all(plan.schema(), plan.schema().names().stream().map(Predicates::column));
    if (groupBy.isEmpty()) {
      // All rows are one group, even if there are none.
      totals(expected, List.of());
      totals(found, List.of());
    }
    List<Leaf> arguments =
        Leaf.all(sample.schema(), functions.stream().flatMap(it -> it.column().stream()));
    sample.forEachMatch(predicates, (part, matches) -> addRows(arguments, part.rows(), matches));
  }

  /** A library that declines the aggregates sends rows. */
  static Verdict of(Sample sample, Request request, Planner.Answer answer, Budget budget) {
    return answer.clauseTaken() && request.clause() instanceof Clause.Aggregates clause
        ? new AggregateComparison(sample, request.predicates(), clause, answer.plan(), budget)
        : new Comparison(sample, request, answer, budget);
  }

  private List<Total> totals(
      Map<List<@Nullable Object>, List<Total>> groups, List<@Nullable Object> key) {
    return groups.computeIfAbsent(
        key, any -> functions.stream().map(it -> new Total(it.kind())).toList());
  }

  private void addRows(List<Leaf> arguments, Rows rows, int[] matches) {
    IntFunction<List<@Nullable Object>> keys = Leaf.keysIn(groupBy, rows);
    IntFunction<List<@Nullable Object>> values = Leaf.keysIn(arguments, rows);
    for (int row : matches) {
      List<Total> totals = totals(expected, keys.apply(row));
      Iterator<@Nullable Object> cells = values.apply(row).iterator();
      for (int i = 0; i < functions.size(); i++) {
        totals.get(i).addRow(functions.get(i).column().isPresent() ? cells.next() : true);
      }
    }
  }

  private void addPartialRows(Rows rows) {
    IntFunction<List<@Nullable Object>> keys =
        Leaf.keysIn(partial.subList(0, groupBy.size()), rows);
    IntFunction<List<@Nullable Object>> values =
        Leaf.keysIn(partial.subList(groupBy.size(), partial.size()), rows);
    for (int row = 0; row < rows.count(); row++) {
      List<Total> totals = totals(found, keys.apply(row));
      List<@Nullable Object> parts = values.apply(row);
      for (int i = 0; i < functions.size(); i++) {
        if (functions.get(i).kind() == Aggregate.Kind.COUNT
            && parts.get(i) instanceof Long count
            && count < 0) {
          throw Fault.violation("it sent a partial " + functions.get(i) + " of " + count);
        }
        totals.get(i).addPartial(parts.get(i));
      }
    }
  }

  @Override
  public void read(HostExchange host) {
    try {
      decided = plan.read(host, budget, (cursor, rows) -> addPartialRows(rows));
    } catch (Fault fault) {
      // The contract lets a library refuse a sum that does not fit.
      if (fault.code() != ErrorCode.SOURCE_FAILED
          || expected.values().stream().flatMap(List::stream).noneMatch(Total::mayOverflow)) {
        throw fault;
      }
      decided = true;
      return;
    }
    if (decided) {
      expected.forEach(this::compare);
    }
    for (List<@Nullable Object> key : found.keySet()) {
      if (sample.whole() && !expected.containsKey(key)) {
        throw Fault.violation(
            "it sent the group " + Leaf.describe(groupBy, key) + ", which has no rows");
      }
    }
  }

  private void compare(List<@Nullable Object> key, List<Total> totals) {
    List<Total> sent = found.get(key);
    if (sent == null) {
      throw Fault.violation("it lost the group " + Leaf.describe(groupBy, key));
    }
    for (int i = 0; i < functions.size(); i++) {
      Total total = totals.get(i);
      if (sample.whole() ? !total.agreesWith(sent.get(i)) : !total.mayGrowTo(sent.get(i))) {
        ColumnType type = partial.get(groupBy.size() + i).type();
        throw Fault.violation(
            "%s%s is %s in %s, but its partial rows give %s"
                .formatted(
                    functions.get(i),
                    key.isEmpty() ? "" : " of the group " + Leaf.describe(groupBy, key),
                    total.describe(type),
                    sample.whole() ? "a plain scan" : "the sample alone",
                    sent.get(i).describe(type)));
      }
    }
  }

  @Override
  public boolean isDecided() {
    return decided;
  }

  @Override
  public boolean hasClaim() {
    return true;
  }
}
