package dev.nativesource.internal.check.suite;

import dev.nativesource.internal.check.host.Budget;
import dev.nativesource.internal.check.host.HostExchange;
import dev.nativesource.internal.check.host.Plan;
import dev.nativesource.internal.check.host.Planner;
import dev.nativesource.internal.check.request.Leaf;
import dev.nativesource.internal.check.rows.Counts;
import dev.nativesource.internal.check.rows.Rows;
import dev.nativesource.internal.check.rows.Values;
import dev.nativesource.internal.driver.ClaimedLayout;
import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.predicate.Literal;
import dev.nativesource.predicate.Predicates;
import dev.nativesource.scan.PartitionAttributes;
import dev.nativesource.scan.SortKey;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.Fault;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Holds the rows of each partition against its key values and its order, in the columns that come.
 */
final class LayoutComparison implements Verdict {
  private final SourceSchema table;
  private final ClaimedLayout layout;
  private final Plan plan;
  private final Budget budget;
  private final List<SortKey> order;
  private final List<Leaf> sorted;
  private int partition = -1;
  private List<@Nullable Object> previous = List.of();

  LayoutComparison(SourceSchema table, Planner.Answer answer, Budget budget) {
    this.table = table;
    this.budget = budget;
    layout = answer.layout();
    plan = answer.plan();
    order = layout.order().stream().takeWhile(key -> sent(key.column()).isPresent()).toList();
    sorted = Leaf.all(plan.schema(), order.stream().map(SortKey::column));
  }

  private Optional<Leaf> sent(ColumnReference column) {
    return Leaf.find(plan.schema(), column).filter(leaf -> Values.isComparable(leaf.type()));
  }

  @Override
  public void read(HostExchange host) {
    checkShape();
    if (hasClaim()) {
      plan.read(
          host,
          budget,
          (cursor, rows) -> {
            checkKeys(cursor.partition(), rows);
            checkOrder(cursor.partition(), rows);
          });
    }
  }

  private void checkShape() {
    List<String> keys = layout.keyColumns();
    int described = layout.partitions().size();
    if (described != plan.partitions().size() && (described > 0 || !keys.isEmpty())) {
      throw Fault.violation(
          "expected the attributes of %s but found %d"
              .formatted(Counts.of(plan.partitions().size(), "partition"), described));
    }
    if (Set.copyOf(keys).size() < keys.size()) {
      throw Fault.violation("expected distinct key columns but found " + keys);
    }
    layout.order().forEach(key -> require(key.column()));
    List<Leaf> columns = keys.stream().map(key -> require(Predicates.column(key))).toList();
    for (PartitionAttributes attributes : layout.partitions()) {
      List<Literal> values = attributes.keyValues();
      if (values.size() != keys.size()
          || !IntStream.range(0, keys.size())
              .allMatch(i -> fits(values.get(i), columns.get(i).type()))) {
        throw Fault.violation(
            "expected a value of the type of each key column in " + keys + " but found " + values);
      }
    }
  }

  private Leaf require(ColumnReference column) {
    return Leaf.find(table, column)
        .orElseThrow(() -> Fault.violation("its layout names the unknown column " + column));
  }

  private static boolean fits(Literal value, ColumnType type) {
    return value.value() == null
        || !Values.isComparable(type)
        || value.type().equals(Literal.of(type, null).type());
  }

  private void checkKeys(int index, Rows rows) {
    for (int i = 0; i < layout.keyColumns().size(); i++) {
      List<Leaf> column = sent(Predicates.column(layout.keyColumns().get(i))).stream().toList();
      if (column.isEmpty()) {
        continue;
      }
      Literal claimed = layout.partitions().get(index).keyValues().get(i);
      Object value = Values.canonical(claimed.value());
      IntFunction<List<@Nullable Object>> keys = Leaf.keysIn(column, rows);
      for (int row = 0; row < rows.count(); row++) {
        if (!Objects.equals(keys.apply(row).get(0), value)) {
          throw Fault.violation(
              "it claims the key value %s for partition %d, but sent %s"
                  .formatted(claimed, index, Leaf.describe(column, keys.apply(row))));
        }
      }
    }
  }

  private void checkOrder(int index, Rows rows) {
    Comparator<List<@Nullable Object>> comparator = Values.order(order);
    IntFunction<List<@Nullable Object>> keys = Leaf.keysIn(sorted, rows);
    for (int row = 0; row < rows.count(); row++) {
      List<@Nullable Object> key = keys.apply(row);
      if (index == partition && comparator.compare(previous, key) > 0) {
        throw Fault.violation(
            "it claims the order %s, but partition %d sent %s after %s"
                .formatted(
                    order, index, Leaf.describe(sorted, key), Leaf.describe(sorted, previous)));
      }
      partition = index;
      previous = key;
    }
  }

  /** Each row is judged by itself and the one before it. */
  @Override
  public boolean isDecided() {
    return true;
  }

  @Override
  public boolean hasClaim() {
    return !layout.keyColumns().isEmpty() || !layout.order().isEmpty();
  }
}
