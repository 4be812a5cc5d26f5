package dev.nativesource.internal.check.request;

import dev.nativesource.predicate.Expression;
import dev.nativesource.predicate.Operator;
import dev.nativesource.predicate.Predicate;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes a failing request smaller for as long as it still fails. */
public final class Shrinker {
  private Shrinker() {}

  /**
   * Returns the failure of the smallest request that was found.
   *
   * @param attempt runs a request, and returns its failure if it has one
   */
  public static <F> F shrink(
      Request request, F failure, int attempts, Function<Request, Optional<F>> attempt) {
    Set<Request> tried = new HashSet<>();
    F smallest = failure;
    Iterator<Request> candidates = smaller(request).iterator();
    while (candidates.hasNext() && tried.size() < attempts) {
      Request candidate = candidates.next();
      Optional<F> found = tried.add(candidate) ? attempt.apply(candidate) : Optional.empty();
      if (found.isPresent()) {
        smallest = found.get();
        candidates = smaller(candidate).iterator();
      }
    }
    return smallest;
  }

  /** Returns the requests that are one step smaller, with the largest steps first. */
  private static List<Request> smaller(Request request) {
    List<Request> smaller = new ArrayList<>();
    Clause clause = request.clause();
    List<String> columns = request.columns();
    Integer limit = request.limit();
    if (limit != null) {
      smaller.add(request.limit(null));
    }
    if (columns != null) {
      smaller.add(request.select(null));
    }
    simpler(request.predicates()).map(request::where).forEach(smaller::add);
    if (clause != null) {
      smaller.add(request.with(null));
      clause.smaller().stream().map(request::with).forEach(smaller::add);
    }
    if (columns != null) {
      smaller.add(request.select(List.copyOf(columns.subList(0, columns.size() / 2))));
      fewer(columns, 0).map(request::select).forEach(smaller::add);
    }
    if (limit != null && limit > 1) {
      Stream.of(1, limit / 2, limit - 1).map(request::limit).forEach(smaller::add);
    }
    smaller.remove(request);
    return smaller;
  }

  /** Leaves out each element in turn, unless that leaves fewer than the least. */
  static <T> Stream<List<T>> fewer(List<T> list, int least) {
    return IntStream.range(0, list.size() > least ? list.size() : 0)
        .mapToObj(i -> without(list, i));
  }

  /** Leaves out each predicate in turn, and then simplifies each. */
  static Stream<List<Predicate>> simpler(List<Predicate> predicates) {
    return Stream.concat(
        fewer(predicates, 0),
        IntStream.range(0, predicates.size())
            .boxed()
            .flatMap(i -> simpler(predicates.get(i)).stream().map(it -> with(predicates, i, it))));
  }

  private static List<Predicate> simpler(Predicate predicate) {
    List<Predicate> simpler = new ArrayList<>();
    List<Expression> children = predicate.children();
    if (predicate.operator() == Operator.IN && children.size() > 3) {
      int middle = (children.size() + 1) / 2;
      simpler.add(children.get(0).in(children.subList(1, middle)));
      simpler.add(children.get(0).in(children.subList(middle, children.size())));
    }
    for (int i = 0; i < children.size(); i++) {
      if (children.get(i) instanceof Predicate child) {
        simpler.add(0, child);
        for (Predicate part : simpler(child)) {
          simpler.add(Predicate.of(predicate.operator(), with(children, i, part)));
        }
      } else if (predicate.operator() == Operator.IN && i > 0 && children.size() > 2) {
        simpler.add(Predicate.of(Operator.IN, without(children, i)));
      }
    }
    return simpler;
  }

  private static <T> List<T> with(List<T> list, int index, T element) {
    List<T> copy = new ArrayList<>(list);
    copy.set(index, element);
    return copy;
  }

  private static <T> List<T> without(List<T> list, int index) {
    List<T> copy = new ArrayList<>(list);
    copy.remove(index);
    return copy;
  }
}
