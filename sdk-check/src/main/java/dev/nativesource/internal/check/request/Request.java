package dev.nativesource.internal.check.request;

import static java.util.stream.Collectors.joining;

import dev.nativesource.internal.compute.Aggregation;
import dev.nativesource.internal.read.ReadPlan;
import dev.nativesource.internal.scan.Projection;
import dev.nativesource.internal.scan.ScanRequest;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.predicate.PredicateJson;
import dev.nativesource.predicate.Predicates;
import dev.nativesource.scan.RuntimeFilter;
import dev.nativesource.schema.SourceSchema;
import java.io.Serial;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a scan asks of a library. An immutable value.
 *
 * @param predicates bound and pushable
 * @param columns null for all of them
 * @param limit null for none
 * @param clause null for none
 */
public record Request(
    List<Predicate> predicates,
    @Nullable List<String> columns,
    @Nullable Integer limit,
    @Nullable Clause clause)
    implements Serializable {
  public static final Request PLAIN = new Request(List.of(), null, null, null);

  public Request where(List<Predicate> predicates) {
    return new Request(predicates, columns, limit, clause);
  }

  public Request select(@Nullable List<String> columns) {
    return new Request(predicates, columns, limit, clause);
  }

  public Request limit(@Nullable Integer limit) {
    return new Request(predicates, columns, limit, clause);
  }

  public Request with(@Nullable Clause clause) {
    return new Request(predicates, columns, limit, clause);
  }

  /** Returns this as a request for a table with these columns. */
  public ScanRequest over(SourceSchema table) {
    List<String> names = table.names();
    List<Integer> selected =
        columns == null
            ? IntStream.range(0, names.size()).boxed().toList()
            : Stream.concat(columns.stream(), columnsOf(hints()))
                .distinct()
                .map(names::indexOf)
                .toList();
    return new ScanRequest(
        table,
        new Projection(
            selected,
            clause instanceof Clause.Fields fields
                ? fields.apply(ReadPlan.project(table, selected))
                : null),
        predicates,
        predicates,
        clause instanceof Clause.Aggregates it
            ? new Aggregation(it.groupBy(), it.functions(), table)
            : null,
        clause instanceof Clause.Order order ? order.keys() : List.of(),
        limit == null ? ReadPlan.NO_LIMIT : limit);
  }

  public List<RuntimeFilter> runtimeFilters() {
    return clause instanceof Clause.Hints hints ? hints.filters() : List.of();
  }

  /** Returns the bound predicates that a row must pass for the host to need it. */
  public List<Predicate> conditions(SourceSchema table) {
    return Stream.concat(predicates.stream(), hints().map(it -> it.bind(table))).toList();
  }

  /** Returns the columns that the predicates and the runtime filters read. */
  public List<String> filterColumns() {
    return columnsOf(Stream.concat(predicates.stream(), hints())).distinct().toList();
  }

  private Stream<Predicate> hints() {
    return clause instanceof Clause.Hints hints ? hints.all() : Stream.of();
  }

  private static Stream<String> columnsOf(Stream<Predicate> predicates) {
    return predicates.flatMap(predicate -> predicate.columns().stream());
  }

  @Override
  public String toString() {
    var text = new StringBuilder("SELECT ").append(selection());
    if (!predicates.isEmpty()) {
      text.append(" WHERE ").append(Predicates.and(predicates));
    }
    if (clause instanceof Clause.Aggregates aggregates) {
      append(text, " GROUP BY ", aggregates.groupBy());
    } else if (clause instanceof Clause.Order order) {
      append(text, " ORDER BY ", order.keys());
    }
    if (limit != null) {
      text.append(" LIMIT ").append(limit);
    }
    if (clause instanceof Clause.Fields fields) {
      append(text, ", pruned to ", fields.pruned().columns());
    } else if (clause instanceof Clause.Hints hints) {
      append(text, ", with the runtime filter ", hints.predicates());
      append(text, ", with the key set ", hints.keySets());
    }
    return text.toString();
  }

  private String selection() {
    if (clause instanceof Clause.Aggregates it) {
      return join(Stream.concat(it.groupBy().stream(), it.functions().stream()));
    }
    if (columns == null) {
      return "*";
    }
    return columns.isEmpty() ? "count(*)" : join(columns.stream().map(Predicates::column));
  }

  private static void append(StringBuilder text, String words, List<?> items) {
    if (!items.isEmpty()) {
      text.append(words).append(join(items.stream()));
    }
  }

  private static String join(Stream<?> items) {
    return items.map(Object::toString).collect(joining(", "));
  }

  @Serial
  private Object writeReplace() {
    return new Sent(
        predicates.stream().map(PredicateJson::encode).toList(), columns, limit, clause);
  }

  private record Sent(
      List<String> predicates,
      @Nullable List<String> columns,
      @Nullable Integer limit,
      @Nullable Clause clause)
      implements Serializable {
    @Serial
    private Object readResolve() {
      return new Request(
          predicates.stream().map(PredicateJson::decode).toList(), columns, limit, clause);
    }
  }
}
