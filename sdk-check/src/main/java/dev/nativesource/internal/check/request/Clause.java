package dev.nativesource.internal.check.request;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.predicate.Literal;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.predicate.PredicateJson;
import dev.nativesource.scan.Aggregate;
import dev.nativesource.scan.RuntimeFilter;
import dev.nativesource.scan.SortKey;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.SourceSchema;
import java.io.Serial;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The part of a request that needs an extension. An immutable value. */
public sealed interface Clause extends Serializable {
  /** Returns the clauses that are one step smaller. */
  List<Clause> smaller();

  /** Takes these columns, whose structs lack some fields, in place of the whole ones. */
  record Fields(SourceSchema pruned) implements Clause {
    SourceSchema apply(SourceSchema whole) {
      Map<String, Column> byName = new HashMap<>();
      pruned.columns().forEach(column -> byName.put(column.name(), column));
      return new SourceSchema(
          whole.columns().stream().map(it -> byName.getOrDefault(it.name(), it)).toList());
    }

    @Override
    public List<Clause> smaller() {
      return Shrinker.fewer(pruned.columns(), 1)
          .<Clause>map(it -> new Fields(new SourceSchema(it)))
          .toList();
    }
  }

  /** Asks for partial results in place of rows. */
  record Aggregates(List<ColumnReference> groupBy, List<Aggregate> functions) implements Clause {
    @Override
    public List<Clause> smaller() {
      return Stream.<Clause>concat(
              Shrinker.fewer(functions, groupBy.isEmpty() ? 1 : 0)
                  .map(it -> new Aggregates(groupBy, it)),
              Shrinker.fewer(groupBy, functions.isEmpty() ? 1 : 0)
                  .map(it -> new Aggregates(it, functions)))
          .toList();
    }

    @Serial
    private Object writeReplace() {
      return new SentAggregates(
          groupBy.stream().map(ColumnReference::path).toList(),
          functions.stream()
              .map(
                  it ->
                      new SentFunction(
                          it.kind(), it.column().map(ColumnReference::path).orElse(null)))
              .toList());
    }

    private record SentFunction(Aggregate.Kind kind, @Nullable List<String> path)
        implements Serializable {
      Aggregate restore() {
        return path == null ? Aggregate.count() : Aggregate.of(kind, new ColumnReference(path));
      }
    }

    private record SentAggregates(List<List<String>> groupBy, List<SentFunction> functions)
        implements Serializable {
      @Serial
      private Object readResolve() {
        return new Aggregates(
            groupBy.stream().map(ColumnReference::new).toList(),
            functions.stream().map(SentFunction::restore).toList());
      }
    }
  }

  /** Makes the request's limit that of a top-N. */
  record Order(List<SortKey> keys) implements Clause {
    @Override
    public List<Clause> smaller() {
      return Shrinker.fewer(keys, 1).<Clause>map(Order::new).toList();
    }

    @Serial
    private Object writeReplace() {
      return new SentOrder(
          keys.stream()
              .map(it -> new SentKey(it.column().path(), it.descending(), it.nullsFirst()))
              .toList());
    }

    private record SentKey(List<String> path, boolean descending, boolean nullsFirst)
        implements Serializable {
      SortKey restore() {
        return new SortKey(new ColumnReference(path), descending, nullsFirst);
      }
    }

    private record SentOrder(List<SentKey> keys) implements Serializable {
      @Serial
      private Object readResolve() {
        return new Order(keys.stream().map(SentKey::restore).toList());
      }
    }
  }

  /**
   * Gives runtime filters to each partition reader.
   *
   * @param predicates bound and pushable
   * @param keySets each as the test {@code column IN (literals)}. An empty set has only a null
   */
  record Hints(List<Predicate> predicates, List<Predicate> keySets) implements Clause {
    Stream<Predicate> all() {
      return Stream.concat(predicates.stream(), keySets.stream());
    }

    List<RuntimeFilter> filters() {
      return Stream.concat(
              predicates.stream().map(RuntimeFilter::of), keySets.stream().map(Hints::keys))
          .toList();
    }

    private static RuntimeFilter keys(Predicate in) {
      var column = (ColumnReference) in.children().get(0);
      List<Literal> literals = in.children().stream().skip(1).map(Literal.class::cast).toList();
      Stream<Object> values = literals.stream().flatMap(it -> Stream.ofNullable(it.value()));
      return switch (literals.get(0).type().kind()) {
        case STRING ->
            RuntimeFilter.keys(column, values.map(it -> ((String) it).getBytes(UTF_8)).toList());
        case BINARY -> RuntimeFilter.keys(column, values.map(byte[].class::cast).toList());
        case DECIMAL ->
            RuntimeFilter.keys(
                column,
                values
                    .mapToLong(it -> ((BigDecimal) it).unscaledValue().longValueExact())
                    .toArray());
        default ->
            RuntimeFilter.keys(column, values.mapToLong(it -> ((Number) it).longValue()).toArray());
      };
    }

    @Override
    public List<Clause> smaller() {
      return Stream.<Clause>concat(
              Shrinker.simpler(predicates).map(it -> new Hints(it, keySets)),
              Shrinker.simpler(keySets).map(it -> new Hints(predicates, it)))
          .toList();
    }

    @Serial
    private Object writeReplace() {
      return new SentHints(
          predicates.stream().map(PredicateJson::encode).toList(),
          keySets.stream().map(PredicateJson::encode).toList());
    }

    private record SentHints(List<String> predicates, List<String> keySets)
        implements Serializable {
      @Serial
      private Object readResolve() {
        return new Hints(
            predicates.stream().map(PredicateJson::decode).toList(),
            keySets.stream().map(PredicateJson::decode).toList());
      }
    }
  }
}
