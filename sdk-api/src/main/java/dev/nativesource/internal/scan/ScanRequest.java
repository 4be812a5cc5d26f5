package dev.nativesource.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.nativesource.internal.driver.ScanHandle;
import dev.nativesource.internal.driver.ScanHandle.PredicateUse;
import dev.nativesource.internal.read.ReadPlan;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.schema.SourceSchema;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * All that a scan asks of a library. A new kind of pushdown is a field here and in {@link
 * ScanAnswer}.
 *
 * @param table the columns that the scan's handle was opened with. Positions count these
 * @param filter bound predicates, all of which must be true
 * @param offered what the library is told of the filter: some of its very predicates, and perhaps
 *     others that follow from it
 */
public record ScanRequest(
    SourceSchema table,
    List<Integer> selected,
    List<Predicate> filter,
    List<Predicate> offered,
    long limit) {

  /** Offers a library as much as is safe, in the order that every binary interface has. */
  public ScanAnswer negotiate(ScanHandle library) {
    return pushRest(library, pushFilter(library));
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

  ScanAnswer pushRest(ScanHandle library, FilterAnswer answer) {
    List<Predicate> remaining = answer.remaining();
    // The library would count rows that a remaining predicate then drops.
    boolean limitOffered = remaining.isEmpty() && limit <= Integer.MAX_VALUE;
    boolean limitPushed = limitOffered && library.pushLimit((int) limit);
    List<Integer> needed = neededFor(remaining);
    return new ScanAnswer(answer, limitOffered, limitPushed, needed, prune(library, needed));
  }

  /** Returns the selected columns, and then the others that some predicates read. */
  public List<Integer> neededFor(List<Predicate> predicates) {
    if (predicates.isEmpty()) {
      return selected;
    }
    Map<String, Integer> positions = new HashMap<>();
    for (int i = 0; i < table.columns().size(); i++) {
      positions.putIfAbsent(table.columns().get(i).name(), i);
    }
    List<Integer> needed = new ArrayList<>(selected);
    Set<Integer> seen = new HashSet<>(selected);
    for (Predicate predicate : predicates) {
      for (String name : predicate.columns()) {
        int position = requireNonNull(positions.get(name));
        if (seen.add(position)) {
          needed.add(position);
        }
      }
    }
    return needed;
  }

  private List<Integer> prune(ScanHandle library, List<Integer> needed) {
    List<Integer> all = IntStream.range(0, table.columns().size()).boxed().toList();
    List<Integer> wanted = needed.stream().distinct().toList();
    return !wanted.equals(all) && library.pruneColumns(ReadPlan.project(table, wanted).names())
        ? wanted
        : all;
  }
}
