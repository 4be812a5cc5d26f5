package dev.nativesource.internal.check.request;

import dev.nativesource.internal.check.rows.Sample;
import dev.nativesource.schema.Column;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The scans to try on one sample. The same sample always gives the same ones. Not thread-safe. */
public final class RequestGenerator {
  private static final int FILTERS = 3000;
  private static final int SINGLE_COLUMNS = 32;
  private static final int SUBSETS = 8;

  private final Sample sample;
  private final List<String> names;
  private @Nullable List<Request> filters;

  public RequestGenerator(Sample sample) {
    this.sample = sample;
    List<Column> columns = sample.schema().columns();
    names = Leaf.unambiguous(columns).stream().map(i -> columns.get(i).name()).toList();
  }

  public List<Request> projections() {
    var random = new Random(1);
    List<String> reversed = new ArrayList<>(names);
    Collections.reverse(reversed);
    List<List<String>> projections = new ArrayList<>(List.of(List.of(), names, reversed));
    shuffled(random).stream().limit(SINGLE_COLUMNS).map(List::of).forEach(projections::add);
    Stream.generate(() -> someColumns(random)).limit(SUBSETS).forEach(projections::add);
    return projections.stream().distinct().map(Request.PLAIN::select).toList();
  }

  public List<Request> limits() {
    int rows = sample.count();
    int batch = sample.parts().isEmpty() ? 1 : sample.parts().get(0).rows().count();
    return Stream.of(
            1,
            0,
            2,
            batch - 1,
            batch,
            batch + 1,
            rows / 2,
            rows - 1,
            rows,
            rows + 1,
            Integer.MAX_VALUE)
        .filter(limit -> limit >= 0)
        .distinct()
        .map(Request.PLAIN::limit)
        .flatMap(request -> Stream.of(request, request.select(List.of())))
        .toList();
  }

  public List<Request> filters() {
    if (filters == null) {
      filters =
          PredicateGenerator.of(sample).stream().limit(FILTERS).map(Request.PLAIN::where).toList();
    }
    return filters;
  }

  /** Returns filters together with projections and limits. Most leave out the filter's columns. */
  public List<Request> mixtures() {
    var random = new Random(1);
    List<Request> mixtures = new ArrayList<>();
    for (Request filter : filters()) {
      List<String> rest = new ArrayList<>(names);
      rest.removeAll(filter.filterColumns());
      List<String> columns =
          switch (random.nextInt(4)) {
            case 0 -> List.of();
            case 1 -> someColumns(random);
            default -> rest;
          };
      Integer limit =
          switch (random.nextInt(4)) {
            case 0 -> 1 + random.nextInt(3);
            case 1 -> 1 + random.nextInt(sample.count() + 1);
            default -> null;
          };
      mixtures.add(filter.select(columns).limit(limit));
    }
    return mixtures;
  }

  /** Returns a few requests of each kind, for a check that is about something else. */
  public List<Request> assortment() {
    return Stream.of(List.of(Request.PLAIN), projections(), limits(), mixtures())
        .flatMap(requests -> requests.stream().limit(12))
        .toList();
  }

  private List<String> someColumns(Random random) {
    return List.copyOf(shuffled(random).subList(0, random.nextInt(names.size() + 1)));
  }

  private List<String> shuffled(Random random) {
    List<String> shuffled = new ArrayList<>(names);
    Collections.shuffle(shuffled, random);
    return shuffled;
  }
}
