package dev.nativesource.internal.scan;

import dev.nativesource.internal.compute.Aggregation;
import dev.nativesource.internal.driver.ScanHandle;
import dev.nativesource.internal.driver.ScanHandle.PredicateUse;
import dev.nativesource.internal.filter.LargePredicates;
import dev.nativesource.internal.read.ReadPlan;
import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.predicate.Expression;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.scan.SortKey;
import dev.nativesource.schema.SourceSchema;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * All that a scan asks of a library. A new kind of pushdown is a field here and in {@link
 * ScanAnswer}.
 *
 * @param table the columns that the scan's handle was opened with. Positions count these
 * @param filter bound predicates, all of which must be true
 * @param offered what the library is told of the filter: some of its very predicates, and perhaps
 *     others that follow from it
 * @param aggregation null for none. The selected columns are for a library that declines it
 * @param order that of a top-N, whose size is the limit, or else empty
 */
public record ScanRequest(
    SourceSchema table,
    Projection selected,
    List<Predicate> filter,
    List<Predicate> offered,
    @Nullable Aggregation aggregation,
    List<SortKey> order,
    long limit) {
  public ScanRequest withSelected(Projection columns) {
    return new ScanRequest(table, columns, filter, offered, aggregation, order, limit);
  }

  public ScanRequest withAggregation(Aggregation wanted) {
    return new ScanRequest(table, selected, filter, offered, wanted, order, limit);
  }

  public ScanRequest withOrder(List<SortKey> keys, long rows) {
    return new ScanRequest(table, selected, filter, offered, aggregation, List.copyOf(keys), rows);
  }

  ScanRequest withOffered(List<Predicate> predicates) {
    return new ScanRequest(table, selected, filter, predicates, aggregation, order, limit);
  }

  /** Returns whether the answer has all matching rows, so that a hint may take some away. */
  boolean givesEveryRow() {
    return aggregation == null && limit == ReadPlan.NO_LIMIT;
  }

  /** Offers a library as much as is safe, in the order that every binary interface has. */
  public ScanAnswer negotiate(ScanHandle library) {
    FilterAnswer answer = pushFilter(library);
    return pushAggregates(library, answer)
        .orElseGet(() -> pushRest(library, answer, !order.isEmpty(), pushTopN(library, answer)));
  }

  /** Takes the first step, whose answer depends on neither the columns nor the limit. */
  FilterAnswer pushFilter(ScanHandle library) {
    List<PredicateUse> uses = offered.isEmpty() ? List.of() : library.pushPredicates(offered);
    List<Predicate> pushed = new ArrayList<>();
    List<Predicate> complete = new ArrayList<>();
    Set<Predicate> trusted = Collections.newSetFromMap(new IdentityHashMap<>());
    for (int i = 0; i < uses.size(); i++) {
      Predicate predicate = offered.get(i);
      if (uses.get(i) != PredicateUse.UNUSED) {
        pushed.add(predicate);
      }
      if (uses.get(i) == PredicateUse.COMPLETE) {
        complete.add(predicate);
        // The plan may come to use only the summary of a large one.
        if (library.hasExactFilters() && !LargePredicates.isLarge(predicate)) {
          trusted.add(predicate);
        }
      }
    }
    return new FilterAnswer(
        pushed, complete, filter.stream().filter(it -> !trusted.contains(it)).toList());
  }

  /** Returns the whole answer if the library takes the aggregates. */
  Optional<ScanAnswer> pushAggregates(ScanHandle library, FilterAnswer answer) {
    return Optional.ofNullable(aggregation)
        .filter(it -> answer.remaining().isEmpty() && limit == ReadPlan.NO_LIMIT)
        .filter(it -> library.pushAggregates(it.groupBy(), it.aggregates()))
        .map(it -> ScanAnswer.ofPartialRows(answer, it.partialSchema()));
  }

  boolean mayOfferTopN(FilterAnswer answer) {
    return !order.isEmpty() && limit > 0 && mayCount(answer);
  }

  boolean pushTopN(ScanHandle library, FilterAnswer answer) {
    return mayOfferTopN(answer) && library.pushTopN(order, (int) limit);
  }

  /** The library must not count rows that a remaining predicate then drops. */
  private boolean mayCount(FilterAnswer answer) {
    return answer.remaining().isEmpty() && limit <= Integer.MAX_VALUE;
  }

  /** Offers the limit, unless a top-N has taken its place, and then the columns and the fields. */
  ScanAnswer pushRest(ScanHandle library, FilterAnswer answer, boolean topN, boolean topNPushed) {
    boolean limitOffered = !topN && mayCount(answer);
    boolean limitPushed = limitOffered && library.pushLimit((int) limit);
    Projection needed = neededFor(answer.remaining());
    Projection sent =
        prune(library, needed.with(table, order.stream().map(SortKey::column).toList()));
    return new ScanAnswer(
        answer,
        false,
        topNPushed,
        limitOffered,
        limitPushed,
        needed,
        sent.positions(),
        sent.schema(table));
  }

  /** Returns the selected columns, and then the others that some predicates read. */
  public Projection neededFor(List<Predicate> predicates) {
    Set<ColumnReference> read = new LinkedHashSet<>();
    predicates.forEach(predicate -> addColumns(predicate, read));
    return selected.with(table, List.copyOf(read));
  }

  private static void addColumns(Expression expression, Set<ColumnReference> columns) {
    if (expression instanceof ColumnReference column) {
      columns.add(column);
    } else if (expression instanceof Predicate predicate) {
      predicate.operands().forEach(operand -> addColumns(operand, columns));
    }
  }

  private Projection prune(ScanHandle library, Projection needed) {
    var all = new Projection(IntStream.range(0, table.columns().size()).boxed().toList(), null);
    Projection wanted = needed.forLibrary(table);
    var whole = new Projection(wanted.positions(), null);
    if (!whole.equals(all) && !library.pruneColumns(whole.schema(table).names())) {
      return all;
    }
    SourceSchema fields = wanted.schema(table);
    return !fields.equals(whole.schema(table)) && library.pruneFields(fields) ? wanted : whole;
  }
}
