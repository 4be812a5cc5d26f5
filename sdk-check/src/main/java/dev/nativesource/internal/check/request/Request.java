package dev.nativesource.internal.check.request;

import static java.util.stream.Collectors.joining;

import dev.nativesource.internal.read.ReadPlan;
import dev.nativesource.internal.scan.Projection;
import dev.nativesource.internal.scan.ScanRequest;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.predicate.PredicateJson;
import dev.nativesource.predicate.Predicates;
import dev.nativesource.schema.SourceSchema;
import java.io.Serial;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What a scan asks of a library. An immutable value.
 *
 * @param predicates bound and pushable
 * @param columns null for all of them
 * @param limit null for none
 */
public record Request(
    List<Predicate> predicates, @Nullable List<String> columns, @Nullable Integer limit)
    implements Serializable {
  public static final Request PLAIN = new Request(List.of(), null, null);

  public Request where(List<Predicate> predicates) {
    return new Request(predicates, columns, limit);
  }

  public Request select(@Nullable List<String> columns) {
    return new Request(predicates, columns, limit);
  }

  public Request limit(@Nullable Integer limit) {
    return new Request(predicates, columns, limit);
  }

  /** Returns this as a request for a table with these columns. */
  public ScanRequest over(SourceSchema table) {
    List<String> names = table.names();
    List<Integer> selected =
        columns == null
            ? IntStream.range(0, names.size()).boxed().toList()
            : columns.stream().map(names::indexOf).toList();
    return new ScanRequest(
        table,
        new Projection(selected, null),
        predicates,
        predicates,
        null,
        List.of(),
        limit == null ? ReadPlan.NO_LIMIT : limit);
  }

  /** Returns the columns that the predicates read. */
  public List<String> filterColumns() {
    return predicates.stream()
        .flatMap(predicate -> predicate.columns().stream())
        .distinct()
        .toList();
  }

  @Override
  public String toString() {
    var text = new StringBuilder("SELECT ");
    if (columns == null) {
      text.append("*");
    } else if (columns.isEmpty()) {
      text.append("count(*)");
    } else {
      text.append(
          columns.stream().map(name -> Predicates.column(name).toString()).collect(joining(", ")));
    }
    if (!predicates.isEmpty()) {
      text.append(" WHERE ").append(Predicates.and(predicates));
    }
    return limit == null ? text.toString() : text + " LIMIT " + limit;
  }

  @Serial
  private Object writeReplace() {
    return new Sent(predicates.stream().map(PredicateJson::encode).toList(), columns, limit);
  }

  private record Sent(
      List<String> predicates, @Nullable List<String> columns, @Nullable Integer limit)
      implements Serializable {
    @Serial
    private Object readResolve() {
      return new Request(predicates.stream().map(PredicateJson::decode).toList(), columns, limit);
    }
  }
}
